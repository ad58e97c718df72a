import { abbreviate } from '../../util/cut';
import { formatQuestion, type Question } from '../participant';
import type { Item } from '../protocol';

interface Waiting {
  key: string;
  question: Question;
  resolve(isNext: boolean): void;
}

/** The questions that wait for the running turn. Until its turn comes, each can be withdrawn. */
export class Queue {
  private waiting: Waiting[] = [];
  private lastKey = 0;

  constructor(private readonly onChange: () => void) {}

  get questions(): Question[] {
    return this.waiting.map(({ question }) => question);
  }

  describe(): Item[] {
    return this.waiting.map(({ key, question }) => ({
      label: abbreviate(formatQuestion(question), 200),
      action: key,
    }));
  }

  /** Resolves with true when the question's turn has come, and with false if it is withdrawn. */
  wait(question: Question): Promise<boolean> {
    return new Promise((resolve) => {
      this.waiting.push({ key: `${++this.lastKey}`, question, resolve });
      this.onChange();
    });
  }

  releaseNext(): void {
    const next = this.waiting.shift();
    if (!next) return;
    this.onChange();
    next.resolve(true);
  }

  /** Takes out the question with this key, or all. */
  withdraw(key?: string): Question[] {
    const taken = this.waiting.filter((one) => key === undefined || one.key === key);
    if (!taken.length) return [];
    this.waiting = this.waiting.filter((one) => !taken.includes(one));
    for (const { resolve } of taken) resolve(false);
    this.onChange();
    return taken.map(({ question }) => question);
  }

  /** This reports no change, so the questions stay in the saved draft. */
  dispose(): void {
    for (const { resolve } of this.waiting.splice(0)) resolve(false);
  }
}
