import { utf8Length } from '../util/bytes';
import { cutMiddle } from '../util/cut';
import { cutJson } from '../util/json';
import { omitUndefined, type RecordedCall, type TurnRecord } from './format';
import { withoutImages } from './toolOutput';

/** Characters of each answer and feedback that outlast all results, if there is any room for them. */
const MIN_PROSE_CHARS = 2000;

/** JSON can take six characters for one, and a string holds about 500 million. */
const MAX_SERIALIZABLE_BYTES = 80_000_000;

/**
 * Brings a record within `limit` bytes of JSON. Inner turns shrink first, as no model reads them
 * again. Then the turn's own images go, and then its longest texts are cut. Transitions, the fact of
 * each call and the data of custom states stay even if they exceed the limit.
 */
export function shrinkRecord(record: TurnRecord, limit: number): TurnRecord {
  const maxBytes = Math.min(limit, MAX_SERIALIZABLE_BYTES);
  // Counting comes first, as the JSON of a huge record would be longer than a string can be.
  const fits = (candidate: TurnRecord): boolean =>
    countChars(candidate) <= maxBytes && utf8Length(JSON.stringify(candidate)) <= maxBytes;
  if (fits(record)) return record;

  /** The cut that keeps the most and still fits, if any does. */
  const search = (cut: (keep: number) => TurnRecord, shortest = cut(0)): TurnRecord | undefined => {
    if (!fits(shortest)) return undefined;
    let [keep, tooMuch] = [0, 64];
    while (keep <= maxBytes && fits(cut(tooMuch))) [keep, tooMuch] = [tooMuch, tooMuch * 4];
    while (keep <= maxBytes && tooMuch - keep > Math.max(16, keep / 64)) {
      const middle = Math.floor((keep + tooMuch) / 2);
      if (fits(cut(middle))) keep = middle;
      else tooMuch = middle;
    }
    return cut(keep);
  };

  // No result can keep more than this, and each step of a search would read the rest again.
  const bounded = mapAllCalls(record, (call) => ({
    ...call,
    result: cutMiddle(call.result, maxBytes),
  }));
  const withShortInner = search((keep) => cutInnerTurns(bounded, keep));
  if (withShortInner) return withShortInner;

  const plain = mapCalls(cutInnerTurns(bounded, 0), withoutImages);
  const shortest = cutOwnTexts(plain, 0, MIN_PROSE_CHARS);
  return (
    search((keep) => cutOwnTexts(plain, keep, MIN_PROSE_CHARS), shortest) ??
    search((keep) => cutOwnTexts(plain, keep, 0)) ??
    shortest
  );
}

/** The length of all the strings in a value, which its JSON can only exceed. */
function countChars(value: unknown): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'object' || value === null) return 0;
  return Object.values(value).reduce((sum: number, item) => sum + countChars(item), 0);
}

function cutInnerTurns(record: TurnRecord, keep: number): TurnRecord {
  return mapInnerTurns(record, (inner) =>
    cutOwnTexts(mapCalls(cutInnerTurns(inner, keep), withoutImages), keep, 0),
  );
}

/** Results keep `keep` characters. Inputs and attachments keep more, and prose more still. */
function cutOwnTexts(record: TurnRecord, keep: number, minProse: number): TurnRecord {
  const prose = (text: string): string => cutMiddle(text, Math.max(minProse, keep * 16));
  const { rounds, decisions, notes, error, faults } = mapCalls(record, (call) => ({
    ...call,
    input: cutJson(call.input, keep * 4),
    ...(call.originalInput && { originalInput: cutJson(call.originalInput, keep * 4) }),
    result: cutMiddle(call.result, keep),
  }));
  return omitUndefined({
    ...record,
    rounds: rounds.map((round) => ({ ...round, text: prose(round.text) })),
    decisions: decisions?.map((one) =>
      omitUndefined({
        ...one,
        feedback: one.feedback && prose(one.feedback),
        note: one.note && prose(one.note),
      }),
    ),
    attachments: record.attachments?.map((one) =>
      omitUndefined({ ...one, text: one.text && cutMiddle(one.text, keep * 4) }),
    ),
    notes: notes?.map(prose),
    error: error && prose(error),
    faults: faults?.map((fault) => ({ ...fault, message: prose(fault.message) })),
  });
}

export function mapCalls(
  record: TurnRecord,
  map: (call: RecordedCall) => RecordedCall,
): TurnRecord {
  const rounds = record.rounds.map((round) => ({
    ...round,
    calls: round.calls.map((call) => map(call)),
  }));
  return { ...record, rounds };
}

/** Maps the turns of sub-agents, and those that custom states ran with `ask`. */
export function mapInnerTurns(
  record: TurnRecord,
  map: (inner: TurnRecord) => TurnRecord,
): TurnRecord {
  return omitUndefined({
    ...mapCalls(record, (call) => (call.record ? { ...call, record: map(call.record) } : call)),
    asides: record.asides?.map((one) => ({ ...one, record: map(one.record) })),
  });
}

function mapAllCalls(record: TurnRecord, map: (call: RecordedCall) => RecordedCall): TurnRecord {
  return mapInnerTurns(mapCalls(record, map), (inner) => mapAllCalls(inner, map));
}

/** What an inner turn did, with nothing that it read or wrote: for when its answer is redacted. */
export function withoutTexts(record: TurnRecord): TurnRecord {
  const { version, outcome, transitions, usage } = record;
  const rounds = record.rounds.map((round) => ({
    ...round,
    text: '',
    calls: round.calls.map(({ id, name, status, duration, allowed, record: inner }) =>
      omitUndefined({
        id,
        name,
        status,
        input: '{}',
        result: '',
        duration,
        allowed,
        record: inner && withoutTexts(inner),
      }),
    ),
  }));
  const notes = ['The texts of this turn are not stored, as its result was rewritten or withheld.'];
  return omitUndefined({ version, outcome, transitions, rounds, notes, usage });
}
