// The planner decides what a request holds whole, what it holds cut, and what it leaves out. It works
// on numbers alone: nothing in this folder renders, counts or reads anything.
//
// A provider can cache the start of a request if it repeats the last one. So the previous plan is kept
// for as long as it fits, and then enough room is cleared at once for several more requests.
import {
  ALL_WHOLE,
  attachmentTokens,
  LEFT_OUT,
  planAttachments,
  sumTokens,
  WHOLE,
  type AttachmentsPlan,
  type Block,
} from './planAttachments';
import {
  blockTokens,
  historyTokens,
  planHistory,
  wholeHistory,
  type HistoryBlocks,
  type HistoryPlan,
  type HistoryRoom,
} from './planHistory';
import { briefRoundsBudget, SHARES, summaryBudget, tokensToClear } from './shares';

/** A response of the model in this turn, with the results of its calls. */
export interface RoundBlock extends Block {
  /** What it costs with each text shortened to a line. */
  readonly brief: number;
  /** What it costs with a marker in place of each text. */
  readonly least: number;
}

/** Everything that a request could hold. */
export interface Blocks {
  /** What always stays: tool definitions, a string prompt, the question and a closing message. */
  required: readonly Block[];
  guidance?: Block;
  /** The user's standing instructions. */
  instructions: readonly Block[];
  summary?: Block;
  /** The participant's element. For one that is `'pending'`, the plan gives the limits to render it in. */
  element?: Block | 'pending';
  history: HistoryBlocks;
  attachments: readonly Block[];
  /** This turn's, oldest first. */
  rounds: readonly RoundBlock[];
  /** The longest note that could tell the model that rounds are left out. */
  roundsNote: Block;
}

export type RoundAllowance = number | 'brief';

/** For what this turn adds to its question. */
interface TurnPlan {
  attachments: AttachmentsPlan;
  rounds: readonly RoundAllowance[];
  hasRoundsNote: boolean;
}

/** What gives way only in a window that has hardly room for anything else. */
interface PinnedPlan {
  guidance: number;
  instructions: AttachmentsPlan;
  summary: number;
}

/** The allowance of every block. */
export interface Plan extends PinnedPlan, TurnPlan {
  history: HistoryPlan;
  elementLimits?: ElementLimits;
}

export interface ElementLimits {
  /** What the element is told that it has, and fills if it grows. */
  budget: number;
  /** What an element of fixed size may take, if that keeps it whole. */
  whole: number;
  /** What it may take if it has to be pruned anyway. */
  pruned: number;
}

/** The plan of the request before. Of an earlier turn's plan, only the start of history is known. */
export type PreviousPlan = Partial<TurnPlan> & {
  history?: HistoryPlan | Pick<HistoryPlan, 'start'>;
};

/**
 * Decides what fits a window. For as long as it can, that is the previous request with the new rounds
 * added. Then history gives way down to its share, and then this turn's own content.
 *
 * @returns `undefined` if not even the required blocks and the newest round's calls fit.
 */
export function planPrompt(
  blocks: Blocks,
  window: number,
  previous: PreviousPlan = {},
): Plan | undefined {
  const extended = extendPlan(blocks, window, previous);
  if (extended) return extended;

  // `free` is the room that is not given away yet. The newest round needs `least` of it.
  let free = window - sumTokens(blocks.required);
  const newest = blocks.rounds.at(-1) ?? { tokens: 0, least: 0 };
  const least = newest.tokens <= free * SHARES.negligible ? newest.tokens : newest.least;
  if (least > free) return undefined;
  const pinned = planPinned(blocks, window, free - least);
  const turn = extendTurn(blocks, previous);
  const wanted = turnTokens(blocks, turn);
  free -= pinnedTokens(blocks, pinned);

  const start = previous.history?.start;
  const previousStart = start === undefined ? undefined : Math.max(start, blocks.history.floor);
  const historyRoom = (): HistoryRoom => {
    // The summary's tokens count as free here, so that a new summary pushes out no further turn.
    const contested = (free - least + within(blocks.summary, pinned.summary)) * SHARES.contested;
    const reserve = Math.min(window * SHARES.history, contested, free - least);
    return { window, reserve, limit: Math.max(free - wanted, reserve), previousStart };
  };

  if (blocks.element) {
    const beside = planElement(blocks.history, historyRoom(), free - least, wanted - least);
    if (blocks.element === 'pending') return { ...pinned, ...turn, ...beside };
    free -= blocks.element.tokens;
    const fillsBudget =
      blocks.element.tokens >= beside.elementLimits.budget * (1 - SHARES.negligible);
    if (fillsBudget && wanted + historyTokens(blocks.history, beside.history) <= free) {
      return { ...pinned, ...turn, history: beside.history };
    }
  }

  let history = planHistory(blocks.history, historyRoom());
  const room = free - historyTokens(blocks.history, history);
  if (wanted <= room) return { ...pinned, ...turn, history };

  const shortened = planRounds(blocks, window, room, turn.attachments);
  // Cutting one huge result can free far more room than was needed, and history may have that.
  const used = turnTokens(blocks, shortened);
  if (room - used > window * SHARES.historyReturns) {
    const wider = { ...historyRoom(), limit: free - used, previousStart: history.start };
    history = planHistory(blocks.history, wider);
  }
  return { ...pinned, ...shortened, history };
}

