/**
 * Passes on the rest of a text that broke off. A model that is asked for the rest may start over
 * instead, and then the part that was already shown is dropped. Any other overlap is kept: code and
 * lists repeat themselves, and a doubled phrase is easier to spot than a missing line.
 */
export class Continuation {
  /** The pieces so far, for as long as they could be a restart. */
  private held: string | undefined;

  constructor(
    private readonly earlier: string,
    private readonly write: (text: string) => void,
    private readonly onRestart: () => void,
  ) {
    this.held = mayRecurByChance(earlier) ? undefined : '';
  }

  add(piece: string): void {
    if (this.held === undefined) return this.write(piece);
    const { earlier } = this;
    const text = this.held + piece;
    this.held = undefined;
    if (text.startsWith(earlier)) {
      this.onRestart();
      this.write(text.slice(earlier.length));
    } else if (earlier.startsWith(text)) this.held = text;
    else this.write(text);
  }

  /** Call it only if the response is whole. If it broke off, the held text is asked for again. */
  end(): void {
    if (this.held) this.write(this.held);
  }
}

/** A number, some markup or one line of code can rightly be followed by itself. */
function mayRecurByChance(text: string): boolean {
  if (!/\p{L}{3}/u.test(text)) return true;
  const lines = text.split('\n').map((line) => line.trim());
  const [first = ''] = lines;
  const isCode = /[;(){}=]/.test(first) && lines.length > 1;
  return isCode && lines.every((line) => first.startsWith(line));
}

/** The length of the start that two texts have in common. */
export function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
