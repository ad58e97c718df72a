// How a full window is divided. Each figure is a share of the window, unless it says of what else.

/** What history keeps against this turn's results and attachments. */
export const HISTORY_RESERVE = 1 / 4;
/** History that was left out comes back once this much is free. */
export const COMEBACK = 2 / 5;
/** A folder's tree has no natural end. */
export const TREE = 1 / 8;

/** An earlier turn or an older round that is larger than this is cut down, not given up. */
export const HUGE = 1 / 2;
/** What it is cut down to. */
export const CUT_DOWN = 1 / 4;
/** What the attachments of an earlier turn are cut down to, before that turn is given up. */
export const EARLIER_ATTACHMENTS = 1 / 8;

/** Of the room: the most that one thing takes, when it and the rest both want all of it. */
export const EVEN_SPLIT = 1 / 2;
/** Of the room: what is kept for something that gives way, so that it never vanishes. */
export const TOEHOLD = 1 / 4;
/** Of the room: so little that cutting it, or counting it exactly, would gain nothing. */
export const SLIGHT = 1 / 8;

/** The least and the most room that is cleared when the window is full. */
const CLEARING = { least: 1 / 5, most: 1 / 3 };
/** How far history may fall short of its room, to begin at a place that the next turn finds again. */
export const STRETCH = 1 / 8;
/** If a request in seven starts anew, over four fifths of what is sent can come from a cache. */
const REQUESTS_PER_CLEARING = 7;

/** The tokens to clear at once, so that the next requests start as this one does. */
export function clearing(window: number, tokensPerRequest: number): number {
  const wanted = REQUESTS_PER_CLEARING * tokensPerRequest;
  return Math.min(Math.max(wanted, window * CLEARING.least), window * CLEARING.most);
}

/**
 * The tokens that the lines which stand for old rounds may take, while newer rounds are not whole.
 * Beyond some two hundred rounds, a line is worth less than what it keeps out.
 */
export const linesBudget = (window: number): number => Math.min(window / 3, 16_000);

/** The tokens that a summary of the history may take. A clearing always has room for them. */
export const summaryBudget = (window: number): number => Math.floor(Math.min(window / 8, 8000));
