import { RENDERING } from '../../../machines/context';
import type { Transition } from '../../../machines/transitions';
import type {
  CallEnd,
  RecordedCall,
  RecordedDecision,
  RecordedFault,
  RecordedRound,
  TurnRecord,
} from '../../record/format';
import { isBlank } from '../../util/markdown';

/** A call of the open round. */
export interface OpenCall extends Omit<RecordedCall, keyof CallEnd | 'allowed'> {
  /** How it will end without running, unless a state edits or answers it. */
  refusal?: CallEnd;
  /** What its tool says. It is also true if it may have run before, or a state misspells its name. */
  needsApproval?: boolean;
  /** By state, the hash of the input that it allowed, or `null` if it could not, as the call cannot run. */
  grants?: Readonly<Record<string, number | null>>;
  /** Its key in the approval ledger, from when it first waits in a pause. */
  runKey?: string;
  startedAt?: number;
  /** Absent while the call is pending. */
  end?: CallEnd;
}

/** The latest round, until the next prompt is rendered. Only its calls can run or be changed. */
export interface OpenRound extends Omit<RecordedRound, 'calls'> {
  calls: readonly OpenCall[];
  /** The response came to its end. Until then, a further one may go on with its text. */
  whole: boolean;
  /** The states that rewrite results, and have not seen this round's yet. */
  unseenBy: readonly string[];
}

/** Why a state's work failed. It is classified once, where it happens. */
export interface Fault extends Omit<RecordedFault, 'step' | 'model' | 'vendor' | 'written'> {
  /** `author` is the participant's element, its stream or its `transformText`. */
  origin: 'model' | 'author' | 'state';
  advice?: string;
  waitMs?: number;
}

interface Pause {
  state: string;
  choices: readonly string[];
  text?: true;
  takesReason?: true;
  /** The round that the pause closed, as it is to be opened again. */
  open?: OpenRound;
}

/** All that a turn knows of itself. It is plain data, and only `reduce` makes a new one. */
export interface TurnState extends Pick<
  TurnRecord,
  'history' | 'summary' | 'attachments' | 'dropped'
> {
  transitions: readonly Transition[];
  /** The rounds that can no longer change. */
  rounds: readonly RecordedRound[];
  open?: OpenRound;
  /** The characters of the results in `rounds`. */
  held: number;
  decisions: readonly RecordedDecision[];
  notes: readonly string[];
  faults: readonly RecordedFault[];
  /** The latest fault, whatever its origin. */
  fault?: Fault;
  asides: Readonly<NonNullable<TurnRecord['asides']>>;
  /** The latest request: its model's id, and about how many tokens it had. */
  sent?: { model: string; tokens: number };
  /** The tools that requests must force, one each. */
  toForce: readonly string[];
  found: readonly string[];
  /** A request of this turn had something cut, so `read_more` stays on offer. */
  hasCut: boolean;
  paused?: Pause;
}

/** It has every field, since V8 copies objects of one shape much faster. */
export const NEW_TURN: TurnState = {
  open: undefined,
  fault: undefined,
  sent: undefined,
  paused: undefined,
  history: undefined,
  summary: undefined,
  attachments: undefined,
  dropped: undefined,
  transitions: [],
  rounds: [],
  held: 0,
  decisions: [],
  notes: [],
  faults: [],
  asides: [],
  toForce: [],
  found: [],
  hasCut: false,
};

/** The index of the transition into the present state. */
export const getStep = (state: TurnState): number => state.transitions.length - 1;

export const getCall = ({ calls }: OpenRound, index: number): OpenCall => calls[index]!;

export const getOpenCalls = ({ open }: TurnState): readonly OpenCall[] => open?.calls ?? [];

export const getPendingCalls = (state: TurnState): OpenCall[] =>
  getOpenCalls(state).filter((call) => !call.end);

/** The text of a response that broke off, which the next one is to go on from. */
export const getBrokenText = ({ open }: TurnState): string =>
  open && !open.whole ? open.text : '';

/** Whether something that the prompt depends on has changed since it was rendered. */
export function isPromptStale(state: TurnState): boolean {
  const { transitions, decisions, faults } = state;
  const since = transitions.findLastIndex(({ to }) => to === '$resume' || RENDERING.includes(to));
  const changesPrompt = (one: RecordedDecision): unknown =>
    one.feedback ?? one.model ?? one.tools ?? one.goto ?? one.require ?? one.summary;
  return (
    transitions[since]?.to === '$resume' ||
    decisions.some((one) => one.step > since && changesPrompt(one)) ||
    // Some text is shown, so the next request must ask for the rest.
    (faults.some(({ step }) => step > since) && !isBlank(getBrokenText(state)))
  );
}
