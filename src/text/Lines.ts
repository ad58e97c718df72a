/** The lines of a text. Only those that are read become strings, which matters in a large file. */
export class Lines {
  private readonly text: string;
  /** Where each line starts, and where one more would. */
  private readonly starts = [0];

  constructor(text: string) {
    this.text = text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
    for (let at = 0; (at = this.text.indexOf('\n', at) + 1);) this.starts.push(at);
    this.starts.push(this.text.length + 1);
  }

  static async of(text: string): Promise<Lines> {
    return new Lines(text);
  }

  get count(): number {
    return this.starts.length - 1;
  }

  lengthOf(line: number): number {
    return this.starts[line + 1]! - this.starts[line]! - 1;
  }

  /** The position in the text of a column, clamped to its line, and of a line, clamped to the text. */
  offset(line: number, column = 0): number {
    if (line >= this.count) return this.text.length;
    return this.starts[line]! + Math.min(column, this.lengthOf(line));
  }

  /** The text between two offsets, with `\n` for every line break. */
  slice(from: number, to: number): string {
    return this.text.slice(from, to);
  }
}
