/** A part of the prompt, with the tokens that it costs whole. */
export interface Block {
  readonly tokens: number;
}

/** A plan gives each block an allowance: the most tokens that it may take. These are the extremes. */
export const WHOLE = Infinity;
export const LEFT_OUT = 0;

export const sumTokens = (blocks: readonly Block[]): number =>
  blocks.reduce((sum, { tokens }) => sum + tokens, 0);

/** How a full window is divided. Each figure is a share of the window, unless it says otherwise. */
export const SHARES = {
  /** What history keeps when this turn's results and attachments want the room. */
  history: 1 / 4,
  /** Short earlier turns are counted and dropped together, in blocks of about this or up to twice it. */
  historyBlock: 1 / 24,
  /** History that was left out comes back once this much is free. */
  historyReturns: 2 / 5,
  /** The summary of earlier turns, up to `MAX_TOKENS.summary`. */
  summary: 1 / 8,
  /** The one-line forms of older rounds, up to `MAX_TOKENS.briefRounds`. */
  briefRounds: 1 / 3,
  /** The most that an attached folder's tree takes. */
  folderTree: 1 / 8,

  /** Tool definitions. Beyond this, the model has to search for tools. */
  tools: 1 / 2,
  /** The author's first tools, which stay on offer beside those that a search found. */
  firstTools: 1 / 4,
  /** The one tool that was found last is offered even if it takes this much. */
  singleTool: 3 / 4,

  /** An earlier turn or an older round that is larger than this is cut, and not left out. */
  oversized: 1 / 2,
  /** What it is cut to. */
  oversizedCut: 1 / 4,
  /** What the attachments of an earlier turn are cut to. */
  earlierAttachments: 1 / 8,

  /** The least room that is cleared when the window is full. */
  minCleared: 1 / 5,
  /** The most that is cleared of history. */
  maxClearedHistory: 1 / 2,
  /** The most that is cleared of this turn's rounds, which the model is still working with. */
  maxClearedRounds: 1 / 3,
  /** How much more history may be dropped, so that the next turn chooses the same start. */
  startTolerance: 1 / 8,

  /** Of the free room: the most that one part takes when the others want the room too. */
  contested: 1 / 2,
  /** Of the free room: what is kept for a part that gives way, so that it never vanishes. */
  guaranteed: 1 / 4,
  /** Of the free room: so little that cutting it would gain nothing. */
  negligible: 1 / 8,
} as const;

/** Limits on two of the shares, for very large windows. */
const MAX_TOKENS = { summary: 8000, briefRounds: 16_000 } as const;

/** If one request in seven starts anew, a provider's cache can serve over four fifths of all. */
const REQUESTS_PER_CLEARING = 7;

export const summaryBudget = (window: number): number =>
  Math.floor(Math.min(window * SHARES.summary, MAX_TOKENS.summary));

export const briefRoundsBudget = (window: number): number =>
  Math.min(window * SHARES.briefRounds, MAX_TOKENS.briefRounds);

/** The tokens to clear at once, so that the next several requests start as this one does. */
export function tokensToClear(window: number, tokensPerRequest: number, maxShare: number): number {
  const wanted = REQUESTS_PER_CLEARING * tokensPerRequest;
  return Math.min(Math.max(wanted, window * SHARES.minCleared), window * maxShare);
}
