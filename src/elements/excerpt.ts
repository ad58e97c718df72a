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
    text: string,
    private readonly options: ExcerptOptions = {},
  ) {
    this.lines = new Lines(text);
    this.fence = fenceFor(text);
  }

  /** The units in the order that they are shown: the middle, then below and above in turn. */
  *units(): Generator<Unit, undefined> {
    const { focus, expand = true, markEnd } = this.options;
    const lastLine = this.lines.count - 1;
    const clamp = (line: number): number => Math.max(0, Math.min(lastLine, line));
    const [first, last] = [clamp(focus?.first ?? 0), clamp(focus?.last ?? 0)];
    const [top, bottom] = focus && !expand ? [first, last] : [0, lastLine];
    const middle = Math.floor((first + last) / 2);

    let extra = this.frame(markEnd ? omitted(lastLine, 'line') : '');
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
    if (!this.shown) return false;
    const { first, last, latest } = this.shown;
    return last - first + 1 === this.lines.count && latest.end === this.lines.lengthOf(latest.line);
  }

  /** The column at which a line that is shown ends. */
  endOf(line: number): number {
    return line === this.shown?.latest.line ? this.shown.latest.end : this.lines.lengthOf(line);
  }

  toString(): string {
    if (!this.shown) return '';
    const { first, last, latest } = this.shown;
    const characters = this.lines.lengthOf(latest.line) - latest.end;
    const lines = this.options.markEnd ? this.lines.count - 1 - last : 0;
    return this.frame(
      this.between(first, 0, latest.line, latest.end) +
        (characters ? ` ${omitted(characters)}` : '') +
        this.between(latest.line, Infinity, last, Infinity) +
        (lines ? `\n${omitted(lines, 'line')}` : ''),
    );
  }

  private between(fromLine: number, fromColumn: number, toLine: number, toColumn: number): string {
    const { lines } = this;
    return lines.slice(lines.offset(fromLine, fromColumn), lines.offset(toLine, toColumn));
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
