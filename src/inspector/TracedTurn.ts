import type { CustomNode } from '../../machines/customStates';
import type { RecordedCall, TurnRecord } from '../record/format';
import type { TracedRequest } from './describeRequest';

/** What is known of a turn, from a live trace or from stored records alone. */
export interface TracedTurn {
  id: string;
  title: string;
  /** The pieces of a turn that went on later, joined. */
  record: TurnRecord;
  states: readonly CustomNode[];
  /** If so, the record's outcome means nothing yet. */
  running?: boolean;
  requests?: readonly TracedRequest[];
  /** It runs inside a turn that redacts, so its requests and texts are hidden. */
  isRedacted?: boolean;
  resumptions?: readonly Resumption[];
  /** The turn that went on from this one, or asked something else while this one waited. */
  next?: { id: string; continues: boolean };
  /** What the live trace knows of the turn that a call has started. */
  findChild?(callId: string): TracedTurn | undefined;
  /** The turn and the step that started it, and the call unless a state did. */
  outer?: { turn: TracedTurn; step: number; call?: RecordedCall };
}

/** What joining the pieces of a turn loses: where it went on, after which question and answer. */
export interface Resumption {
  step: number;
  choice: string;
  question?: string;
  /** The id of the listed turn that it went on from. */
  turn?: string;
}

export function createResumption(earlier: TurnRecord, choice: string, turn?: string): Resumption {
  const question = earlier.paused && earlier.rounds.at(-1)?.text;
  return { step: earlier.transitions.length, choice, question, turn };
}

/** The turns that ran directly inside one: those of its calls, and those of its custom states. */
export function findInnerTurns(turn: TracedTurn): TracedTurn[] {
  const { rounds, asides = [], transitions } = turn.record;
  const ofCalls = rounds.flatMap(({ calls, step }, r) =>
    calls.flatMap((call, c): TracedTurn | [] => {
      const live = turn.findChild?.(call.id);
      const record = call.record ?? live?.record;
      if (!record) return [];
      const ran = transitions.findIndex(({ to }, i) => i > step && to === 'invokeTools');
      const title = `${call.name}: ${call.input.replace(/^\{"task":"(.*)"\}$/s, '$1')}`;
      const outer = { turn, step: Math.max(ran, step), call };
      const { isRedacted } = turn;
      return { states: [], isRedacted, ...live, id: `${turn.id}.${r}-${c}`, title, record, outer };
    }),
  );
  const ofStates = asides.map(({ step, record }, n) => {
    const title = `Started by ${transitions[step]?.to ?? 'a state'}`;
    return { id: `${turn.id}.${n}`, title, record, states: [], outer: { turn, step } };
  });
  return [...ofCalls, ...ofStates];
}
