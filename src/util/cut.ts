import { growToFit, type CountTokens } from './fit';

/** Stands where text was left out. */
export const omitted = (amount: number, unit = 'character'): string =>
  `[… ${amount} ${unit}${amount === 1 ? '' : 's'} omitted …]`;

/** Follows a marker, to say how to read on from a line, which is counted from 1. */
export type Hint = (line: number) => string;

/** Stands for the characters that were left out after the head of a text. */
export function markerAfter(head: string, characters: number, hint?: Hint): string {
  if (!hint) return omitted(characters);
  return `${omitted(characters)} ${hint((head.match(/\r\n?|\n/g)?.length ?? 0) + 1)}`;
}

/** A marker for characters, with the white space that `cutMiddle` puts around it. */
const MARKER = /\s?\[… (\d{1,12}) characters? omitted …\](?: \[Read on: [^\]\n]{1,200}\])?\s?/g;

/** The length that a text had before it was cut, as its markers tell it. */
export function fullLength(text: string): number {
  let { length } = text;
  if (!text.includes(' omitted …]')) return length;
  for (const [marker, characters] of text.matchAll(MARKER)) {
    length += Number(characters) - marker.length;
  }
  return length;
}

/** How many characters of a text are not markers. */
export const keptLength = (text: string): number => text.replace(MARKER, '').length;

/** The nearest position at or before `index` that is not inside a surrogate pair. */
export function charBoundary(text: string, index: number): number {
  return index > 0 && text.codePointAt(index - 1)! > 0xffff ? index - 1 : index;
}

/** The start of a text, on one line, for a label. */
export function abbreviate(text: string, length = 40): string {
  const start = text.slice(0, charBoundary(text, length)).replace(/\s+/g, ' ').trim();
  return text.length > length ? `${start}…` : start;
}

/**
 * Keeps about `keep` characters of a text: its head and its tail, around a marker. If the text was
 * cut before, as for storage, the marker also counts what that cut took.
 */
export function cutMiddle(text: string, keep: number, separator = '\n', hint?: Hint): string {
  if (text.length <= keep) return text;
  const head = text.slice(0, charBoundary(text, Math.ceil(keep / 2)));
  const tail = text.slice(charBoundary(text, text.length - Math.floor(keep / 2)));
  const marker = markerAfter(head, fullLength(text) - fullLength(head) - fullLength(tail), hint);
  const cut = [head, marker, tail].filter(Boolean).join(separator);
  return cut.length < text.length ? cut : text;
}

/** A text, cut in the middle as far as a budget demands. It is never cut below the marker alone. */
export async function cutToBudget(
  text: string,
  budget: number,
  count: CountTokens,
  hint?: Hint,
): Promise<string> {
  const end = text.length;
  const headAndTail = {
    firstBlock: 2048,
    available: (wanted: number) => Math.min(wanted, end),
    between: (from: number, to: number) =>
      text.slice(Math.ceil(from / 2), Math.ceil(to / 2)) +
      text.slice(end - Math.floor(to / 2), end - Math.floor(from / 2)),
  };
  let marker = (await count(`\n${omitted(end)}\n`)) + 2;
  const hinted = hint ? marker + (await count(` ${hint(end)}`)) : Infinity;
  const hasHint = hinted <= budget;
  if (hasHint) marker = hinted;
  const keep = await growToFit(headAndTail, budget - marker, count);
  // If nearly all of it fits beside the marker, the whole text may fit without one.
  if (keep < end && (keep >= end * 0.9 || end < 2048) && (await count(text)) <= budget) return text;
  return cutMiddle(text, keep, '\n', hasHint ? hint : undefined);
}
