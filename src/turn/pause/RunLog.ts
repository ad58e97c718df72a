import type * as vscode from 'vscode';

/** On a state, the `Memento` in which the log outlasts a reload. */
export const RUN_STORE = Symbol('store of the calls that ran');

type States = readonly object[] | undefined;

const KEY = 'chat-turn-machine.allowedCallsThatRan';
/** Retry is for a chat's latest response, so the oldest entries are of no use. */
const MAX_ENTRIES = 2000;

const findStore = (states: States = []): vscode.Memento | undefined =>
  states.map((state) => (state as { [RUN_STORE]?: vscode.Memento })[RUN_STORE]).find(Boolean);

function readStore(store: vscode.Memento | undefined): unknown[] {
  const stored = store?.get(KEY);
  return Array.isArray(stored) ? stored : [];
}

/**
 * The allowed calls that have run after a pause, by their `runKey`. VS Code's Retry sends the same
 * request with the same history, so nothing in the chat tells it from the first Allow. The request's
 * `attempt` would, but VS Code deletes that field unless a proposed API is on.
 */
export class RunLog {
  private keys: string[] = [];

  has(key: string, states: States): boolean {
    return this.keys.includes(key) || readStore(findStore(states)).includes(key);
  }

  /** The key counts at once. The promise says when it is stored. */
  async add(key: string, states: States): Promise<void> {
    this.keys = [...this.keys, key].slice(-MAX_ENTRIES);
    const store = findStore(states);
    await store?.update(KEY, [...readStore(store), key].slice(-MAX_ENTRIES));
  }
}