/**
 * The first step of `planPrompt`: the previous plan with the new rounds whole, if that fits. It holds
 * for any lower costs too, so it can be tried on upper bounds before anything is counted.
 */
export function extendPlan(
  blocks: Blocks,
  window: number,
  previous: PreviousPlan,
): Plan | undefined {
  const history = extendHistory(blocks.history, previous.history);
  if (!history || blocks.element === 'pending') return undefined;
  const pinned = { guidance: WHOLE, instructions: ALL_WHOLE, summary: summaryBudget(window) };
  const turn = extendTurn(blocks, previous);
  const tokens =
    sumTokens(blocks.required) +
    within(blocks.element) +
    pinnedTokens(blocks, pinned) +
    historyTokens(blocks.history, history) +
    turnTokens(blocks, turn);
  return tokens <= window ? { ...pinned, ...turn, history } : undefined;
}

function extendHistory(
  blocks: HistoryBlocks,
  previous: PreviousPlan['history'],
): HistoryPlan | undefined {
  if (previous && 'turns' in previous) {
    const { start, hasNote } = previous;
    // A new summary takes the place of the note, and of any turns that it covers.
    if (start > blocks.floor || (start === blocks.floor && !hasNote)) return previous;
  }
  return (previous?.start ?? 0) <= blocks.floor ? wholeHistory(blocks) : undefined;
}

function extendTurn({ rounds }: Blocks, previous: PreviousPlan): TurnPlan {
  return {
    attachments: previous.attachments ?? ALL_WHOLE,
    rounds: rounds.map((_, index) => previous.rounds?.[index] ?? WHOLE),
    hasRoundsNote: previous.hasRoundsNote ?? false,
  };
}

/** What a block costs within an allowance, if it is there. */
const within = (block?: Block, allowance = WHOLE): number =>
  Math.min(block?.tokens ?? 0, allowance);

/** In a very small window the turn's own content is worth more, so each takes at most half. */
function planPinned(blocks: Blocks, window: number, room: number): PinnedPlan {
  const instructions = planAttachments(blocks.instructions, room * SHARES.contested);
  room -= attachmentTokens(blocks.instructions, instructions);
  const guidance = within(blocks.guidance) <= room * SHARES.contested ? WHOLE : LEFT_OUT;
  room -= within(blocks.guidance, guidance);
  const summary = Math.min(summaryBudget(window), Math.floor(room * SHARES.contested));
  return { instructions, guidance, summary };
}

const pinnedTokens = (blocks: Blocks, plan: PinnedPlan): number =>
  attachmentTokens(blocks.instructions, plan.instructions) +
  within(blocks.guidance, plan.guidance) +
  within(blocks.summary, plan.summary);

/** Elements that fill their budget overshoot it by the line breaks between their parts. */
const ELEMENT_OVERSHOOT = 16;

/** The limits of the participant's element, and the history that stays if it fills its budget. */
function planElement(
  blocks: HistoryBlocks,
  historyRoom: HistoryRoom,
  room: number,
  wantedByTurn: number,
): { elementLimits: ElementLimits; history: HistoryPlan } {
  const { reserve } = historyRoom;
  const newest = blocks.turns[0] ? blockTokens(blocks.turns[0]) : 0;
  const withNewest = newest > reserve ? Math.min(reserve + newest, room * SHARES.contested) : 0;
  const history = planHistory(blocks, { ...historyRoom, limit: Math.max(reserve, withNewest) });

  const overshoot = Math.min(ELEMENT_OVERSHOOT, room * SHARES.negligible);
  const left = room - wantedByTurn - historyTokens(blocks, history) - overshoot;
  const elementLimits = {
    budget: Math.floor(Math.max(left, room * SHARES.guaranteed)),
    whole: Math.floor(room),
    pruned: Math.floor(room - Math.min(wantedByTurn, room * SHARES.contested)),
  };
  return { elementLimits, history };
}

