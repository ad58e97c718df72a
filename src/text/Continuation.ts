/** A shorter match may be chance, as in a list whose items begin alike. */
const MIN_REPEAT = 16;

/**
 * Passes on the rest of a text that broke off. A model that is asked for the rest may start over, or
 * repeat its last words, so pieces are held back for as long as they could be a repeat.
 */
export class Continuation {
  private held = '';
  /** Where in the earlier text the held pieces first stand, or -1 once they are something new. */
  private at: number;

  constructor(
    private readonly earlier: string,
    private readonly write: (text: string) => void,
  ) {
    this.at = earlier ? 0 : -1;
  }

  add(piece: string): void {
    if (this.at < 0) return this.write(piece);
    this.held += piece;
    this.at = this.earlier.indexOf(this.held, this.at);
    if (this.at < 0) this.release();
  }

  /** At the end of a whole response. What is held when one breaks off is asked for again. */
  end(): void {
    if (this.at >= 0) this.release();
  }

  private release(): void {
    const { earlier, held } = this;
    let start = 0;
    while (start < earlier.length && earlier[start] === held[start]) start++;
    let tail = Math.min(earlier.length, held.length);
    while (tail >= MIN_REPEAT && !earlier.endsWith(held.slice(0, tail))) tail--;

    if (start === earlier.length) this.write(held.slice(start));
    else if (tail >= MIN_REPEAT) this.write(held.slice(tail));
    else if (start < MIN_REPEAT) this.write(held);
    // It began as before and then went another way, which doesn't follow on from the earlier text.
    else if (start < held.length)
      this.write(`\n\n${held.slice(held.slice(0, start).search(/\S*$/))}`);
  }
}
