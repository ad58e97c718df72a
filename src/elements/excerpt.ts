import { charBoundary, omitted } from '../text/cut';
import { growToFit, type CountTokens } from '../text/fit';
import { fenceFor } from '../text/markdown';
import { oneLine, splitLines } from './readDocument';

/** A line longer than this is taken a piece at a time, and may be cut. */
const LONG_LINE = 500;
const PIECE = 100;

export interface ExcerptOptions {
  /** Grow outwards from the middle of these lines. They are clamped to the text. */
  focus?: { first: number; last: number };
  /** Whether to go beyond the focus. */
  expand?: boolean;
  /** Say how many lines are missing at the end. */
  markEnd?: boolean;
}

/** A step of an excerpt's growth: a line, or the next piece of a long one. */
interface Unit {
  excerpt: Excerpt;
  line: number;
  start: number;
  end: number;
  /** What the unit brings with it: the heading and fences, or the marker of a cut line. */
  extra: string;
}

/** Some neighbouring lines of a text, under a heading and inside a fence. */
export class Excerpt {
  /** The lines shown so far, and where the line shown last ends. */
  shown?: { first: number; last: number; latest: Unit };
  private readonly lines: string[];
  private readonly fence: string;

  constructor(
    private readonly label: string,
    text: string,
    private readonly options: ExcerptOptions = {},
  ) {
    this.lines = splitLines(text);
    this.fence = fenceFor(text);
  }

  /** The units in the order that they are shown: the middle, then below and above in turn. */
  *units(): Generator<Unit, undefined> {
    const { focus, expand = true, markEnd } = this.options;
    const lastLine = this.lines.length - 1;
    const clamp = (line: number): number => Math.max(0, Math.min(lastLine, line));
    const [first, last] = [clamp(focus?.first ?? 0), clamp(focus?.last ?? 0)];
    const [top, bottom] = focus && !expand ? [first, last] : [0, lastLine];
    const middle = Math.floor((first + last) / 2);

    yield* this.unitsOf(middle, this.frame(markEnd ? omitted(lastLine, 'line') : ''));
    for (let above = middle - 1, below = middle + 1; above >= top || below <= bottom;) {
      if (below <= bottom) yield* this.unitsOf(below++, '');
      if (above >= top) yield* this.unitsOf(above--, '');
    }
  }

  private *unitsOf(line: number, extra: string): Generator<Unit> {
    const text = this.lines[line]!;
    const long = text.length > LONG_LINE;
    if (long) extra += ` ${omitted(text.length)}`;
    let start = 0;
    do {
      const end = long ? charBoundary(text, Math.min(text.length, start + PIECE)) : text.length;
      yield { excerpt: this, line, start, end, extra };
      [start, extra] = [end, ''];
    } while (start < text.length);
  }

  textOf({ line, start, end, extra }: Unit): string {
    const text = this.lines[line]!;
    return extra + text.slice(start, end) + (end === text.length ? '\n' : '');
  }

  show(unit: Unit): void {
    const { first = unit.line, last = unit.line } = this.shown ?? {};
    this.shown = {
      first: Math.min(first, unit.line),
      last: Math.max(last, unit.line),
      latest: unit,
    };
  }

  get isWhole(): boolean {
    if (!this.shown) return false;
    const { first, last, latest } = this.shown;
    return last - first + 1 === this.lines.length && latest.end === this.lines[latest.line]!.length;
  }

  /** The column at which a line that is shown ends. */
  endOf(line: number): number {
    return line === this.shown?.latest.line ? this.shown.latest.end : this.lines[line]!.length;
  }

  toString(): string {
    if (!this.shown) return '';
    const { first, last, latest } = this.shown;
    const lines = this.lines.slice(first, last + 1);
    const cut = this.lines[latest.line]!;
    if (latest.end < cut.length) {
      lines[latest.line - first] =
        `${cut.slice(0, latest.end)} ${omitted(cut.length - latest.end)}`;
    }
    const missing = this.lines.length - 1 - last;
    if (this.options.markEnd && missing) lines.push(omitted(missing, 'line'));
    return this.frame(lines.join('\n'));
  }

  private frame(body: string): string {
    return `# ${oneLine(this.label)}\n${this.fence}\n${body}\n${this.fence}\n`;
  }
}

/** Grows excerpts side by side, always the one that would then be shortest, to fill a budget. */
export async function growExcerpts(
  excerpts: readonly Excerpt[],
  budget: number,
  count: CountTokens,
): Promise<void> {
  const order = fairOrder(excerpts);
  const units: Unit[] = [];
  const ranks = new Map(excerpts.map((excerpt, index) => [excerpt, index]));
  // Counting in the order of display keeps neighbours together, and so the count true.
  const displayOrder = (a: Unit, b: Unit): number =>
    ranks.get(a.excerpt)! - ranks.get(b.excerpt)! || a.line - b.line;

  const amount = await growToFit(
    {
      firstBlock: 64,
      available(wanted) {
        for (let next; units.length < wanted && (next = order.next().value);) units.push(next);
        return Math.min(wanted, units.length);
      },
      between: (from, to) =>
        units
          .slice(from, to)
          .sort(displayOrder)
          .map((unit) => unit.excerpt.textOf(unit))
          .join(''),
    },
    budget,
    count,
  );
  for (const unit of units.slice(0, amount)) unit.excerpt.show(unit);
}

function* fairOrder(excerpts: readonly Excerpt[]): Generator<Unit, undefined> {
  const size = (unit?: Unit): number => (unit ? unit.end - unit.start + 1 : Infinity);
  const queues = excerpts.map((excerpt) => {
    const units = excerpt.units();
    const next = units.next().value;
    return { units, next, length: size(next) };
  });
  while (queues.length) {
    const shortest = queues.reduce((best, queue) => (queue.length < best.length ? queue : best));
    if (!shortest.next) return;
    yield shortest.next;
    shortest.next = shortest.units.next().value;
    shortest.length += size(shortest.next);
  }
}
