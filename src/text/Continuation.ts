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
    private readonly onRepeat: () => void,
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
    const start = sharedStart(earlier, held);
    let tail = Math.min(earlier.length, held.length);
    while (tail >= MIN_REPEAT && !earlier.endsWith(held.slice(0, tail))) tail--;
    // Lines of code begin alike too, so of a start that goes another way only whole sentences go.
    const shared = held.slice(0, start);
    const whole =
      start === held.length
        ? start
        : Math.max(shared.lastIndexOf('\n'), shared.lastIndexOf('. ') + 1) + 1;

    if (start === earlier.length && /[\p{L}\p{N}]/u.test(earlier)) this.drop(start, '');
    else if (tail >= MIN_REPEAT) this.drop(tail, '');
    else if (whole >= MIN_REPEAT) this.drop(whole, '\n\n');
    else this.write(held);
  }

  private drop(length: number, separator: string): void {
    this.onRepeat();
    if (length < this.held.length) this.write(separator + this.held.slice(length));
  }
}

/** The length of the start that two texts have in common. */
export function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