function turnTokens(blocks: Blocks, plan: TurnPlan): number {
  let tokens = attachmentTokens(blocks.attachments, plan.attachments);
  blocks.rounds.forEach((round, index) => (tokens += roundTokens(round, plan.rounds[index]!)));
  return tokens + (plan.hasRoundsNote ? blocks.roundsNote.tokens : 0);
}

const roundTokens = (round: RoundBlock, allowance: RoundAllowance): number =>
  allowance === 'brief' ? round.brief : Math.min(round.tokens, allowance);

/** Attachments keep their earlier cut unless this many times as much room is now theirs. */
const WORTH_A_NEW_CUT = 1.25;

/**
 * Fits this turn's attachments and rounds into `room`. Older results shrink to a line and
 * attachments are cut, and only then are whole rounds left out.
 */
function planRounds(
  blocks: Blocks,
  window: number,
  room: number,
  previous: AttachmentsPlan,
): TurnPlan {
  const older = blocks.rounds.slice(0, -1);
  const newest = blocks.rounds.at(-1);
  const wanted = sumTokens(older) + sumTokens(blocks.attachments);

  let newestAllowance = WHOLE;
  if (newest && newest.tokens > room) {
    // A round that cannot be whole anyway leaves some room for what came before it.
    const spared = Math.min(wanted, room * SHARES.guaranteed);
    newestAllowance = Math.max(newest.least, Math.floor(room - spared));
    room -= newestAllowance;
  } else if (newest) {
    room -= newest.tokens;
    // More gives way than has to, so that the next rounds only add to this request.
    const typical = sumTokens(blocks.rounds) / blocks.rounds.length;
    const cleared = tokensToClear(window, typical, SHARES.maxClearedRounds);
    if (wanted > room) room -= Math.min(cleared, room * SHARES.contested);
  }

  const briefs = Math.min(sumBriefs(older), briefRoundsBudget(window));
  const share = Math.min(Math.max(room - sumTokens(older), room * SHARES.contested), room - briefs);
  const keepsCut = previous.total <= share && share <= previous.total * WORTH_A_NEW_CUT;
  const attachments = keepsCut ? previous : planAttachments(blocks.attachments, share);
  room -= attachmentTokens(blocks.attachments, attachments);

  const { rounds, hasRoundsNote } = planOlderRounds(older, blocks.roundsNote.tokens, window, room);
  return { attachments, rounds: newest ? [...rounds, newestAllowance] : [], hasRoundsNote };
}

const sumBriefs = (rounds: readonly RoundBlock[]): number =>
  rounds.reduce((sum, { brief }) => sum + brief, 0);

/** Leaves out the oldest rounds if even their lines are too much, and keeps the newest ones whole. */
function planOlderRounds(
  older: readonly RoundBlock[],
  note: number,
  window: number,
  room: number,
): Omit<TurnPlan, 'attachments'> {
  const rounds: RoundAllowance[] = older.map(() => 'brief');
  let [briefs, whole] = [sumBriefs(older), sumTokens(older)];
  let first = 0;
  const isOver = (): boolean =>
    briefs + (first ? note : 0) > room || (briefs > briefRoundsBudget(window) && whole > room);
  for (; first < older.length && isOver(); first++) {
    briefs -= older[first]!.brief;
    whole -= older[first]!.tokens;
    rounds[first] = LEFT_OUT;
  }

  const hasRoundsNote = first > 0 && note <= room;
  let spare = room - briefs - (hasRoundsNote ? note : 0);
  const cutSize = Math.floor(window * SHARES.oversizedCut);
  for (let index = older.length - 1; index >= first; index--) {
    const { tokens, brief } = older[index]!;
    if (tokens - brief <= spare) rounds[index] = WHOLE;
    else if (tokens > window * SHARES.oversized && brief < cutSize && cutSize < spare) {
      rounds[index] = cutSize;
    }
    spare -= roundTokens(older[index]!, rounds[index]!) - brief;
  }
  return { rounds, hasRoundsNote };
}
