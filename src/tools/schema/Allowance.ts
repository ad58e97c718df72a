export type Spend = (steps: number) => void;

/** Steps for work whose cost cannot be known beforehand. Counted, so verdicts never depend on load. */
export class Allowance {
  constructor(private left: number) {}

  /**
   * The work's result, or `undefined` if it throws or runs out of steps. It gets half of those that
   * are left, so that one hopeless check doesn't starve the others.
   */
  attempt<T>(work: (spend: Spend) => T): T | undefined {
    if (this.left < 2) return undefined;
    const floor = this.left / 2;
    try {
      return work((steps) => {
        this.left = Math.max(floor, this.left - steps);
        if (this.left === floor) throw new RangeError('Out of steps.');
      });
    } catch {
      // To throw is itself far dearer than a step.
      this.left -= 200;
      return undefined;
    }
  }
}
