import type { TurnRecord } from '../record/format';
import { withoutImages } from '../record/toolOutput';
import { closeRound } from './calls';
import { NEW_TURN, type TurnState } from './TurnState';

/** A turn as it is stored. In one that still runs, calls with no result yet are `cancelled`. */
export function toRecord(state: TurnState, outcome: TurnRecord['outcome']): TurnRecord {
  const { transitions, open, decisions, notes, fault, repairs } = state;
  let rounds = [...state.rounds];
  if (open) rounds.push(closeRound(open, 'cancelled', transitions.at(-1)?.at ?? 0));
  // An image that was refused once would be refused in every later turn.
  if (repairs.includes('noImages')) {
    rounds = rounds.map((round) => ({
      ...round,
      calls: round.calls.map((call) => withoutImages(call, 'it could not be used')),
    }));
  }
  return {
    version: 1,
    outcome,
    ...(outcome === 'failed' && fault && { error: fault.message }),
    transitions: [...transitions],
    rounds,
    ...(decisions.length > 0 && { decisions: [...decisions] }),
    ...(notes.length > 0 && { notes: [...notes] }),
  };
}

/** The inverse of `toRecord`, for all that history and resuming need. */
export function fromRecord(record: TurnRecord): TurnState {
  const { transitions, rounds, decisions = [], notes = [], error } = record;
  return {
    ...NEW_TURN,
    transitions,
    rounds,
    decisions,
    notes,
    ...(error !== undefined && { fault: { origin: 'model', kind: 'other', message: error } }),
  };
}
