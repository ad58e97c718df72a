import { utf8Length } from './bytes';

export type CountTokens = (text: string) => number | PromiseLike<number>;

/** Content made of units (characters, lines, entries) that are taken in a fixed order. */
interface Growing {
  /** How many units to count at once, at first. */
  firstBlock: number;
  /** `wanted`, or the number of units that there are if that is less. */
  available(wanted: number): number | Promise<number>;
  /** The text that these units add. */
  between(from: number, to: number): string;
}

/** A text with more characters than this per token of its budget is assumed not to fit, uncounted. */
export const MAX_CHARS_PER_TOKEN = 16;

const BLOCK_GROWTH = 0.08;

/**
 * The number of units that fit a budget. This is the one way that text is fitted to tokens.
 *
 * It counts blocks that grow with what is taken, then halves the block that overflows, so it
 * tokenizes the text little more than once, in a few dozen calls. The blocks don't depend on the
 * budget: a larger one never takes less, and a cache of counts serves later fits of the same text.
 */
export async function growToFit(
  content: Growing,
  budget: number,
  count: CountTokens,
): Promise<number> {
  const blockEnd = (from: number): number | Promise<number> =>
    content.available(from + Math.max(content.firstBlock, Math.floor(from * BLOCK_GROWTH)));

  // A token is at least a byte, so content with no more bytes than the budget needs no counting.
  for (let from = 0, bytes = 0; bytes <= budget;) {
    const to = await blockEnd(from);
    if (to === from) return from;
    bytes += utf8Length(content.between(from, to));
    from = to;
  }

  let left = budget;
  const take = async (from: number, to: number): Promise<boolean> => {
    const text = content.between(from, to);
    if (text.length > left * MAX_CHARS_PER_TOKEN) return false;
    // Tokens can merge differently where blocks meet in the final text, hence the margin.
    const cost = Math.floor((await count(text)) * 1.01) + 1;
    if (cost > left) return false;
    left -= cost;
    return true;
  };

  let from = 0;
  let to = await blockEnd(0);
  while (to > from && (await take(from, to))) [from, to] = [to, await blockEnd(to)];
  while (to - from > 1) {
    const middle = Math.floor((from + to) / 2);
    if (await take(from, middle)) from = middle;
    else to = middle;
  }
  return from;
}

/** Divides a budget so that small needs are met in full, and large ones share the rest equally. */
export function shareFairly(needs: readonly number[], budget: number): number[] {
  let left = Math.max(0, budget);
  const shares = needs.map(() => 0);
  const smallestFirst = [...needs.keys()].sort((a, b) => needs[a]! - needs[b]!);
  smallestFirst.forEach((index, served) => {
    shares[index] = Math.min(needs[index]!, Math.floor(left / (needs.length - served)));
    left -= shares[index];
  });
  return shares;
}
