import type { Problem } from '../tool';

/** More than are ever shown, and few enough to copy upward at each level. */
const MAX_KEPT = 12;

/** What a check found. Besides yes and no it can be in doubt, and a doubt never refuses. */
export class Verdict {
  readonly problems: Problem[] = [];
  private unsure = false;
  /** The value is not even of the schema's type. */
  private mismatched = false;

  get holds(): boolean | undefined {
    if (this.problems.length) return false;
    return this.unsure ? undefined : true;
  }

  refuse(message: string | undefined, path: readonly string[] = []): this {
    if (message && this.problems.length < MAX_KEPT) this.problems.push({ path, message });
    return this;
  }

  mismatch(message: string): this {
    this.mismatched = true;
    return this.refuse(message);
  }

  doubt(): this {
    this.unsure = true;
    return this;
  }

  expect(holds: boolean | undefined, message: string): void {
    if (holds === undefined) this.doubt();
    else if (!holds) this.refuse(message);
  }

  /** Takes in the verdict on the same value, or on its field or item `key`. */
  include(other: Verdict, key?: string | number): void {
    if (other.unsure) this.doubt();
    if (key === undefined && other.mismatched) this.mismatched = true;
    for (const { path, message } of other.problems) {
      if (this.problems.length >= MAX_KEPT) break;
      this.refuse(message, key === undefined ? path : [String(key), ...path]);
    }
  }

  /** Takes in the verdicts on alternatives, of which at least one, or `only` one, must hold. */
  choose(alternatives: readonly Verdict[], only: boolean): void {
    const sure = alternatives.filter(({ holds }) => holds).length;
    const possible = alternatives.filter(({ holds }) => holds !== false).length;
    if (only && sure > 1) this.refuse('Must match only one of the alternatives under "oneOf".');
    else if (possible && (!sure || (only && possible > 1))) this.doubt();
    if (possible) return;

    // The alternatives of the value's own type are the ones that the model meant.
    const near = alternatives.filter(({ mismatched }) => !mismatched);
    if (near.length === 1) return this.include(near[0]!);
    const reasons = (near.length ? near : alternatives).slice(0, 6).map(({ problems }, index) => {
      const { path, message } = problems[0]!;
      return `(${index + 1}) ${path.length ? `${path.join('.')}: ` : ''}${message.slice(0, 150)}`;
    });
    this.refuse(`Matches none of the alternatives: ${reasons.join(' ')}`);
  }
}
