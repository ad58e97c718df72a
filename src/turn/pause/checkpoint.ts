// What a paused turn stores beside its record, and the state that the two give back.
import type { TurnContext } from '../../../machines/context';
import { omitUndefined, type RecordedCall, type TurnRecord } from '../../record/format';
import { keepForResuming, roundsBeforePause } from '../../record/joinRecords';
import { toDigestedStatus, upgradeWaitingCall } from '../../record/upgrade';
import { hash } from '../../util/hash';
import { fromRecord } from '../state/toRecord';
import type { OpenCall, OpenRound, TurnState } from '../state/TurnState';
import type { Question } from '../../states/choices';

/** What the turn needs back from outside its state. */
export interface Progress extends Partial<Pick<TurnContext, 'rounds' | 'ending' | 'spent'>> {
  /** The chart's `fallbacks`. */
  rescues?: number;
  /** The anchor of the state that paused, and the names of the states that come before it. */
  before?: string;
  states?: string[];
  /** The model that a state chose. A record, unlike a checkpoint, has only its id. */
  model?: { vendor?: string; id: string };
  /** The tools that a state chose: among the options, registered, or made by that state. */
  tools?: [name: string, source: 'options' | 'host' | 'state'][];
  /** What the budget has been charged. */
  used?: { calls: number; tokens: number; ms: number };
}

/** A call with only those of its payloads that the record doesn't hold whole. */
interface StoredCall extends Omit<OpenCall, 'input' | 'end'> {
  input?: string;
  end?: OpenCall['end'] | 'stored';
}

interface Checkpoint extends Pick<TurnState, 'toForce' | 'hasCut'> {
  progress: Progress;
  question?: Omit<Question, 'choices'>;
  open?: Pick<OpenRound, 'whole' | 'unseenBy'> & { calls: StoredCall[] };
}

type Paused = NonNullable<TurnRecord['paused']>;

/** It covers all that decides what runs, so that damage to any of it is noticed. */
function digest(
  { state, choices }: Omit<Paused, 'checkpoint'>,
  json: string,
  record: TurnRecord,
): string {
  const calls = roundsBeforePause(record)
    .at(-1)
    ?.calls.map((c) => [c.id, c.name, c.input, toDigestedStatus(c.status)]);
  const decision = record.decisions?.at(-1);
  const facts = [state, choices, json, calls, decision?.data, decision?.step, record.rounds.length];
  return hash(JSON.stringify(facts)).toString(36);
}

/** @param stored The turn's pieces as they are stored, and so perhaps shrunk, joined. */
export function toPaused(turn: TurnState, progress: Progress, stored: TurnRecord): Paused {
  const { state, choices, text, takesReason, open } = turn.paused!;
  const copies = roundsBeforePause(stored).at(-1)?.calls ?? [];
  const keep = ({ input, end, ...call }: OpenCall, index: number): StoredCall => {
    const copy = copies[index]!;
    const isStored = end && end.result === copy.result && !end.images === !copy.images;
    return {
      ...call,
      originalInput: undefined,
      record: undefined,
      input: input === copy.input ? undefined : input,
      end: isStored ? 'stored' : end,
    };
  };
  const checkpoint: Checkpoint = {
    progress,
    question: text || takesReason ? { text, takesReason } : undefined,
    toForce: turn.toForce,
    hasCut: turn.hasCut,
    open: open && { whole: open.whole, unseenBy: open.unseenBy, calls: open.calls.map(keep) },
  };
  const json = JSON.stringify(checkpoint);
  const paused = omitUndefined({ state, choices: [...choices], text });
  return { ...paused, checkpoint: `${digest(paused, json, stored)} ${json}` };
}

export interface Restored {
  state: TurnState;
  progress: Progress;
  question?: Question;
}

/** The turn as it was when it paused, or `undefined` if the checkpoint or its record is damaged. */
export function fromPaused(record: TurnRecord): Restored | undefined {
  const paused = record.paused!;
  const space = paused.checkpoint.indexOf(' ');
  const json = paused.checkpoint.slice(space + 1);
  if (paused.checkpoint.slice(0, space) !== digest(paused, json, record)) return undefined;

  const { progress, question, toForce, hasCut, open } = JSON.parse(json) as Checkpoint;
  const rounds = roundsBeforePause(record);
  const last = open && rounds.pop()!;
  const reopened = last && {
    ...last,
    ...open,
    calls: open.calls.map((call, index) => reopen(call, last.calls[index]!, record)),
  };
  return {
    state: { ...fromRecord(record), rounds, open: reopened, toForce, hasCut },
    progress,
    question: { ...question, choices: paused.choices },
  };
}

function reopen(
  { input, end, ...rest }: StoredCall,
  copy: RecordedCall,
  turn: TurnRecord,
): OpenCall {
  const { status, result, images, originalInput, record } = copy;
  const call = { ...rest, originalInput, record, input: input ?? copy.input };
  if (!end) return upgradeWaitingCall(call, turn);
  return { ...call, end: end === 'stored' ? omitUndefined({ status, result, images }) : end };
}

/** A turn that did not pause, as it goes on from its finished calls. Its limits start anew. */
export function fromUnpaused(record: TurnRecord, goOn: 'Continue' | 'Retry'): Restored {
  const kept = keepForResuming(record, goOn);
  const rounds = [...kept.rounds];
  const broken = rounds.at(-1)?.calls.length === 0 ? rounds.pop() : undefined;
  const open = broken && { ...broken, calls: [], whole: false, unseenBy: [] };
  const names = kept.decisions?.findLast((decision) => decision.tools)?.tools;
  const tools = names?.map((name): [string, 'options'] => [name, 'options']);
  // Retry may follow the choice of another model in the picker.
  const id = goOn === 'Continue' && kept.decisions?.findLast(({ model }) => model)?.model;
  const model = id ? { id } : undefined;
  return { state: { ...fromRecord(kept), rounds, open }, progress: { tools, model } };
}
