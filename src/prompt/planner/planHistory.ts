import {
  ALL_WHOLE,
  attachmentTokens,
  planAttachments,
  type AttachmentPlan,
} from './planAttachments';
import { SHARES, summaryBudget, tokensToClear, WHOLE, type Block } from './shares';

/** What the planner needs of `History` in blocks/History.ts, where the fields are explained. */
interface History {
  turns: readonly HistoryBlock[];
  floor: number;
  end: number;
  note: Block;
}

type HistoryBlock = Block & { start: number; questions: number; attachments: readonly Block[] };

export interface HistoryBlockPlan {
  allowance: number;
  attachments: AttachmentPlan;
}

export interface HistoryPlan {
  /** The index of the first entry that is sent. */
  start: number;
  /** One for each block that is sent, newest first. */
  turns: readonly HistoryBlockPlan[];
  hasNote: boolean;
}

export interface HistoryRoom {
  window: number;
  /** The tokens that history may take. */
  limit: number;
  /** The tokens that history keeps when old turns are dropped to clear room. */
  reserve: number;
  /** Where the request before began its history, if that is known. */
  previousStart?: number;
}

const WHOLE_TURN: HistoryBlockPlan = { allowance: WHOLE, attachments: ALL_WHOLE };

export const blockTokens = (turn: HistoryBlock, plan = WHOLE_TURN): number =>
  Math.min(turn.tokens, plan.allowance) + attachmentTokens(turn.attachments, plan.attachments);

export function historyTokens({ turns, note }: History, plan: HistoryPlan): number {
  let tokens = plan.hasNote ? note.tokens : 0;
  plan.turns.forEach((one, index) => (tokens += blockTokens(turns[index]!, one)));
  return tokens;
}

/** The least that any plan gives a turn, short of leaving it out. */
export const leastTokens = (turn: HistoryBlock, window: number): number =>
  blockTokens(turn, shorten(turn, window / 2));

/** The plan that sends all of the history whole, if the blocks reach back that far. */
export function wholeHistory({ turns, floor, end }: History): HistoryPlan | undefined {
  if ((turns.at(-1)?.start ?? end) > floor) return undefined;
  const sent = turns.filter(({ start }) => start >= floor);
  return { start: floor, turns: sent.map(() => WHOLE_TURN), hasNote: false };
}

/** Chooses the newest turns that fit, with the large ones cut so that they hide no older ones. */
export function planHistory(history: History, room: HistoryRoom): HistoryPlan {
  const { window, limit } = room;
  const turns = history.turns.filter(({ start }) => start >= history.floor);
  // Cuts depend on one of two fixed sizes, and not on the limit, which changes with every round.
  // That way a cut turn has the same text in the next request.
  const span = limit >= window / 2 ? window : window / 2;
  // A follow-up most often refers to the turn before it, which stays whole if it leaves any room.
  const newestLimit = Math.max(
    Math.min(span * SHARES.oversized, limit * (1 - SHARES.negligible)),
    limit - window * SHARES.negligible,
  );
  const plans = turns.map((turn, index) =>
    index === 0 && blockTokens(turn) <= newestLimit ? WHOLE_TURN : shorten(turn, span),
  );

  const options: Option[] = [{ start: history.end, tokens: 0 }];
  for (const [index, turn] of turns.entries()) {
    const tokens = options[index]!.tokens + blockTokens(turn, plans[index]);
    options.push({ start: turn.start, tokens });
  }
  if (wholeHistory(history)) options.at(-1)!.start = history.floor;
  const count = chooseOption(options, history, room);

  const { start, tokens } = options[count]!;
  const hasNote = start > history.floor && history.note.tokens <= limit - tokens;
  let spare = limit - tokens - (hasNote ? history.note.tokens : 0);
  const sent = plans.slice(0, count).map((plan, index) => {
    const extra = blockTokens(turns[index]!) - blockTokens(turns[index]!, plan);
    if (extra > spare) return plan;
    spare -= extra;
    return WHOLE_TURN;
  });
  return { start, turns: sent, hasNote };
}

/** Cuts a turn's attachments, and the rest only if it is still oversized. Shares are of `span`. */
function shorten(turn: HistoryBlock, span: number): HistoryBlockPlan {
  // A block of several turns has only short ones.
  if (turn.questions > 1) return WHOLE_TURN;
  const cutSize = Math.floor(span * SHARES.oversizedCut);
  const room = Math.max(span * SHARES.earlierAttachments, cutSize - turn.tokens);
  const attachments = planAttachments(turn.attachments, room);
  const attached = attachmentTokens(turn.attachments, attachments);
  const isOversized = attached + turn.tokens > span * SHARES.oversized;
  return { allowance: isOversized ? cutSize - attached : WHOLE, attachments };
}

/** A place where history could begin, and the tokens from there on. The nth option sends n blocks. */
interface Option {
  start: number;
  tokens: number;
}

/**
 * How many blocks to send. History keeps its first turn for as long as that fits. Then several old
 * turns are dropped at once, so that the next requests start the same and can be cached.
 */
function chooseOption(
  options: readonly Option[],
  { floor, note, turns }: History,
  { window, limit, reserve, previousStart }: HistoryRoom,
): number {
  const oldest = options.at(-1)!;
  const room = limit - note.tokens;
  const previous = options.findIndex(({ start }) => start <= (previousStart ?? -1));
  const previousTokens = options[previous]?.tokens ?? Infinity;
  const stillFits = previousTokens <= room;
  const plenty = Math.min(window * SHARES.historyReturns, limit * (1 - SHARES.guaranteed));
  if (stillFits && limit - previousTokens <= plenty) return previous;
  if (oldest.start <= floor && oldest.tokens <= limit) return options.length - 1;

  // History keeps at least its reserve. But if it had no more than that in the last turn too, each new
  // turn would push out an old one and spoil the cache. So then it drops to half of the reserve.
  const newest = options[1]?.tokens ?? Infinity;
  const outgrewReserve = !stillFits && !!previousStart && previousTokens - newest <= reserve;
  const least = Math.min(room, outgrewReserve ? reserve / 2 : reserve - note.tokens);
  const leavingFree = (tokens: number): number =>
    options.findLastIndex((option) => option.tokens <= Math.max(room - tokens, least, 0));

  let chosen: number;
  if (previousStart === undefined) {
    // No record says where history began. Of the places that leave about enough room, take the one
    // whose turn number has the most factors of two: the next turns will find the same one.
    chosen = leavingFree(summaryBudget(window));
    const fewest = leavingFree(summaryBudget(window) + window * SHARES.startTolerance);
    for (let count = chosen - 1; count > fewest; count--) {
      if (alignment(options[count]!.start) > alignment(options[chosen]!.start)) chosen = count;
    }
  } else {
    const questions = turns
      .slice(0, options.length - 1)
      .reduce((sum, one) => sum + one.questions, 0);
    const typical = oldest.tokens / (questions || 1);
    chosen = leavingFree(tokensToClear(window, typical, SHARES.maxClearedHistory));
  }
  return Math.max(chosen, stillFits ? previous : 0, newest <= room ? 1 : 0);
}

/** The largest power of two that divides a turn's number. Each turn has two entries in the history. */
export const alignment = (start: number): number => (start >> 1) & -(start >> 1) || Infinity;
