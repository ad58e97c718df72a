// The planner decides what a request holds whole, what it holds cut, and what it leaves out. It works
// on numbers alone: nothing in this folder renders, counts or reads anything.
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
import { planRounds, turnTokens, type TurnBlocks, type TurnPlan } from './planRounds';
import { SHARES, summaryBudget } from './shares';

/** Everything that a request could hold. */
export interface Blocks extends TurnBlocks {
  /** What always stays: tool definitions, a string prompt, the question and a closing message. */
  required: readonly Block[];
  guidance?: Block;
  /** The user's standing instructions. */
  instructions: readonly Block[];
  summary?: Block;
  /** The participant's element. For one that is `'pending'`, the plan gives the limits to render it in. */
  element?: Block | 'pending';
  history: HistoryBlocks;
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
    // A new summary takes its room from this turn: the history after it was there before it.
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

/** A previous plan without what it says of the rounds from the nth on, for when those have changed. */
export function forgetRounds(previous: PreviousPlan, nth: number): PreviousPlan {
  const rounds = previous.rounds?.slice(0, nth) ?? [];
  // The newest round that stays may not be one that is left out.
  const stays = rounds.length > 0 && rounds.at(-1) !== LEFT_OUT;
  return stays ? { ...previous, rounds } : { ...previous, rounds: [], hasRoundsNote: false };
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

function extendTurn({ rounds }: TurnBlocks, previous: PreviousPlan): TurnPlan {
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
