/** A response loops if this many characters at its end are one passage, over and over. */
const SPAN = 3000;
/** Rows of a table and lines in a code block can rightly be the same, so they get longer. */
const LISTING_SPAN = 30_000;
const MAX_PASSAGE = 600;
const CHECK_EVERY = 200;
/** A text that arrives in one or two pieces is complete already, so stopping it saves nothing. */
const MIN_SIGHTINGS = 4;

/** Notices a model that writes one passage without end, as small ones sometimes do. */
export class RepetitionDetector {
  private text = '';
  private tail = '';
  private checkedAt = 0;
  /** The length of the text at each check that has seen the present run of repeats. */
  private seenAt: number[] = [];

  /** Returns whether the text so far ends in a loop. */
  push(piece: string): boolean {
    this.text += piece;
    this.tail += piece;
    const { length } = this.text;
    if (length - this.checkedAt < CHECK_EVERY) return false;
    this.checkedAt = length;
    this.tail = this.tail.slice(-SPAN);
    const passage = findRepeatedPassage(this.tail);
    if (!passage || !isSentence(passage)) {
      this.seenAt = [];
      return false;
    }
    if (this.seenAt.push(length) < MIN_SIGHTINGS) return false;
    const inCode = this.text.split(/^ {0,8}```/m).length % 2 === 0;
    const isListing = inCode || /[|\t]|\d[:-]\d\d/.test(passage);
    return !isListing || length - this.seenAt[0]! >= LISTING_SPAN - SPAN;
  }
}

function findRepeatedPassage(text: string): string | undefined {
  if (text.length < SPAN) return undefined;
  const period = text.indexOf(text.slice(0, SPAN - MAX_PASSAGE), 1);
  return period > 0 && text.startsWith(text.slice(period)) ? text.slice(0, period) : undefined;
}

/** Rulers, padding and columns of numbers may rightly repeat. Chinese and Japanese have no spaces. */
const isSentence = (passage: string): boolean =>
  /\p{Lo}/u.test(passage)
    ? passage.length > 3
    : /\p{L}{2}/u.test(passage) && passage.split(/\s+/).length > 2;
