import { growToFit, type CountTokens } from '../util/fit';
import { NumberedText } from './NumberedText';

/** Rows to show in order, and what to say after them. */
interface Listing {
  /** Takes rows until there are `wanted`, or no more. */
  rows(wanted: number): number[];
  /** @param shown The rows that fitted. @param next The first that did not. */
  footer(shown: number[], next: number | undefined): string;
}

const CONTEXT_ROWS = 2;
const WRAPPED = 'A row marked + continues the one before. ';

/**
 * The body of `read_more`: the matches of plain text in their context, or else a page, in either
 * case from `line` on. It fits the budget, and ends by saying how to go on.
 */
export async function readPage(
  text: string,
  query: { search?: string; line?: number },
  budget: number,
  count: CountTokens,
): Promise<string> {
  const numbered = new NumberedText(text);
  const line = Math.max(1, Math.floor(query.line || 1));
  const first = numbered.rowNumbered(line);
  if (first < 0) return `[There is no line ${line}. Give a line from 1 to ${numbered.rowCount}.]`;

  const { search } = query;
  const fit = (listing: Listing) => fitListing(numbered, listing, budget, count);
  const result = search
    ? // Context gives way where it would leave no room for the match itself.
      ((await fit(matches(numbered, search, first, CONTEXT_ROWS))) ??
      (await fit(matches(numbered, search, first, 0))))
    : await fit(page(numbered, first));
  return result ?? `[No room to read. Try line ${line} again, in a call by itself.]`;
}

/** `undefined` if too little fits for the reader to get any further. */
async function fitListing(
  numbered: NumberedText,
  listing: Listing,
  budget: number,
  count: CountTokens,
): Promise<string | undefined> {
  const between = (from: number, to: number): string => {
    const rows = listing.rows(to);
    const gap = (index: number) => (index && rows[index]! > rows[index - 1]! + 1 ? '…\n' : '');
    return rows
      .slice(from, to)
      .map((row, i) => gap(from + i) + numbered.show(row))
      .join('');
  };
  const available = (wanted: number): number => Math.min(wanted, listing.rows(wanted).length);

  // The footer's size depends on what fits, so what is over is taken off the room for another try.
  for (let room = budget; room > 0;) {
    const fitting = await growToFit({ firstBlock: 16, available, between }, room, count);
    const rows = listing.rows(fitting + 1);
    const shown = rows.slice(0, fitting);
    const footer = listing.footer(shown, rows[fitting]);
    if (!footer) return undefined;
    const wrapped = shown.some((row) => numbered.getNumber(row) > numbered.lineCount);
    const end = `[${wrapped ? WRAPPED : ''}${footer}]`;
    const whole = between(0, fitting) + end;
    const over = (await count(whole)) - budget;
    if (over <= 0) return whole;
    room = Math.min(room - over, budget - (await count(end)) - 2);
  }
  return undefined;
}

function page(numbered: NumberedText, first: number): Listing {
  const rows: number[] = [];
  const size = `The text has ${numbered.lineCount} line${numbered.lineCount === 1 ? '' : 's'}.`;
  return {
    rows(wanted) {
      while (rows.length < Math.min(wanted, numbered.rowCount - first)) {
        rows.push(first + rows.length);
      }
      return rows;
    },
    footer(shown, next) {
      if (next === undefined) return `${size} This is its end.`;
      return shown.length ? `${size} To go on, give line ${numbered.getNumber(next)}.` : '';
    },
  };
}

/** Lower case that keeps every offset, which only the dotted capital I would not. */
const fold = (text: string): string => text.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ');

function matches(numbered: NumberedText, search: string, first: number, context: number): Listing {
  const [text, needle] = [fold(numbered.text), fold(search.replace(/\r\n?/g, '\n'))];
  const find = (fromRow: number): number => text.indexOf(needle, numbered.getStart(fromRow));
  const rows: number[] = [];
  let at = find(first);
  const firstHit = at < 0 ? undefined : numbered.rowAt(at);
  return {
    rows(wanted) {
      while (rows.length < wanted && at >= 0) {
        const hit = numbered.rowAt(at);
        const last = Math.min(
          numbered.rowAt(at + needle.length - 1) + context,
          numbered.rowCount - 1,
        );
        for (let row = Math.max(hit - context, (rows.at(-1) ?? -1) + 1); row <= last; row++) {
          rows.push(row);
        }
        at = find(hit + 1);
      }
      return rows;
    },
    footer(shown, next) {
      if (firstHit === undefined) {
        const where = first ? ` from line ${numbered.getNumber(first)} on` : '';
        return `No match${where}. Search for shorter plain text, or give only a line to read from.`;
      }
      if ((shown.at(-1) ?? -1) < firstHit) return '';
      const more = next === undefined ? -1 : find(next);
      if (more < 0) return 'No more matches. To read on from a line, give only that line.';
      return `There are more matches. To go on, give the same search and line ${numbered.getNumber(numbered.rowAt(more))}.`;
    },
  };
}
