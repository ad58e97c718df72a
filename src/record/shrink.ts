import { utf8Length } from '../text/bytes';
import { cutMiddle } from '../text/cut';
import { cutJson } from '../text/json';
import { defined, type RecordedCall, type TurnRecord } from './format';
import { withoutImages } from './toolOutput';

/** Characters of each answer and feedback that outlast all results, if there is any room for them. */
const PROSE_FLOOR = 2000;

/**
 * Brings a record within `maxBytes` of JSON: first the images go, then the longest texts are cut.
 * Transitions, the fact of each call and the data of custom states stay even if they exceed it.
 */
export function shrinkRecord(record: TurnRecord, maxBytes: number): TurnRecord {
  const room = maxBytes - utf8Length(JSON.stringify(record.transitions)) + '[]'.length;
  const fits = (candidate: TurnRecord): boolean => {
    const json = JSON.stringify({ ...candidate, transitions: [] });
    return json.length <= room && utf8Length(json) <= room;
  };
  if (fits(record)) return record;

  const plain = dropImages(record);
  const floor = [PROSE_FLOOR, 0].find((chars) => fits(cutRecord(plain, 0, chars)));
  if (floor === undefined) return cutRecord(plain, 0, PROSE_FLOOR);

  // The search grows from below, so that it never serializes much more than the limit.
  let keep = 0;
  let tooMuch = 64;
  while (fits(cutRecord(plain, tooMuch, floor))) {
    if (tooMuch > maxBytes) return plain;
    [keep, tooMuch] = [tooMuch, tooMuch * 4];
  }
  while (tooMuch - keep > Math.max(16, keep / 64)) {
    const middle = Math.floor((keep + tooMuch) / 2);
    if (fits(cutRecord(plain, middle, floor))) keep = middle;
    else tooMuch = middle;
  }
  return cutRecord(plain, keep, floor);
}

/** Results keep `keep` characters. Inputs keep more, and prose more still: it is harder to redo. */
function cutRecord(record: TurnRecord, keep: number, proseFloor: number): TurnRecord {
  const prose = (text: string): string => cutMiddle(text, Math.max(proseFloor, keep * 16));
  const { rounds, decisions, notes, error, faults, asides } = mapCalls(record, (call) => ({
    ...call,
    input: cutJson(call.input, keep * 4),
    ...(call.originalInput && { originalInput: cutJson(call.originalInput, keep * 4) }),
    result: cutMiddle(call.result, keep),
    // No model is told of an inner turn again, so its prose has no floor.
    ...(call.record && { record: cutRecord(call.record, keep, 0) }),
  }));
  return {
    ...record,
    rounds: rounds.map((round) => ({ ...round, text: prose(round.text) })),
    ...(decisions && {
      decisions: decisions.map((d) => ({
        ...d,
        ...(d.feedback && { feedback: prose(d.feedback) }),
        ...(d.note && { note: prose(d.note) }),
      })),
    }),
    ...(notes && { notes: notes.map(prose) }),
    ...(error && { error: prose(error) }),
    ...(faults && { faults: faults.map((fault) => ({ ...fault, message: prose(fault.message) })) }),
    ...(asides && {
      asides: asides.map((one) => ({ ...one, record: cutRecord(one.record, keep, 0) })),
    }),
  };
}

function dropImages(record: TurnRecord): TurnRecord {
  return mapCalls(record, (call) => ({
    ...withoutImages(call),
    ...(call.record && { record: dropImages(call.record) }),
  }));
}

function mapCalls(record: TurnRecord, map: (call: RecordedCall) => RecordedCall): TurnRecord {
  const rounds = record.rounds.map((round) => ({ ...round, calls: round.calls.map(map) }));
  return { ...record, rounds };
}

/** What an inner turn did, with nothing that it read or wrote: for when its answer is redacted. */
export function withoutTexts(record: TurnRecord): TurnRecord {
  const { version, outcome, transitions, usage } = record;
  const rounds = record.rounds.map((round) => ({
    ...round,
    text: '',
    calls: round.calls.map(({ id, name, status, duration, allowed, record: inner }) =>
      defined({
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
  return defined({ version, outcome, transitions, rounds, notes, usage });
}
