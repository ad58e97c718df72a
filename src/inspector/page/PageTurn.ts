import type { CustomNode } from '../../../machines/customStates';
import type { RecordedCall, TurnRecord } from '../../record/format';
import type { TracedRequest } from './TracedRequest';

/** A turn as the page shows it. */
export interface PageTurn {
  /** Its number, and for a turn inside another the way there: `3.1-0` is in round 1, call 0. */
  id: string;
  title: string;
  /** The pieces of a paused turn, joined. */
  record: TurnRecord;
  states: readonly CustomNode[];
  /** If so, the record's outcome means nothing yet. */
  running?: boolean;
  /** A stored record doesn't have them. */
  requests?: readonly TracedRequest[];
  resumptions?: readonly Resumption[];
  /** The id of the listed turn that goes on after this one's pause. */
  continuedIn?: string;
  /** The id of the turn that asked something else, in place of an answer to this one's pause. */
  droppedBy?: string;
  /** What the live trace knows of the turn that a call has started. */
  findChild?(callId: string): PageTurn | undefined;
  /** The turn and the step that started it, and the call unless a state did. */
  outer?: { turn: PageTurn; step: number; call?: RecordedCall };
}

/** What joining the pieces of a turn loses. */
export interface Resumption {
  /** The first step after the pause. */
  step: number;
  choice: string;
  /** The message with which the turn paused. */
  question?: string;
  /** The id of the listed turn that paused. */
  turn?: string;
}

export const createResumption = (
  earlier: TurnRecord,
  choice: string,
  turn?: string,
): Resumption => ({
  step: earlier.transitions.length,
  choice,
  question: earlier.rounds.at(-1)?.text,
  turn,
});

export function getStatus({ running, record, continuedIn, droppedBy }: PageTurn): string {
  if (running) return 'running';
  if (continuedIn) return 'continued';
  if (droppedBy) return 'dropped';
  const paused = record.paused ?? record.transitions.at(-1)?.guard === 'pauses';
  return paused ? 'paused' : record.outcome;
}

/** The turns that ran directly inside one: those of its calls, and those of its custom states. */
export function findInnerTurns(turn: PageTurn): PageTurn[] {
  const { rounds, asides = [], transitions } = turn.record;
  const ofCalls = rounds.flatMap(({ calls, step }, r) =>
    calls.flatMap((call, c): PageTurn | [] => {
      const live = turn.findChild?.(call.id);
      const record = call.record ?? live?.record;
      if (!record) return [];
      const ran = transitions.findIndex(({ to }, i) => i > step && to === 'invokeTools');
      return {
        states: [],
        ...live,
        id: `${turn.id}.${r}-${c}`,
        title: `${call.name}: ${call.input.replace(/^\{"task":"(.*)"\}$/s, '$1')}`,
        record,
        outer: { turn, step: ran < 0 ? step : ran, call },
      };
    }),
  );
  const ofStates = asides.map(({ step, record }, n) => ({
    id: `${turn.id}.${n}`,
    title: `Started by ${transitions[step]?.to ?? 'a state'}`,
    record,
    states: [],
    outer: { turn, step },
  }));
  return [...ofCalls, ...ofStates];
}
