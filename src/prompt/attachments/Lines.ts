/** The lines of a text. Only those that are read become strings, which matters in a large file. */
export class Lines {
  /** Where each line starts. */
  private starts = new Uint32Array(64);
  private found = 1;
  /** The next `\n` and `\r` after the last start, or the text's length if there is none. */
  private lineFeed = -1;
  private carriageReturn = -1;

  constructor(readonly text: string) {}

  /** With the empty line after a last line break, as an editor counts. */
  get count(): number {
    this.has(Infinity);
    return this.found;
  }

  /** Whether there is such a line. It reads the text no further than that. */
  has(line: number): boolean {
    const { text } = this;
    while (this.found <= line) {
      const start = this.starts[this.found - 1]!;
      if (this.lineFeed < start) this.lineFeed = this.next('\n', start);
      if (this.carriageReturn < start) this.carriageReturn = this.next('\r', start);
      const { lineFeed, carriageReturn } = this;
      const isPair = carriageReturn + 1 === lineFeed && lineFeed < text.length;
      const end = isPair ? lineFeed : Math.min(lineFeed, carriageReturn);
      if (end === text.length) return false;
      if (this.found === this.starts.length) {
        const more = new Uint32Array(Math.min(this.found * 4, text.length + 1));
        more.set(this.starts);
        this.starts = more;
      }
      this.starts[this.found++] = end + 1;
    }
    return true;
  }

  private next(char: string, from: number): number {
    const at = this.text.indexOf(char, from);
    return at < 0 ? this.text.length : at;
  }

  getLength(line: number): number {
    if (!this.has(line + 1)) return this.text.length - this.starts[line]!;
    const end = this.starts[line + 1]!;
    const isPair = this.text.charCodeAt(end - 2) === 13 && this.text.charCodeAt(end - 1) === 10;
    return end - this.starts[line]! - (isPair ? 2 : 1);
  }

  /** The position in `text` of a column, clamped to its line, and of a line, clamped to the text. */
  offset(line: number, column = 0): number {
    if (!this.has(line)) return this.text.length;
    return this.starts[line]! + (column && Math.min(column, this.getLength(line)));
  }

  /** The text between two offsets, with `\n` for every line break. */
  slice(from: number, to: number): string {
    const text = this.text.slice(from, to);
    return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
  }
}
