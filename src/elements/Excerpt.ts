import { formatFile, LONG_LINE } from '../prompt/attachments/content';
import { Lines } from '../prompt/attachments/Lines';
import { charBoundary, omitted } from '../util/cut';
import { growToFit, type CountTokens } from '../util/fit';
import { fenceFor } from '../util/markdown';

/** A long line is taken this many characters at a time. */
const PIECE = 100;

interface ExcerptOptions {
  /** Grow outwards from the middle of these lines. They are clamped to the text. */
  focus?: { first: number; last: number };
  /** Whether to go beyond the focus. */
  expand?: boolean;
  /** A line between the heading and the text. */
  note?: string;
}

/** A line with its line break, or a piece of a long one, by its offsets in the text. */
interface Step {
  line: number;
  start: number;
  end: number;
  /** What it brings with it: the heading and fences, or the marker of a cut line. */
  overhead: string;
}

/** Some neighbouring lines of a text, under a heading and inside a fence. */
export class Excerpt {
  /** The lines shown. Only the latest can be cut, at the column `end`. */
  shown?: { first: number; last: number; latest: { line: number; end: number } };
  readonly lines: Lines;
  private readonly fence: string;

  constructor(
    private readonly label: string,
    text: string,
    private readonly options: ExcerptOptions = {},
  ) {
    this.lines = new Lines(text);
    this.fence = fenceFor(text);
  }

  /** The order in which it grows: the middle of the focus, then below and above in turn. */
  *planSteps(): Generator<Step, undefined> {
    const { lines } = this;
    const { focus, expand = true, note } = this.options;
    const clamp = (line = 0): number => (lines.has(line) ? Math.max(0, line) : lines.count - 1);
    const [first, last] = [clamp(focus?.first), clamp(focus?.last)];
    const [top, bottom] = focus && !expand ? [first, last] : [0, Infinity];
    const middle = Math.floor((first + last) / 2);

    let overhead = formatFile(this.label, '', note, this.fence);
    for (let above = middle, below = middle + 1; ;) {
      const [up, down] = [above >= top, below <= bottom && lines.has(below)];
      if (!up && !down) return;
      const line = !down || (up && middle - above < below - middle) ? above-- : below++;
      let start = lines.offset(line);
      if (lines.getLength(line) > LONG_LINE) {
        overhead += ` ${omitted(lines.getLength(line))}`;
        while (start + PIECE < lines.offset(line, Infinity)) {
          const end = charBoundary(lines.text, start + PIECE);
          yield { line, start, end, overhead };
          [start, overhead] = [end, ''];
        }
      }
      yield { line, start, end: lines.offset(line + 1), overhead };
      overhead = '';
    }
  }

  /** Shows the next step too. */
  add({ line, end }: Step): void {
    const { first = line, last = line } = this.shown ?? {};
    const column = Math.min(end - this.lines.offset(line), this.lines.getLength(line));
    const latest = { line, end: column };
    this.shown = { first: Math.min(first, line), last: Math.max(last, line), latest };
  }

  /** The column at which a line that is shown ends. */
  getEndColumn(line: number): number {
    return line === this.shown?.latest.line ? this.shown.latest.end : this.lines.getLength(line);
  }

  toString(): string {
    if (!this.shown) return '';
    const { lines } = this;
    const { first, last, latest } = this.shown;
    const missing = lines.getLength(latest.line) - latest.end;
    const body =
      lines.slice(lines.offset(first), lines.offset(latest.line, latest.end)) +
      (missing ? ` ${omitted(missing)}` : '') +
      lines.slice(lines.offset(latest.line, Infinity), lines.offset(last, Infinity));
    return formatFile(this.label, body, this.options.note, this.fence);
  }
}

/** Grows excerpts side by side, always the one that would then be shortest, to fill a budget. */
export async function growExcerpts(
  excerpts: readonly Excerpt[],
  budget: number,
  count: CountTokens,
): Promise<void> {
  const order = interleave(excerpts);
  const planned: { index: number; step: Step }[] = [];
  // Only blank lines cost less than a token each, and a tokenizer is very slow on a run of them.
  const mostSteps = Math.max(budget, 10_000);
  const amount = await growToFit(
    {
      firstBlock: 64,
      available(wanted) {
        while (planned.length < Math.min(wanted, mostSteps)) {
          const { value } = order.next();
          if (!value) break;
          planned.push(value);
        }
        return Math.min(wanted, planned.length);
      },
      between(from, to) {
        // Neighbouring lines are counted together, as they will be in the prompt.
        const block = planned.slice(from, to);
        block.sort((a, b) => a.index - b.index || a.step.start - b.step.start);
        return [
          ...block.map(({ step }) => step.overhead),
          ...block.map(({ index, step }) => excerpts[index]!.lines.slice(step.start, step.end)),
        ].join('');
      },
    },
    budget,
    count,
  );
  for (const { index, step } of planned.slice(0, amount)) excerpts[index]!.add(step);
}

/** The steps of all excerpts in one order: next is always that of the one that would be shortest. */
function* interleave(excerpts: readonly Excerpt[]): Generator<{ index: number; step: Step }> {
  const queues = excerpts.map((excerpt) => excerpt.planSteps());
  const steps = queues.map((queue) => queue.next().value);
  const lengthOf = (step?: Step): number => (step ? step.end - step.start : Infinity);
  const lengths = steps.map(lengthOf);
  while (steps.some(Boolean)) {
    const index = lengths.indexOf(Math.min(...lengths));
    yield { index, step: steps[index]! };
    steps[index] = queues[index]!.next().value;
    lengths[index]! += lengthOf(steps[index]);
  }
}
