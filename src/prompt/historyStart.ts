import { clearing, COMEBACK, STRETCH, summaryBudget, TOEHOLD } from './shares';

/** Where the history of a request may begin, as indexes of its entries. */
export interface HistoryFrom {
  /** A summary stands for all before this. */
  floor: number;
  /** Where the request before began it, if that is known. */
  start?: number;
}

export interface HistoryRoom extends HistoryFrom {
  window: number;
  /** The tokens that history may take. */
  limit: number;
  /** A clearing leaves it this many, if the limit does. */
  reserve: number;
}

/** An earlier turn, and the likely tokens of all from there on. */
export interface Reach {
  start: number;
  tokens: number;
  /** `tokens` has no guess in it. */
  isCounted: boolean;
}

/** History that is guessed to be no further over its limit than this is counted, to be sure. */
const DOUBT = 1.1;

const fitsIn = (limit: number, { tokens, isCounted }: Reach): boolean =>
  tokens <= limit * (isCounted ? 1 : DOUBT);

const isRoomy = ({ window, limit }: HistoryRoom, tokens: number): boolean =>
  limit - tokens > Math.min(window * COMEBACK, limit * (1 - TOEHOLD));

/** Whether `turnsToSend` has to know of the turn before this one. */
export function needsMore(room: HistoryRoom, reaches: readonly Reach[]): boolean {
  const { start, tokens } = reaches.at(-1)!;
  if (start <= room.floor || tokens > room.limit * DOUBT) return false;
  const began = room.start ?? 0;
  const isThere = start <= began && (reaches.at(-2)?.start ?? Infinity) > began;
  return !isThere || isRoomy(room, tokens);
}

/**
 * How many of the newest turns to send. History begins where it did for as long as that fits, and
 * then gives way by enough for several more requests, so that a provider's cache holds in between.
 *
 * @param reaches For no turn, for one turn, and so on for as long as `needsMore`.
 * @param note The tokens of telling the model that turns are left out.
 */
export function turnsToSend(room: HistoryRoom, reaches: readonly Reach[], note: number): number {
  const { window, floor, reserve } = room;
  const oldest = reaches.at(-1)!;
  if (oldest.start <= floor && fitsIn(room.limit, oldest)) return reaches.length - 1;

  const limit = room.limit - note;
  const before = reaches.findIndex(({ start }) => start <= (room.start ?? -1));
  const kept = before >= 0 && fitsIn(limit, reaches[before]!) ? before : undefined;
  if (kept !== undefined && !isRoomy(room, reaches[kept]!.tokens)) return kept;

  // History that lives on its reserve, turn after turn, must clear some room too.
  const newest = reaches[1]?.tokens ?? 0;
  const outgrew =
    kept === undefined && !!room.start && (reaches[before]?.tokens ?? Infinity) - newest <= reserve;
  const least = Math.min(limit, outgrew ? reserve / 2 : reserve - note);
  const leaving = (free: number): number =>
    Math.max(
      0,
      reaches.findLastIndex(({ tokens }) => tokens <= Math.max(limit - free, least)),
    );

  let turns: number;
  if (room.start === undefined) {
    // With no memory, the roundest place in a stretch is the same for as long as it is in it.
    const [most, fewest] = [0, window * STRETCH].map((more) =>
      leaving(summaryBudget(window) + more),
    );
    turns = most!;
    for (let n = turns - 1; n > fewest!; n--) {
      if (roundness(reaches[n]!.start) > roundness(reaches[turns]!.start)) turns = n;
    }
  } else {
    turns = leaving(clearing(window, oldest.tokens / (reaches.length - 1)));
  }
  return Math.max(turns, kept ?? 0, Number(newest > 0 && newest <= limit));
}

/** The largest power of two that divides the number of a turn, going by two entries for each. */
export const roundness = (start: number): number => (start >> 1) & -(start >> 1) || Infinity;
