import type { CountTokens } from '../text/fit';
import { tokensOf, type Cost } from './Section';

/** A running total that asks the model only when its upper bound doesn't fit, largest text first. */
export class Tally {
  tokens = 0;
  private readonly loose: Cost[] = [];

  constructor(
    private readonly count: CountTokens,
    costs: readonly Cost[] = [],
  ) {
    this.add(costs);
  }

  private add(costs: readonly Cost[]): void {
    for (const cost of costs) {
      this.tokens += cost.tokens;
      if (cost.largestUncounted) this.loose.push(cost);
    }
  }

  /** Adds costs if the bounds alone show that they fit. Most do, and this needs no `await`. */
  addWithin(costs: readonly Cost[], limit: number): boolean {
    const fits = this.tokens + tokensOf(costs) <= limit;
    if (fits) this.add(costs);
    return fits;
  }

  /** Adds costs if they fit, with as much counting as it takes to tell. */
  async countAndAdd(costs: readonly Cost[], limit: number): Promise<boolean> {
    this.add(costs);
    if (await this.fits(limit)) return true;
    this.tokens -= tokensOf(costs);
    return false;
  }

  /** When this is false, `tokens` is exact. */
  async fits(limit: number): Promise<boolean> {
    while (this.tokens > limit && this.loose.length) {
      const cost = this.loose.reduce((a, b) => (b.largestUncounted > a.largestUncounted ? b : a));
      const before = cost.tokens;
      await cost.countLargest(this.count);
      this.tokens += cost.tokens - before;
      if (!cost.largestUncounted) this.loose.splice(this.loose.indexOf(cost), 1);
    }
    return this.tokens <= limit;
  }
}
