import { abbreviate } from '../../util/cut';
import { formatQuestion, type Question } from '../participant';
import type { Item } from '../protocol';

interface Waiting {
  key: string;
  question: Question;
  run(): Promise<void>;
  resolve(done?: Promise<void>): void;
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

  /** Resolves when it has been run, or withdrawn. */
  add(question: Question, run: () => Promise<void>): Promise<void> {
    return new Promise((resolve) => {
      this.waiting.push({ key: `${++this.lastKey}`, question, run, resolve });
      this.onChange();
    });
  }

  runNext(): void {
    const next = this.waiting.shift();
    if (!next) return;
    this.onChange();
    next.resolve(next.run());
  }

  /** This reports no change, so the questions stay in the saved draft. */
  dispose(): void {
    for (const { resolve } of this.waiting.splice(0)) resolve();
  }

  /** Takes out the question with this key, or all. */
  withdraw(key?: string): Question[] {
    const taken = this.waiting.filter((one) => key === undefined || one.key === key);
    if (!taken.length) return [];
    this.waiting = this.waiting.filter((one) => !taken.includes(one));
    for (const { resolve } of taken) resolve();
    this.onChange();
    return taken.map(({ question }) => question);
  }
}
