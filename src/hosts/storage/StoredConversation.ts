import * as v from 'valibot';
import type * as vscode from 'vscode';
import { isRequestTurn, isResponseTurn, type HistoryEntry } from '../../record/history';
import { isObject, toJson } from '../../util/json';
import { readTurn, writeTurn } from './storedTurn';

/** VS Code writes a whole `Memento` at every change, and reads it before an extension starts. */
const STORAGE_LIMITS = {
  conversations: 50,
  totalChars: 5_000_000,
  conversationChars: 2_000_000,
  requestChars: 400_000,
  responseChars: 1_600_000,
};

const Stored = v.object({
  version: v.literal(1),
  /** Milliseconds since 1970, and later than that of any other conversation in the scope. */
  savedAt: v.number(),
  /** How many of the oldest questions, with their answers, were dropped for room. */
  omitted: v.number(),
  /** Each is JSON in a string, so that damage stays within it, and VS Code interprets no `$mid`. */
  turns: v.array(v.unknown()),
});

/** One conversation in a `Memento`. Those of one scope share the limits: the oldest make room. */
export class StoredConversation {
  readonly key: string;
  private readonly prefix: string;
  /** As it was last read or written. */
  private savedAt = 0;
  private omittedBefore = 0;
  /** What could not be read. It is copied to a key of its own before it is overwritten. */
  private damaged: unknown;

  constructor(
    readonly store: vscode.Memento,
    scope: string,
    id: string,
  ) {
    this.prefix = `chat-turn-machine/${encodeURIComponent(scope)}/`;
    this.key = this.prefix + encodeURIComponent(id);
  }

  get exists(): boolean {
    return this.store.get(this.key) !== undefined;
  }

  /** Whether another object, or another window, has saved it since. */
  get hasChanged(): boolean {
    return getSavedAt(this.store.get(this.key)) > this.savedAt;
  }

  load(): { history: HistoryEntry[]; omitted: number; isDamaged: boolean } {
    const value = this.store.get<unknown>(this.key);
    const stored = v.is(Stored, value) ? value : undefined;
    const entries = stored?.turns.map(readTurn) ?? [];
    const isDamaged = value !== undefined && (!stored || entries.includes(undefined));
    // A question goes with its answer.
    const history = entries.filter(
      (entry, index): entry is HistoryEntry =>
        !!entry && (!isDamaged || !!entries[index + (isResponseTurn(entry) ? -1 : 1)]),
    );
    this.savedAt = getSavedAt(value);
    this.omittedBefore = stored?.omitted ?? 0;
    this.damaged = isDamaged ? value : undefined;
    return { history, omitted: this.omittedBefore, isDamaged };
  }

  async save(history: readonly HistoryEntry[]): Promise<void> {
    const { requestChars, responseChars, conversationChars } = STORAGE_LIMITS;
    const all = history.map((entry) =>
      writeTurn(entry, isRequestTurn(entry) ? requestChars : responseChars),
    );
    let start = all.length;
    for (let index = all.length - 1, chars = 0; index >= 0; index--) {
      chars += all[index]!.length;
      if (chars > conversationChars) break;
      if (index === 0 || isRequestTurn(history[index]!)) start = index;
    }
    const omitted = this.omittedBefore + history.slice(0, start).filter(isRequestTurn).length;
    await this.write({ omitted, turns: all.slice(start) });
  }

  async clear(): Promise<void> {
    this.omittedBefore = 0;
    await this.write(undefined);
  }

  /** All updates start at once, so that VS Code writes them together. */
  private async write(content: { omitted: number; turns: string[] } | undefined): Promise<void> {
    const savedAt = Math.max(Date.now(), this.savedAt + 1, (this.list()[0]?.savedAt ?? 0) + 1);
    const updates = [this.store.update(this.key, content && { version: 1, savedAt, ...content })];
    if (this.damaged !== undefined) {
      updates.push(this.store.update(`${this.key}/damaged`, { savedAt, value: this.damaged }));
    }
    this.savedAt = savedAt;
    this.damaged = undefined;

    let chars = 0;
    for (const [index, { key, value }] of this.list().entries()) {
      chars += measure(value);
      const fits = index < STORAGE_LIMITS.conversations && chars <= STORAGE_LIMITS.totalChars;
      if (!fits && key !== this.key) updates.push(this.store.update(key, undefined));
    }
    await Promise.all(updates);
  }

  /** The scope's conversations, newest first. */
  private list(): { key: string; value: unknown; savedAt: number }[] {
    return this.store
      .keys()
      .filter((key) => key.startsWith(this.prefix))
      .map((key) => ({ key, value: this.store.get<unknown>(key) }))
      .map((entry) => ({ ...entry, savedAt: getSavedAt(entry.value) }))
      .sort((a, b) => b.savedAt - a.savedAt);
  }
}

const getSavedAt = (value: unknown): number =>
  isObject(value) && Number.isSafeInteger(value.savedAt) ? (value.savedAt as number) : 0;

const measure = (value: unknown): number =>
  v.is(Stored, value)
    ? value.turns.reduce<number>((sum, turn) => sum + String(turn).length, 0)
    : toJson(value).length;

/** A store that lasts as long as the window. */
export function createMemoryStore(): vscode.Memento {
  const values = new Map<string, unknown>();
  return {
    keys: () => [...values.keys()],
    get: (key: string) => values.get(key),
    async update(key, value) {
      if (value === undefined) values.delete(key);
      else values.set(key, value);
    },
  };
}
