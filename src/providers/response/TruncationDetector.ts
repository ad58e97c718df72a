/** After this long the server may have been restarted with a smaller window. */
const LARGEST_LIFETIME_MS = 60 * 60_000;
/** No server has a smaller window. A lower count must leave out the cached part of the prompt. */
const MIN_WINDOW = 1000;
/** Tokenizers differ by less than this. */
const CLEAR_SHORTFALL = 2;
/** This is proof enough if the server gave requests of different sizes exactly the same count. */
export const SLIGHT_SHORTFALL = 1.25;

interface Sample {
  /** The request's tokens by our count. */
  sent: number;
  /** By the server's. */
  input: number;
  cached?: number;
}

/**
 * Notices a server that cuts prompts to its window without an error, as Ollama does. It then
 * reports the same count for one request after another, well below what was sent.
 */
export class TruncationDetector {
  private previous?: Sample;
  private largest = { input: 0, at: 0 };

  /** Returns the server's window, if this request and the one before were cut to it. */
  observe(sample: Sample): number | undefined {
    const { previous, largest } = this;
    const { sent, input } = sample;
    this.previous = sample;
    if (input >= largest.input || Date.now() - largest.at > LARGEST_LIFETIME_MS) {
      this.largest = { input, at: Date.now() };
    }
    if (!previous || input < MIN_WINDOW || !isNear(input, previous.input, 0.02)) return undefined;

    // Some servers count only what was not cached, and don't say so. Their count is about what was
    // added since the last request, and for the first one it was higher.
    const added = sent - previous.sent;
    if (isNear(added, input, 0.4) || !isNear(this.largest.input, input, 0.1)) return undefined;

    const isSameCount = input === previous.input && !isNear(sent, previous.sent, 0.02);
    const shortfall = isSameCount ? SLIGHT_SHORTFALL : CLEAR_SHORTFALL;
    const isShort = (one: Sample) => one.sent >= shortfall * (one.input + (one.cached ?? 0));
    return isShort(sample) && isShort(previous) ? Math.min(input, previous.input) : undefined;
  }
}

const isNear = (a: number, b: number, share: number): boolean => Math.abs(a - b) <= share * b;
