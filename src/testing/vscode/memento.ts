import type * as vscode from 'vscode';

/** Values go through JSON, as they do on their way to the next window. */
export function createMemento(initial: Record<string, unknown> = {}): vscode.Memento {
  const values = new Map(Object.entries(JSON.parse(JSON.stringify(initial)) as object));
  return {
    keys: () => [...values.keys()],
    get: <T>(key: string, fallback?: T) => (values.has(key) ? values.get(key) : fallback) as T,
    async update(key, value) {
      if (value === undefined) values.delete(key);
      else values.set(key, JSON.parse(JSON.stringify(value)));
    },
  };
}
