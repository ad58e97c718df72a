/** Limits on one turn, with all the turns inside it. */
export interface Budget {
  /** Tool calls. Those beyond it are skipped, and one last request asks for an answer. */
  calls?: number;
  /** Input and output tokens. Once they are used up, one last request asks for an answer. */
  tokens?: number;
  /** Milliseconds, after which whatever runs is stopped. A pause doesn't count. */
  ms?: number;
}

/** What a turn has used of its budget. An inner turn's meter charges the outer one's too. */
export class BudgetMeter {
  readonly used: { calls: number; tokens: number };

  /** @param used What the turn had used when it paused. */
  constructor(
    private readonly budget: Budget = {},
    private readonly outer?: BudgetMeter,
    { calls, tokens } = { calls: 0, tokens: 0 },
  ) {
    this.used = { calls, tokens };
  }

  isOutOf(what: 'calls' | 'tokens'): boolean {
    return this.used[what] >= (this.budget[what] ?? Infinity) || !!this.outer?.isOutOf(what);
  }

  get spent(): 'calls' | 'tokens' | undefined {
    return (['calls', 'tokens'] as const).find((what) => this.isOutOf(what));
  }

  charge(what: 'calls' | 'tokens', amount: number): void {
    this.used[what] += amount;
    this.outer?.charge(what, amount);
  }
}
