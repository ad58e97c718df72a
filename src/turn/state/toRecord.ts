import { omitUndefined, nonEmpty, type TurnRecord } from '../../record/format';
import { withUsage } from '../../record/usage';
import { closeRound } from './calls';
import { NEW_TURN, type TurnState } from './TurnState';

/** A turn as it is stored. In one that still runs, calls with no result yet are `cancelled`. */
export function toRecord(
  state: TurnState,
  outcome: TurnRecord['outcome'],
  limit?: TurnRecord['limit'],
): TurnRecord {
  const { transitions, open, faults, history, summary, attachments, dropped } = state;
  const rounds = [...state.rounds];
  if (open) rounds.push(closeRound(open, 'cancelled', transitions.at(-1)?.at ?? 0));
  return withUsage({
    version: 1,
    outcome,
    error: outcome === 'failed' ? state.fault?.message : undefined,
    limit,
    transitions: [...transitions],
    rounds,
    decisions: nonEmpty(state.decisions),
    notes: nonEmpty(state.notes),
    faults: nonEmpty(faults),
    asides: nonEmpty(state.asides),
    found: nonEmpty(state.found),
    history,
    summary,
    attachments,
    dropped,
  });
}

/** The inverse of `toRecord`, for all that history and resuming need. */
export function fromRecord(record: TurnRecord): TurnState {
  const { transitions, rounds, decisions = [], notes = [], faults = [], asides = [] } = record;
  const { found = [], history, summary, attachments, error } = record;
  const last = faults.at(-1);
  const message = error ?? last?.message;
  const fault =
    message === undefined
      ? message
      : { origin: 'model' as const, kind: last?.kind ?? 'other', message };
  const stored = {
    transitions,
    rounds,
    decisions,
    notes,
    faults,
    asides,
    found,
    history,
    summary,
    attachments,
    fault,
  };
  return { ...NEW_TURN, ...omitUndefined(stored) };
}
