import { omitUndefined, nonEmpty, type TurnRecord } from '../../record/format';
import { withUsage } from '../../record/usage';
import { closeRound } from './calls';
import { NEW_TURN, type TurnState } from './TurnState';

/** A turn as it is stored, or as it would be if it ended now. */
export function toRecord(
  state: TurnState,
  outcome: TurnRecord['outcome'],
  limit?: TurnRecord['limit'],
): TurnRecord {
  const { transitions, open, faults, history, summary, attachments, dropped } = state;
  const rounds = [...state.rounds];
  const unfinished = outcome === 'interrupted' ? outcome : 'cancelled';
  if (open) rounds.push(closeRound(open, unfinished, Date.now()));
  return withUsage({
    version: 2,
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
  const { transitions, rounds, decisions, notes, faults, asides, found } = record;
  const { history, summary, attachments } = record;
  const { kind = 'other', message: latest } = faults?.at(-1) ?? {};
  const message = record.error ?? latest;
  const fault = message === undefined ? message : { origin: 'model' as const, kind, message };
  const lists = { transitions, rounds, decisions, notes, faults, asides, found };
  const stored = omitUndefined({ ...lists, history, summary, attachments, fault });
  return { ...NEW_TURN, ...(stored as Partial<TurnState>) };
}
