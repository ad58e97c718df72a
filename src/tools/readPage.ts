import { growToFit, type CountTokens } from '../util/fit';

/** A line, or a piece of a long one. */
interface Row {
  /** A line's first row has the line's number. Its further rows are numbered on from the last line. */
  number: number;
  /** Its offset in the whole text. */
  start: number;
  text: string;
  continuesLine: boolean;
}

/** Rows to show in order, by their indexes, and what to say after them. */
interface Listing {
  shown: number[];
  /** @param fitting How many rows fit. @returns Nothing if those get the reader no further. */
  footer: (fitting: number) => string | undefined;
}

/**
 * Up to 200 characters, which fit a small budget in any script. A row ends after a space or comma
 * where one is near, so that words and figures stay whole, and never inside a surrogate pair.
 */
const ROW = /.{1,200}$|.{150,199}[ ,]|.{199}[^\ud800-\udbff]?/gs;
const CONTEXT_ROWS = 2;
const WRAPPED = 'A row marked + continues the one before. ';

/**
 * The body of `read_more`: the matches of plain text in their context, or else a page, in either
 * case from `line` on. It fits the budget, and ends by saying how to go on.
 */
export async function readPage(
  given: string,
  query: { search?: string; line?: number },
  budget: number,
  count: CountTokens,
): Promise<string> {
  const text = toLineFeeds(given);
  const rows = toRows(text);
  const line = Math.max(1, Math.floor(query.line || 1));
  const first = rows.findIndex(({ number }) => number === line);
  if (first < 0) return `[There is no line ${line}. Give a line from 1 to ${rows.length}.]`;

  const matches = query.search && findMatches(text, toLineFeeds(query.search), rows, first);
  // The context is left out if it would leave no room for the match itself.
  const listings = matches
    ? [CONTEXT_ROWS, 0].map((context) => listMatches(rows, first, matches, context))
    : [listPage(rows, first)];
  for (const listing of listings) {
    const page = await fitListing(rows, listing, budget, count);
    if (page) return page;
  }
  return `[No room to read. Try line ${line} again, in a call by itself.]`;
}

function toRows(text: string): Row[] {
  const lines = text.replace(/\n$/, '').split('\n');
  const rows: Row[] = [];
  let [start, lastNumber] = [0, lines.length];
  lines.forEach((line, index) => {
    (line.match(ROW) ?? ['']).forEach((text, piece) => {
      rows.push({ number: piece ? ++lastNumber : index + 1, start, text, continuesLine: !!piece });
      start += text.length;
    });
    start++;
  });
  return rows;
}

/** The index of each row in which a match starts, with that of the row in which it ends. */
function findMatches(text: string, search: string, rows: Row[], first: number): [number, number][] {
  const [haystack, needle] = [foldCase(text), foldCase(search)];
  const startOf = (row: number): number => rows[row]?.start ?? Infinity;
  const matches: [number, number][] = [];
  for (let row = first, at; (at = haystack.indexOf(needle, startOf(row))) >= 0; row++) {
    while (startOf(row + 1) <= at) row++;
    let last = row;
    while (startOf(last + 1) < at + needle.length) last++;
    matches.push([row, last]);
  }
  return matches;
}

function listPage(rows: Row[], first: number): Listing {
  const lineCount = rows.findLast((row) => !row.continuesLine)!.number;
  const size = `The text has ${lineCount} line${lineCount === 1 ? '' : 's'}.`;
  return {
    shown: [...rows.keys()].slice(first),
    footer(fitting) {
      const next = rows[first + fitting];
      if (!next) return `${size} This is its end.`;
      return fitting ? `${size} To go on, give line ${next.number}.` : undefined;
    },
  };
}

function listMatches(rows: Row[], first: number, matches: [number, number][], context: number) {
  const shown: number[] = [];
  for (const [start, end] of matches) {
    const from = Math.max(start - context, (shown.at(-1) ?? -1) + 1);
    for (let row = from; row <= end + context && row < rows.length; row++) shown.push(row);
  }
  const footer: Listing['footer'] = (fitting) => {
    if (!matches.length) {
      const where = first ? ` from line ${rows[first]!.number} on` : '';
      return `No match${where}. Search for shorter plain text, or give only a line to read from.`;
    }
    const next = matches.find(([start]) => start > (shown[fitting - 1] ?? -1));
    if (next === matches[0]) return undefined;
    if (!next) return 'No more matches. To read on from a line, give only that line.';
    return `There are more matches. To go on, give the same search and line ${rows[next[0]]!.number}.`;
  };
  return { shown, footer };
}

async function fitListing(rows: Row[], listing: Listing, budget: number, count: CountTokens) {
  const { shown, footer } = listing;
  const format = (at: number): string => {
    const { number, text, continuesLine } = rows[shown[at]!]!;
    const gap = at && shown[at]! > shown[at - 1]! + 1 ? '…\n' : '';
    return `${gap}${number}${continuesLine ? '+' : ':'} ${text}\n`;
  };
  const between = (from: number, to: number): string =>
    Array.from({ length: to - from }, (_, i) => format(from + i)).join('');
  const available = (wanted: number): number => Math.min(wanted, shown.length);

  // The footer's size depends on what fits, so a page that is too long is fitted again in less room.
  for (let room = budget; room > 0;) {
    const fitting = await growToFit({ firstBlock: 16, available, between }, room, count);
    const advice = footer(fitting);
    if (!advice) return undefined;
    const isWrapped = shown.slice(0, fitting).some((row) => rows[row]!.continuesLine);
    const end = `[${isWrapped ? WRAPPED : ''}${advice}]`;
    const page = between(0, fitting) + end;
    const excess = (await count(page)) - budget;
    if (excess <= 0) return page;
    room = Math.min(room - excess, budget - (await count(end)) - 2);
  }
  return undefined;
}

const toLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n');

/** Lower case that keeps every offset. The dotted capital I alone would become two characters. */
const foldCase = (text: string): string =>
  text.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ');
