// The planner decides what a request holds whole, what it holds cut, and what it leaves out. It looks
// at costs in tokens alone: nothing in this folder renders, counts or reads anything. It is the third
// of the steps in ../TurnPrompt.ts.
//
// A provider can cache the start of a request if it repeats the last one. So the previous plan is kept
// for as long as it fits, and then enough room is cleared at once for several more requests. History
// gives way first: `planHistory` cuts very large turns and drops the oldest, down to a quarter of the
// window. Then older results shrink to a line and attachments are cut, then the oldest rounds go,
// and last the newest results are cut.
import type { Attachment } from '../blocks/Attachment';
import type { History } from '../blocks/History';
import type { Round, RoundAllowance } from '../blocks/Round';
import type { ElementLimits, RenderedElement } from '../participant';
import type { Section } from '../Section';
import type { RequestInput, SectionRenderer } from '../SectionRenderer';
import {
  ALL_WHOLE,
  attachmentTokens,
  planAttachments,
  type AttachmentPlan,
} from './planAttachments';
import {
  blockTokens,
  historyTokens,
  planHistory,
  wholeHistory,
  type HistoryPlan,
  type HistoryRoom,
} from './planHistory';
import {
  briefRoundsBudget,
  LEFT_OUT,
  SHARES,
  summaryBudget,
  sumTokens,
  tokensToClear,
  WHOLE,
} from './shares';

/** Everything that one request could hold, in the order that it is sent. Each is rendered whole. */
export interface Blocks {
  window: number;
  renderer: SectionRenderer;
  tools: RequestInput['tools'];
  guidance?: Section;
  /** The user's standing instructions. */
  instructions: readonly Attachment[];
  summary?: Section;
  history: History;
  /** The participant's prompt is a text or an element. */
  promptText?: Section;
  element?: RenderedElement;
  /** The element is yet to be rendered, within limits that the plan gives. */
  awaitsElement?: boolean;
  attachments: readonly Attachment[];
  /** With the names of any tools that it refers to. */
  question: readonly Section[];
  /** The longest note that could tell the model that rounds are left out. */
  roundsNote: Section;
  /** This turn's responses with their results, oldest first. */
  rounds: readonly Round[];
  closing?: Section;
  /** What always stays: the tools' definitions, `promptText`, `question` and `closing`. */
  required: readonly Section[];
}

/** The allowances of this turn's own attachments and rounds. */
interface TurnPlan {
  attachments: AttachmentPlan;
  rounds: readonly RoundAllowance[];
  hasRoundsNote: boolean;
}

/** The allowances of the blocks that open a request, which are cut only in a very small window. */
interface PinnedPlan {
  guidance: number;
  instructions: AttachmentPlan;
  summary: number;
}

/** The allowance of every block. */
export interface Plan extends PinnedPlan, TurnPlan {
  history: HistoryPlan;
  /** Present while the participant's element has yet to be rendered. */
  elementLimits?: ElementLimits;
}

/** The plan of the request before. Of an earlier turn's plan, only the start of history is known. */
export type PreviousPlan = Partial<TurnPlan> & { history?: HistoryPlan | { start: number } };

/**
 * Decides what fits a window. For as long as it can, that is the previous request with the new rounds
 * added. Then history gives way down to its share, and then this turn's own content.
 *
 * @returns `undefined` if not even the required blocks and the newest round's calls fit.
 */
