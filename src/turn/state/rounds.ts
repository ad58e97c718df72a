// Opening, changing and closing the latest round.
import type { RecordedCall } from '../../record/format';
import { cutMiddle } from '../../util/cut';
import { closeRound, type Unfinished } from './calls';
import { getStep, type OpenCall, type OpenRound, type TurnState } from './TurnState';

/** The characters of results that one turn holds whole. Each later result keeps the second figure. */
const MAX_HELD = 64_000_000;
const KEPT_BEYOND = 100_000;

/** Changes the open round, which the first part of a response opens. */
export function inRound(
  state: TurnState,
  change: (round: OpenRound) => Partial<OpenRound>,
): TurnState {
  const round = state.open ?? {
    step: getStep(state),
    text: '',
    calls: [],
    whole: false,
    unseenBy: [],
    model: undefined,
    usage: undefined,
  };
  return { ...state, open: { ...round, ...change(round) } };
}

export const inCalls = (state: TurnState, change: (call: OpenCall) => OpenCall): TurnState =>
  state.open ? inRound(state, ({ calls }) => ({ calls: calls.map(change) })) : state;

export const inCall = (
  state: TurnState,
  index: number,
  change: (call: OpenCall) => OpenCall,
): TurnState =>
  inRound(state, ({ calls }) => ({ calls: calls.with(index, change(calls[index]!)) }));

export const seenBy = (state: TurnState, name: string): TurnState =>
  state.open?.unseenBy.includes(name)
    ? inRound(state, ({ unseenBy }) => ({ unseenBy: unseenBy.filter((other) => other !== name) }))
    : state;

export const withNote = (state: TurnState, note: string): TurnState =>
  state.notes.includes(note) ? state : { ...state, notes: [...state.notes, note] };

/** Results are cut only here, after any redaction: a cut could part a secret from its pattern. */
export function close(state: TurnState, unfinished: Unfinished, at: number): TurnState {
  if (!state.open) return state;
  const round = closeRound(state.open, unfinished, at);
  let next = state;
  let { held } = state;
  const calls = round.calls.map((call): RecordedCall => {
    const result = cutMiddle(call.result, Math.max(MAX_HELD - held, KEPT_BEYOND));
    held += result.length;
    if (result === call.result) return call;
    next = withNote(
      next,
      `Results were cut, as a turn holds at most ${MAX_HELD} characters of them.`,
    );
    return { ...call, result };
  });
  return { ...next, held, open: undefined, rounds: state.rounds.concat([{ ...round, calls }]) };
}
