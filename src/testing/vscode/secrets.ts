import type * as vscode from 'vscode';
import { EventEmitter } from './events';

/** A `SecretStorage` in memory. */
export function createSecrets(): vscode.SecretStorage {
  const values = new Map<string, string>();
  const changed = new EventEmitter<vscode.SecretStorageChangeEvent>();
  return {
    onDidChange: changed.event,
    get: async (key) => values.get(key),
    async store(key, value) {
      values.set(key, value);
      changed.fire({ key });
    },
    async delete(key) {
      if (values.delete(key)) changed.fire({ key });
    },
  };
}
