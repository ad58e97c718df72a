import { charBoundary, omitted } from '../text/cut';
import { growToFit, type CountTokens } from '../text/fit';
import { Lines } from '../text/Lines';
import { fenceFor } from '../text/markdown';
import { oneLine } from './content';

/** A line longer than this is taken a piece at a time, and may be cut. */
const LONG_LINE = 500;
const PIECE = 100;

/** A file is cut several times in a turn, and finding its fence reads all of it. */
const fences = new WeakMap<Lines, string>();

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

/**
 * Some neighbouring lines of a text, under a heading and inside a fence. It grows in steps, each a
 * line or a piece of a long one: the middle first, then below and above in turn.
 */
export class Excerpt {
  /** The lines shown. Only the latest can be cut, at the column `end`. */
  shown?: { first: number; last: number; latest: { line: number; end: number } };
  private readonly lines: Lines;
  private readonly fence: string;
  private readonly top: number;
  private readonly bottom: number;
  private readonly middle: number;
  private above: number;
  private below: number;
  /** The line and the two offsets of each step so far, as lists: there can be a million steps. */
  private readonly steps = { lines: [] as number[], starts: [] as number[], ends: [] as number[] };
  /** What a step brings with it: the heading and fences, or the marker of a cut line. */
  private readonly extras = new Map<number, string>();

  constructor(
    private readonly label: string,
    text: string | Lines,
    private readonly options: ExcerptOptions = {},
  ) {
    const lines = (this.lines = typeof text === 'string' ? new Lines(text) : text);
    this.fence = fences.get(lines) ?? fenceFor(lines.text);
    fences.set(lines, this.fence);
    const { focus, expand = true, markEnd } = options;
    const clamp = (line = 0): number => (lines.has(line) ? Math.max(0, line) : lines.count - 1);
    const [first, last] = [clamp(focus?.first), clamp(focus?.last)];
    [this.top, this.bottom] = focus && !expand ? [first, last] : [0, Infinity];
    this.above = this.middle = Math.floor((first + last) / 2);
    this.below = this.middle + 1;
    const marker = markEnd ? omitted(lines.count - 1, 'line') + this.hint(lines.count) : '';
    this.extras.set(0, this.frame(marker));
  }

  /** How many characters the text has. */
  get size(): number {
    return this.lines.text.length;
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

  get isWhole(): boolean {
    return !!this.shown && this.linesShown === this.lineCount;
  }

  /** The characters that a step adds, or `Infinity` if there is no such step. */
  sizeOf(step: number): number {
    const { starts, ends } = this.steps;
    while (step >= starts.length) if (!this.planStep()) return Infinity;
    return ends[step]! - starts[step]!;
  }

  private planStep(): boolean {
    const { lines, steps, above, below, middle } = this;
    const step = steps.lines.length;
    let [line, start] = [steps.lines[step - 1]!, steps.ends[step - 1]!];
    if (!step || start === lines.offset(line + 1)) {
      const [up, down] = [above >= this.top, below <= this.bottom && lines.has(below)];
      if (!up && !down) return false;
      line = !down || (up && middle - above < below - middle) ? this.above-- : this.below++;
      start = lines.offset(line);
    }
    const length = lines.lengthOf(line);
    let end = lines.offset(line + 1);
    if (length > LONG_LINE) {
      const column = start - lines.offset(line);
      if (!column) this.extras.set(step, `${this.extras.get(step) ?? ''} ${omitted(length)}`);
      if (column + PIECE < length) end = charBoundary(lines.text, start + PIECE);
    }
    steps.lines.push(line);
    steps.starts.push(start);
    steps.ends.push(end);
    return true;
  }

  /** The text that some steps add. Neighbours stay together, which keeps its count true. */
  textOf(from: number, to: number): string {
    if (to) this.sizeOf(to - 1);
    const { lines, starts, ends } = this.steps;
    const spans: [start: number, end: number][] = [];
    const growing: (typeof spans)[number][] = [];
    let text = '';
    for (let step = from; step < to; step++) {
      text += this.extras.get(step) ?? '';
      const [start, end] = [starts[step]!, ends[step]!];
      const side = Number(lines[step]! > this.middle);
      const span = growing[side];
      if (span?.[1] === start) span[1] = end;
      else if (span?.[0] === end) span[0] = start;
      else spans.push((growing[side] = [start, end]));
    }
    for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
      text += this.lines.slice(start, end);
    }
    return text;
  }

  /** Shows the first steps. */
  show(steps: number): void {
    if (!steps) return;
    const { lines, ends } = this.steps;
    const line = lines[steps - 1]!;
    const end = Math.min(ends[steps - 1]! - this.lines.offset(line), this.lines.lengthOf(line));
    let [first, last] = [line, line];
    for (let step = 0; step < steps; step++) {
      first = Math.min(first, lines[step]!);
      last = Math.max(last, lines[step]!);
    }
    this.shown = { first, last, latest: { line, end } };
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

/**
 * Grows excerpts side by side, always the one that would then be shortest, to fill a budget.
 * The first `paid` steps of each are shown at no cost.
 */
export async function growExcerpts(
  excerpts: readonly Excerpt[],
  budget: number,
  count: CountTokens,
  paid = 0,
): Promise<void> {
  const queues = excerpts.map((excerpt) => ({
    excerpt,
    length: excerpt.sizeOf(paid),
    /** Where each of its steps comes among those of all. */
    turns: Array<number>(paid).fill(-1),
  }));
  // Only blank lines cost less than a token each, and a tokenizer is very slow on a run of them.
  const mostSteps = Math.max(budget, 10_000);
  let planned = 0;
  const amount = await growToFit(
    {
      firstBlock: 64,
      available(wanted) {
        while (planned < Math.min(wanted, mostSteps) && queues.length) {
          let shortest = queues[0]!;
          for (const queue of queues) if (queue.length < shortest.length) shortest = queue;
          if (shortest.length === Infinity) break;
          shortest.length += shortest.excerpt.sizeOf(shortest.turns.push(planned++));
        }
        return Math.min(wanted, planned);
      },
      between: (from, to) =>
        queues
          .map(({ excerpt, turns }) => excerpt.textOf(before(turns, from), before(turns, to)))
          .join(''),
    },
    budget,
    count,
  );
  for (const { excerpt, turns } of queues) excerpt.show(before(turns, amount));
}

/** How many numbers of a rising list are below a limit. */
function before(rising: readonly number[], limit: number): number {
  let [low, high] = [0, rising.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rising[middle]! < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
