import { charBoundary } from '../util/cut';
import { growToFit, type CountTokens } from '../util/fit';

/** Short enough to fit a small budget in any script. It is fixed, so that numbers never change. */
const ROW_WIDTH = 200;
const CONTEXT_ROWS = 2;
const WRAPPED = 'A row marked + continues the one before. ';

/**
 * A text in short rows, each with a number by which it can be asked for. A line's first row has
 * the line's true number. The further rows of long lines are numbered on from the last line.
 */
class NumberedText {
  readonly lineCount: number;
  /** By row: its offset in the text, and its number. */
  readonly starts: number[] = [];
  readonly numbers: number[] = [];

  /** @param text With `\n` for every line break. */
  constructor(readonly text: string) {
    const lines = text.replace(/\n$/, '').split('\n');
    let [start, spare] = [0, (this.lineCount = lines.length)];
    lines.forEach(({ length }, index) => {
      const end = start + length;
      this.starts.push(start);
      this.numbers.push(index + 1);
      while (end - start > ROW_WIDTH) {
        this.starts.push((start = this.breakAfter(start)));
        this.numbers.push(++spare);
      }
      start = end + 1;
    });
  }

  /** After a space or comma where one is near, so that words and figures stay whole. */
  private breakAfter(start: number): number {
    for (let at = start + ROW_WIDTH; at > start + ROW_WIDTH * 0.75; at--) {
      if (' ,'.includes(this.text[at - 1]!)) return at;
    }
    return charBoundary(this.text, start + ROW_WIDTH);
  }

  rowAt(offset: number): number {
    let [low, high] = [0, this.starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.starts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return low;
  }

  continuesLine(row: number): boolean {
    return this.numbers[row]! > this.lineCount;
  }

  /** `12: text` for a line, and `340+ text` for a row that continues the one before. */
  show(row: number): string {
    const text = this.text.slice(this.starts[row], this.starts[row + 1]).replace('\n', '');
    return `${this.numbers[row]}${this.continuesLine(row) ? '+' : ':'} ${text}\n`;
  }
}

/** Rows to show in order, and what to say after them. */
interface Listing {
  rows: number[];
  /** @param fitting How many rows fit. @returns Nothing if those get the reader no further. */
  footer: (fitting: number) => string | undefined;
}

/**
 * The body of `read_more`: the matches of plain text in their context, or else a page, in either
 * case from `line` on. It fits the budget, and ends by saying how to go on.
 */
export async function readPage(
  text: string,
  { search, line: given }: { search?: string; line?: number },
  budget: number,
  count: CountTokens,
): Promise<string> {
  const numbered = new NumberedText(toLineFeeds(text));
  const line = Math.max(1, Math.floor(given || 1));
  const first = numbered.numbers.indexOf(line);
  if (first < 0)
    {return `[There is no line ${line}. Give a line from 1 to ${numbered.starts.length}.]`;}

  // A row takes at least one token, so no more than this many can fit.
  const most = Math.max(1, budget);
  // Context gives way where it would leave no room for the match itself.
  const listings = search
    ? [CONTEXT_ROWS, 0].map((context) => listMatches(numbered, search, first, context, most))
    : [listPage(numbered, first, most)];
  for (const listing of listings) {
    const page = await fitListing(numbered, listing, budget, count);
    if (page) return page;
  }
  return `[No room to read. Try line ${line} again, in a call by itself.]`;
}

async function fitListing(
  numbered: NumberedText,
  { rows, footer }: Listing,
  budget: number,
  count: CountTokens,
): Promise<string | undefined> {
  const gap = (index: number): string =>
    index && rows[index]! > rows[index - 1]! + 1 ? '…\n' : '';
  const between = (from: number, to: number): string =>
    rows
      .slice(from, to)
      .map((row, i) => gap(from + i) + numbered.show(row))
      .join('');
  const available = (wanted: number): number => Math.min(wanted, rows.length);

  // The footer's size depends on what fits, so what is over is taken off the room for another try.
  for (let room = budget; room > 0;) {
    const fitting = await growToFit({ firstBlock: 16, available, between }, room, count);
    const advice = footer(fitting);
    if (!advice) return undefined;
    const isWrapped = rows.slice(0, fitting).some((row) => numbered.continuesLine(row));
    const end = `[${isWrapped ? WRAPPED : ''}${advice}]`;
    const whole = between(0, fitting) + end;
    const over = (await count(whole)) - budget;
    if (over <= 0) return whole;
    room = Math.min(room - over, budget - (await count(end)) - 2);
  }
  return undefined;
}

function listPage({ numbers, lineCount }: NumberedText, first: number, most: number): Listing {
  const size = `The text has ${lineCount} line${lineCount === 1 ? '' : 's'}.`;
  return {
    rows: Array.from({ length: Math.min(most, numbers.length - first) }, (_, i) => first + i),
    footer(fitting) {
      const next = numbers[first + fitting];
      if (next === undefined) return `${size} This is its end.`;
      return fitting ? `${size} To go on, give line ${next}.` : undefined;
    },
  };
}

function listMatches(
  numbered: NumberedText,
  search: string,
  first: number,
  context: number,
  most: number,
): Listing {
  const { starts, numbers } = numbered;
  const [text, needle] = [foldCase(numbered.text), foldCase(toLineFeeds(search))];
  const find = (fromRow: number): number => text.indexOf(needle, starts[fromRow] ?? text.length);
  const rows: number[] = [];
  for (let at = find(first); at >= 0 && rows.length < most; at = find(numbered.rowAt(at) + 1)) {
    const from = Math.max(numbered.rowAt(at) - context, (rows.at(-1) ?? -1) + 1);
    const last = Math.min(numbered.rowAt(at + needle.length - 1) + context, starts.length - 1);
    for (let row = from; row <= last; row++) rows.push(row);
  }
  return {
    rows,
    footer(fitting) {
      if (!rows.length) {
        const where = first ? ` from line ${numbers[first]} on` : '';
        return `No match${where}. Search for shorter plain text, or give only a line to read from.`;
      }
      const lastShown = rows[fitting - 1] ?? -1;
      if (lastShown < numbered.rowAt(find(first))) return undefined;
      const more = find(lastShown + 1);
      if (more < 0) return 'No more matches. To read on from a line, give only that line.';
      return `There are more matches. To go on, give the same search and line ${numbers[numbered.rowAt(more)]}.`;
    },
  };
}

const toLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n');

/** Lower case that keeps every offset, which only the dotted capital I would not. */
const foldCase = (text: string): string =>
  text.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ');
