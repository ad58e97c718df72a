import { charBoundary } from '../util/cut';
import { Lines } from '../util/Lines';

/** Short enough to fit a small budget in any script. It is fixed, so that numbers never change. */
const WIDTH = 200;

/**
 * A text in short rows, each with a number by which it can be asked for. A line's first row has
 * the line's true number. The further rows of long lines are numbered on from the last line.
 */
export class NumberedText {
  /** With `\n` for every line break. */
  readonly text: string;
  readonly lineCount: number;
  private readonly starts: number[] = [];
  private readonly numbers: number[] = [];

  constructor(text: string) {
    this.text = new Lines(text).slice(0, Infinity);
    const lines = new Lines(this.text);
    this.lineCount = lines.count - (this.text.endsWith('\n') ? 1 : 0);
    let spare = this.lineCount;
    for (let line = 0; line < this.lineCount; line++) {
      let start = lines.offset(line);
      const end = start + lines.getLength(line);
      this.starts.push(start);
      this.numbers.push(line + 1);
      while (end - start > WIDTH) {
        this.starts.push((start = this.breakAfter(start)));
        this.numbers.push(++spare);
      }
    }
  }

  /** After a space or comma where one is near, so that words and figures stay whole. */
  private breakAfter(start: number): number {
    for (let at = start + WIDTH; at > start + WIDTH * 0.75; at--) {
      if (' ,'.includes(this.text[at - 1]!)) return at;
    }
    return charBoundary(this.text, start + WIDTH);
  }

  get rowCount(): number {
    return this.starts.length;
  }

  getNumber(row: number): number {
    return this.numbers[row]!;
  }

  /** -1 if no row has the number. */
  rowNumbered(number: number): number {
    return this.numbers.indexOf(number);
  }

  getStart(row: number): number {
    return this.starts[row] ?? this.text.length;
  }

  rowAt(offset: number): number {
    let [low, high] = [0, this.rowCount];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.starts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return low;
  }

  /** `12: text` for a line, and `340+ text` for a row that continues the one before. */
  show(row: number): string {
    const number = this.getNumber(row);
    const text = this.text.slice(this.getStart(row), this.getStart(row + 1)).replace('\n', '');
    return `${number}${number > this.lineCount ? '+' : ':'} ${text}\n`;
  }
}
