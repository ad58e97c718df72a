/** So many characters must be one passage over and over. */
const SPAN = 3000;
/** Rows of a table and lines in a code block can rightly be the same, so they get longer. */
const LISTING_SPAN = 30_000;
const MAX_PASSAGE = 600;
const CHECK_EVERY = 250;

/** Notices a model that writes one passage without end, as small ones sometimes do. */
export class RepetitionDetector {
  private text = '';
  private tail = '';
  private checkedAt = 0;
  /** Where the present run of repeats was first seen. */
  private seenAt?: number;

  /** Returns whether the text so far is a loop, which this piece is still adding to. */
  push(piece: string): boolean {
    const isLooping = this.text.length - this.checkedAt >= CHECK_EVERY && this.check();
    this.text += piece;
    this.tail += piece;
    return isLooping;
  }

  private check(): boolean {
    const { length } = this.text;
    this.checkedAt = length;
    this.tail = this.tail.slice(-SPAN);
    const passage = findRepeatedPassage(this.tail);
    if (!passage || !isSentence(passage)) {
      this.seenAt = undefined;
      return false;
    }
    this.seenAt ??= length;
    const inCode = this.text.split(/^\s{0,8}```/m).length % 2 === 0;
    const isListing = inCode || /[|\t]|\d[:-]\d\d/.test(passage);
    return !isListing || length - this.seenAt >= LISTING_SPAN - SPAN;
  }
}

function findRepeatedPassage(text: string): string | undefined {
  if (text.length < SPAN) return undefined;
  const period = text.indexOf(text.slice(0, SPAN - MAX_PASSAGE), 1);
  return period > 0 && text.startsWith(text.slice(period)) ? text.slice(0, period) : undefined;
}

/** Rulers, padding and columns of numbers are not. Chinese and Japanese have no spaces. */
const isSentence = (passage: string): boolean =>
  /\p{Lo}/u.test(passage)
    ? passage.length > 3
    : /\p{L}{2}/u.test(passage) && passage.split(/\s+/).length > 2;
