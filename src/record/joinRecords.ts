// A turn that pauses, or goes on after Continue or Retry, is stored in pieces, one in each response.
// `joinRecords` and `diffRecords` are inverses.
import { cutJson } from '../util/json';
import {
  omitUndefined,
  nonEmpty,
  type RecordedCall,
  type RecordedRound,
  type TurnRecord,
} from './format';
import { withUsage } from './usage';

/** A carried call shows this much of its input. The piece before has all of it. */
const CARRIED_INPUT_CHARS = 200;

function shiftSteps<T extends { step: number }>(items: readonly T[] = [], by: number): T[] {
  return items.map((item) => ({ ...item, step: item.step + by })).filter(({ step }) => step >= 0);
}

const getEditedIds = ({ decisions = [] }: Pick<TurnRecord, 'decisions'>): Set<string> =>
  new Set(decisions.flatMap(({ edit = [] }) => edit));

/** The rounds of a paused turn without its message, which a turn that has gone on doesn't have. */
export const roundsBeforePause = ({ rounds }: TurnRecord): RecordedRound[] => rounds.slice(0, -1);

/** What the next piece goes on from. Retry drops all after the last call, and Continue keeps it. */
export function keepForResuming(record: TurnRecord, choice?: string): TurnRecord {
  const { rounds, decisions } = record;
  if (record.paused) return { ...record, rounds: roundsBeforePause(record) };
  const isKept = ({ calls, model }: RecordedRound): boolean =>
    calls.length > 0 || (choice === 'Continue' && model !== undefined);
  const kept = rounds.slice(0, rounds.findLastIndex(isKept) + 1);
  const end = rounds[kept.length]?.step ?? Infinity;
  return {
    ...record,
    rounds: kept,
    decisions: decisions?.map((one) =>
      one.step < end ? one : omitUndefined({ ...one, feedback: undefined }),
    ),
  };
}

/** A turn and its next piece, as the record of one turn. */
export function joinRecords(before: TurnRecord, piece: TurnRecord): TurnRecord {
  const earlier = keepForResuming(before, piece.resumed?.choice);
  const offset = earlier.transitions.length;
  const both = <T extends { step: number }>(a: T[] = [], b?: T[]): T[] | undefined =>
    nonEmpty(a.concat(shiftSteps(b, offset)));
  const rounds = [...earlier.rounds];
  const later = shiftSteps(piece.rounds, offset);
  if (later[0]?.carried && rounds.length) {
    rounds.push(mergeCarriedRound(rounds.pop()!, later.shift()!, getEditedIds(piece)));
  }
  return withUsage({
    ...earlier,
    ...piece,
    transitions: earlier.transitions.concat(piece.transitions),
    rounds: rounds.concat(later),
    decisions: both(earlier.decisions, piece.decisions),
    faults: both(earlier.faults, piece.faults),
    asides: both(earlier.asides, piece.asides),
    notes: nonEmpty([...(earlier.notes ?? []), ...(piece.notes ?? [])]),
    attachments: (piece.attachments ?? earlier.attachments)?.map((one, nth) =>
      omitUndefined({ ...one, text: one.text ?? earlier.attachments?.[nth]?.text }),
    ),
    paused: piece.paused,
    error: piece.error,
    limit: piece.limit,
    resumed: undefined,
  });
}

function mergeCarriedRound(
  round: RecordedRound,
  carried: RecordedRound,
  edited: Set<string>,
): RecordedRound {
  const calls = new Map(round.calls.map((call) => [call.id, call]));
  for (const call of carried.calls) {
    const before = calls.get(call.id);
    const input = before && !edited.has(call.id) ? before.input : call.input;
    const { originalInput = before?.originalInput, record = before?.record } = call;
    calls.set(call.id, omitUndefined({ ...call, input, originalInput, record }));
  }
  const { model = round.model, usage = round.usage } = carried;
  return omitUndefined({
    ...round,
    text: round.text + carried.text,
    calls: [...calls.values()],
    model,
    usage,
  });
}

/**
 * What a resumed turn stores: all that the earlier pieces don't have.
 *
 * @param earlier The pieces so far, joined, as the turn had them when it went on.
 */
export function diffRecords(earlier: TurnRecord, whole: TurnRecord, choice: string): TurnRecord {
  const offset = earlier.transitions.length;
  const own = <T extends { step: number }>(items?: T[]): T[] | undefined =>
    nonEmpty(shiftSteps(items, -offset));
  const decisions = own(whole.decisions);
  const before = keepForResuming(earlier, choice).rounds;
  const last = before.at(-1);
  const carried =
    last && diffRound(last, whole.rounds[before.length - 1]!, getEditedIds({ decisions }));
  return withUsage({
    ...whole,
    transitions: whole.transitions.slice(offset),
    rounds: [...(carried ? [carried] : []), ...shiftSteps(whole.rounds, -offset)],
    decisions,
    faults: own(whole.faults),
    asides: own(whole.asides),
    notes: nonEmpty((whole.notes ?? []).slice(earlier.notes?.length ?? 0)),
    attachments: whole.attachments?.map((one, nth) =>
      earlier.attachments?.[nth]?.text ? omitUndefined({ ...one, text: undefined }) : one,
    ),
    resumed: { choice },
  });
}

function diffRound(
  was: RecordedRound,
  is: RecordedRound,
  edited: Set<string>,
): RecordedRound | undefined {
  const before = new Map(was.calls.map((call) => [call.id, call]));
  const calls = is.calls.flatMap((call): RecordedCall[] => {
    const old = before.get(call.id);
    if (!old) return [call];
    const same = (['status', 'result', 'allowed'] as const).every((key) => old[key] === call[key]);
    const hasNewRuns = old.earlierRuns?.length !== call.earlierRuns?.length;
    if (same && !hasNewRuns && !edited.has(call.id)) return [];
    const input = edited.has(call.id) ? call.input : cutJson(call.input, CARRIED_INPUT_CHARS);
    const originalInput = old.originalInput === undefined ? call.originalInput : undefined;
    return [
      omitUndefined({
        ...call,
        input,
        originalInput,
        record: old.record ? undefined : call.record,
      }),
    ];
  });
  const text = is.text.slice(was.text.length);
  const usage = is.usage === was.usage ? undefined : is.usage;
  if (!calls.length && !text && !usage) return undefined;
  return omitUndefined({ step: 0, text, calls, model: is.model, usage, carried: true as const });
}
