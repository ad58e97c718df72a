import { charBoundary, omitted } from '../text/cut';
import { growToFit, type CountTokens } from '../text/fit';
import { Lines } from '../text/Lines';
import { fenceFor } from '../text/markdown';
import { oneLine } from './readDocument';

/** A line longer than this is taken a piece at a time, and may be cut. */
const LONG_LINE = 500;
const PIECE = 100;

interface ExcerptOptions {
  /** Grow outwards from the middle of these lines. They are clamped to the text. */
  focus?: { first: number; last: number };
  /** Whether to go beyond the focus. */
  expand?: boolean;
  /** Say how many lines are missing at the end. */
  markEnd?: boolean;
  /** Follows that marker, to say how to read on. `nextLine` is the first not shown whole, from 1. */
  hint?: (nextLine: number) => string;
  /** A line between the heading and the text. */
  note?: string;
}

/** A step of an excerpt's growth: a line, or the next piece of a long one, between two columns. */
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
  /** The lines shown so far. Only that of the latest unit can be cut. */
  shown?: { first: number; last: number; latest: Unit };
  private readonly lines: Lines;
  private readonly fence: string;

  constructor(
    private readonly label: string,
    text: string | Lines,
    private readonly options: ExcerptOptions = {},
  ) {
    this.lines = typeof text === 'string' ? new Lines(text) : text;
    this.fence = fenceFor(this.lines.slice(0, Infinity));
  }

  /** How many lines the text has. A line break at its end starts no further one. */
  get lineCount(): number {
    const { count } = this.lines;
    return this.lines.lengthOf(count - 1) ? count : count - 1;
  }

  /** How many lines are shown whole. */
  get linesShown(): number {
    if (!this.shown) return 0;
    const { first, last, latest } = this.shown;
    const cut = latest.end < this.lines.lengthOf(latest.line);
    return Math.min(last + 1, this.lineCount) - first - Number(cut);
  }

  /** The units in the order that they are shown: the middle, then below and above in turn. */
  *units(): Generator<Unit, undefined> {
    const { focus, expand = true, markEnd } = this.options;
    const lastLine = this.lines.count - 1;
    const clamp = (line: number): number => Math.max(0, Math.min(lastLine, line));
    const [first, last] = [clamp(focus?.first ?? 0), clamp(focus?.last ?? 0)];
    const [top, bottom] = focus && !expand ? [first, last] : [0, lastLine];
    const middle = Math.floor((first + last) / 2);

    let extra = this.frame(markEnd ? omitted(lastLine, 'line') + this.hint(lastLine + 1) : '');
    for (let above = middle, below = middle + 1; above >= top || below <= bottom;) {
      const goesUp = below > bottom || (above >= top && middle - above < below - middle);
      const line = goesUp ? above-- : below++;
      const end = this.lines.lengthOf(line);
      if (end > LONG_LINE) yield* this.piecesOf(line, extra);
      else yield { excerpt: this, line, start: 0, end, extra };
      extra = '';
    }
  }

  private *piecesOf(line: number, extra: string): Generator<Unit> {
    const text = this.between(line, 0, line, Infinity);
    extra += ` ${omitted(text.length)}`;
    for (let start = 0, end; start < text.length; [start, extra] = [end, '']) {
      end = charBoundary(text, Math.min(text.length, start + PIECE));
      yield { excerpt: this, line, start, end, extra };
    }
  }

  textOf({ line, start, end, extra }: Unit): string {
    const lineBreak = end === this.lines.lengthOf(line) ? '\n' : '';
    return extra + this.between(line, start, line, end) + lineBreak;
  }

  show(unit: Unit): void {
    const shown = (this.shown ??= { first: unit.line, last: unit.line, latest: unit });
    shown.first = Math.min(shown.first, unit.line);
    shown.last = Math.max(shown.last, unit.line);
    shown.latest = unit;
  }

  get isWhole(): boolean {
    return !!this.shown && this.linesShown === this.lineCount;
  }

  /** The column at which a line that is shown ends. */
  endOf(line: number): number {
    return line === this.shown?.latest.line ? this.shown.latest.end : this.lines.lengthOf(line);
  }

  toString(): string {
    if (!this.shown) return '';
    const { first, last, latest } = this.shown;
    const characters = this.lines.lengthOf(latest.line) - latest.end;
    const lines = this.options.markEnd ? Math.max(0, this.lineCount - 1 - last) : 0;
    const next = characters ? latest.line + 1 : last + 2;
    return this.frame(
      this.between(first, 0, latest.line, latest.end) +
        (characters ? ` ${omitted(characters)}` : '') +
        this.between(latest.line, Infinity, last, Infinity) +
        (lines ? `\n${omitted(lines, 'line')}` : '') +
        (lines || characters ? this.hint(next) : ''),
    );
  }

  private hint(nextLine: number): string {
    return this.options.hint ? ` ${this.options.hint(nextLine)}` : '';
  }

  private between(fromLine: number, fromColumn: number, toLine: number, toColumn: number): string {
    const { lines } = this;
    return lines.slice(lines.offset(fromLine, fromColumn), lines.offset(toLine, toColumn));
  }

  private frame(body: string): string {
    const note = this.options.note ? `[${this.options.note}]\n` : '';
    return `# ${oneLine(this.label)}\n${note}${this.fence}\n${body}\n${this.fence}\n`;
  }
}

/** Grows excerpts side by side, always the one that would then be shortest, to fill a budget. */
export async function growExcerpts(
  excerpts: readonly Excerpt[],
  budget: number,
  count: CountTokens,
): Promise<void> {
  const order = excerpts.length === 1 ? excerpts[0]!.units() : fairOrder(excerpts);
  const units: Unit[] = [];
  const ranks = new Map(excerpts.map((excerpt, index) => [excerpt, index]));
  // Counting in the order of display keeps neighbours together, and so the count true.
  const displayOrder = (a: Unit, b: Unit): number =>
    a.excerpt === b.excerpt ? a.line - b.line : ranks.get(a.excerpt)! - ranks.get(b.excerpt)!;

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