export function planPrompt(blocks: Blocks, previous: PreviousPlan = {}): Plan | undefined {
  const { window } = blocks;
  const extended = extendPlan(blocks, previous);
  if (extended) return extended;

  // `free` is the room that is not given away yet. The newest round needs at least `least` of it.
  let free = window - sumTokens(blocks.required);
  const newest = blocks.rounds.at(-1) ?? { tokens: 0, least: 0 };
  const least = newest.tokens <= free * SHARES.negligible ? newest.tokens : newest.least;
  if (least > free) return undefined;
  const pinned = planPinned(blocks, free - least);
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

  if (blocks.element || blocks.awaitsElement) {
    const beside = planElement(blocks, historyRoom(), free - least, wanted - least);
    if (!blocks.element) return { ...pinned, ...turn, ...beside };
    const { tokens } = blocks.element.section;
    free -= tokens;
    // An element that grew to its budget was sized beside this history, so the two are sent together.
    const fillsBudget = tokens >= beside.elementLimits.budget * (1 - SHARES.negligible);
    if (fillsBudget && wanted + historyTokens(blocks.history, beside.history) <= free) {
      return { ...pinned, ...turn, history: beside.history };
    }
  }

  let history = planHistory(blocks.history, historyRoom());
  const room = free - historyTokens(blocks.history, history);
  if (wanted <= room) return { ...pinned, ...turn, history };

  const shortened = planRounds(blocks, room, turn.attachments);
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
export function extendPlan(blocks: Blocks, previous: PreviousPlan): Plan | undefined {
  const { window } = blocks;
  const history = extendHistory(blocks, previous.history);
  if (!history || blocks.awaitsElement) return undefined;
  const pinned = { guidance: WHOLE, instructions: ALL_WHOLE, summary: summaryBudget(window) };
  const turn = extendTurn(blocks, previous);
  const tokens =
    sumTokens(blocks.required) +
    within(blocks.element?.section) +
    pinnedTokens(blocks, pinned) +
    historyTokens(blocks.history, history) +
    turnTokens(blocks, turn);
  return tokens <= window ? { ...pinned, ...turn, history } : undefined;
}

function extendHistory({ history }: Blocks, previous: PreviousPlan['history']) {
  if (previous && 'turns' in previous) {
    const { start, hasNote } = previous;
    // A new summary takes the place of the note, and of any turns that it covers.
    if (start > history.floor || (start === history.floor && !hasNote)) return previous;
  }
  return (previous?.start ?? 0) <= history.floor ? wholeHistory(history) : undefined;
}

function extendTurn({ rounds }: Blocks, previous: PreviousPlan): TurnPlan {
  return {
    attachments: previous.attachments ?? ALL_WHOLE,
    rounds: rounds.map((_, index) => previous.rounds?.[index] ?? WHOLE),
    hasRoundsNote: previous.hasRoundsNote ?? false,
  };
}

/** What a block costs within an allowance, if it is there. */
const within = (block?: Section, allowance = WHOLE) => Math.min(block?.tokens ?? 0, allowance);

/** Each takes at most half of the room that is left, as the turn's own content is worth more. */
function planPinned(blocks: Blocks, room: number): PinnedPlan {
  const instructions = planAttachments(blocks.instructions, room * SHARES.contested);
  room -= attachmentTokens(blocks.instructions, instructions);
  const guidance = within(blocks.guidance) <= room * SHARES.contested ? WHOLE : LEFT_OUT;
  room -= within(blocks.guidance, guidance);
  const summary = Math.min(summaryBudget(blocks.window), Math.floor(room * SHARES.contested));
  return { instructions, guidance, summary };
}

const pinnedTokens = (blocks: Blocks, plan: PinnedPlan): number =>
  attachmentTokens(blocks.instructions, plan.instructions) +
  within(blocks.guidance, plan.guidance) +
  within(blocks.summary, plan.summary);

/** Elements that fill their budget overshoot it by the line breaks between their parts. */
const ELEMENT_OVERSHOOT = 16;

/** The limits of the participant's element, and the history that stays if it fills its budget. */
function planElement(blocks: Blocks, historyRoom: HistoryRoom, room: number, wantedByTurn: number) {
  const { reserve } = historyRoom;
  const newest = blocks.history.turns[0] ? blockTokens(blocks.history.turns[0]) : 0;
  const withNewest = newest > reserve ? Math.min(reserve + newest, room * SHARES.contested) : 0;
  const limit = Math.max(reserve, withNewest);
  const history = planHistory(blocks.history, { ...historyRoom, limit });

  const overshoot = Math.min(ELEMENT_OVERSHOOT, room * SHARES.negligible);
  const left = room - wantedByTurn - historyTokens(blocks.history, history) - overshoot;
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

const roundTokens = (round: Round, allowance: RoundAllowance): number =>
  allowance === 'brief' ? round.brief : Math.min(round.tokens, allowance);

/** Attachments keep their earlier cut unless this many times as much room is now theirs. */
const WORTH_A_NEW_CUT = 1.25;

/**
 * Fits this turn's attachments and rounds into `room`. Older results shrink to a line and
 * attachments are cut, and only then are whole rounds left out.
 */
function planRounds(blocks: Blocks, room: number, previous: AttachmentPlan): TurnPlan {
  const { window } = blocks;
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
    // Clear more room than is needed now, so that the next requests start the same and can be cached.
    const typical = sumTokens(blocks.rounds) / blocks.rounds.length;
    const cleared = tokensToClear(window, typical, SHARES.maxClearedRounds);
    if (wanted > room) room -= Math.min(cleared, room * SHARES.contested);
  }

  const briefs = Math.min(sumBriefs(older), briefRoundsBudget(window));
  const share = Math.min(Math.max(room - sumTokens(older), room * SHARES.contested), room - briefs);
  const keepsCut = previous.total <= share && share <= previous.total * WORTH_A_NEW_CUT;
  const attachments = keepsCut ? previous : planAttachments(blocks.attachments, share);
  room -= attachmentTokens(blocks.attachments, attachments);

  const { rounds, hasRoundsNote } = planOlderRounds(blocks, older, room);
  return { attachments, rounds: newest ? [...rounds, newestAllowance] : [], hasRoundsNote };
}

const sumBriefs = (rounds: readonly Round[]): number =>
  rounds.reduce((sum, { brief }) => sum + brief, 0);

/** Leaves out the oldest rounds if even their lines are too much, and keeps the newest ones whole. */
function planOlderRounds({ window, roundsNote }: Blocks, older: readonly Round[], room: number) {
  const note = roundsNote.tokens;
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
