import type { RecordedDecision } from '../record/format';
import { closeRound, decideCall, endCall } from './calls';
import type { Decided, TurnEvent } from './events';
import { stepOf, type OpenCall, type OpenRound, type TurnState } from './TurnState';

/** The turn after an event. It is pure, and the only place where a round or a call changes. */
export function reduce(state: TurnState, event: TurnEvent): TurnState {
  switch (event.type) {
    case 'entered':
      return { ...state, transitions: state.transitions.concat(event.transition) };
    case 'noted':
      if (state.notes.includes(event.note)) return state;
      return { ...state, notes: [...state.notes, event.note] };
    case 'forcing':
      return { ...state, toForce: event.tools };
    case 'requested':
      return state;
    case 'wrote':
      return inRound(state, ({ text }) => ({ text: text + event.text }));
    case 'responded':
      return inRound(state, () => ({ calls: event.calls }));
    case 'faulted': {
      const { fault } = event;
      return { ...state, fault, repairs: state.repairs.concat(fault.repair ?? []) };
    }
    case 'vetted':
      return inCalls(state, (call) => {
        const verdict = event.verdicts[call.id];
        return verdict ? { ...call, refusal: verdict.refusal } : call;
      });
    case 'invoking':
      return inRound(state, () => ({ unseenBy: event.unseenBy }));
    case 'callStarted':
      return inCall(state, event.call, (call) => ({ ...call, startedAt: event.at }));
    case 'callEnded':
      return inCall(state, event.call, (call) => endCall(call, event.end, event.at));
    case 'decided':
      return decide(state, event.decision, event.at);
    case 'passedBy':
      return seenBy(state, event.state);
    case 'closed':
      return close(state, event.unfinished, event.at);
  }
}

/** Changes the open round, which the first part of a response opens. */
function inRound(state: TurnState, change: (round: OpenRound) => Partial<OpenRound>): TurnState {
  const round = state.open ?? { step: stepOf(state), text: '', calls: [], unseenBy: [] };
  return { ...state, open: { ...round, ...change(round) } };
}

const inCalls = (state: TurnState, change: (call: OpenCall) => OpenCall): TurnState =>
  state.open ? inRound(state, ({ calls }) => ({ calls: calls.map(change) })) : state;

const inCall = (state: TurnState, index: number, change: (call: OpenCall) => OpenCall): TurnState =>
  inRound(state, ({ calls }) => ({ calls: calls.with(index, change(calls[index]!)) }));

const seenBy = (state: TurnState, name: string): TurnState =>
  state.open?.unseenBy.includes(name)
    ? inRound(state, ({ unseenBy }) => ({ unseenBy: unseenBy.filter((other) => other !== name) }))
    : state;

function close(state: TurnState, unfinished: 'skipped' | 'cancelled', at: number): TurnState {
  if (!state.open) return state;
  const round = closeRound(state.open, unfinished, at);
  return { ...state, open: undefined, rounds: state.rounds.concat(round) };
}

function decide(before: TurnState, decision: Decided, at: number): TurnState {
  const step = stepOf(before);
  const recorded = toRecorded(decision, step);
  let state = seenBy(before, decision.state);
  if (!recorded) return state;
  state = inCalls(state, (call) => decideCall(call, decision));
  state = { ...state, decisions: [...state.decisions, recorded] };
  if (decision.end === undefined) return state;
  state = close(state, 'skipped', at);
  return { ...state, rounds: [...state.rounds, { step, text: decision.end, calls: [] }] };
}

/** What the record keeps of a decision: ids in place of payloads. Nothing, if it changes nothing. */
function toRecorded(decision: Decided, step: number): RecordedDecision | undefined {
  const { state, edit, answer, reject, rewrite, end, ...plain } = decision;
  const ids = Object.entries({ edit, answer, reject, rewrite }).map(([kind, byId]) => {
    const all = Object.keys(byId ?? {});
    return [kind, all.length ? all : undefined];
  });
  const changes = [...ids, ...Object.entries(plain), ['end', end === undefined ? end : true]];
  const made = changes.filter(([, value]) => value !== undefined);
  return made.length ? { state, step, ...(Object.fromEntries(made) as object) } : undefined;
}
