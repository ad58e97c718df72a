import type * as vscode from 'vscode';
import { getOrCreate } from '../collections';
import { isObject } from '../json';
import type { Rule } from '../rules';
import { FileStore } from './FileStore';
import { MementoStore } from './MementoStore';

/**
 * Texts by key, kept across reloads. A key is a path such as `chats/x7/turns/3`. Each of its names
 * may become a file's name, so hash any that could be long. Every method may reject, or hang.
 */
export interface Store {
  get(key: string): Promise<string | undefined>;
  /** After a crash, the key has its old value or its new one, and never a part of either. */
  set(key: string, value: string): Promise<void>;
  /** A key that ends in a slash deletes all values and claims below it. */
  delete(key: string): Promise<void>;
  /** The keys that have a value and start with the prefix, in no order. */
  list(prefix: string): Promise<string[]>;
  /**
   * Resolves with true for at most one caller, ever. With files that holds across windows and
   * processes. Claims are apart from values: `get` and `list` don't see them.
   */
  claim(key: string): Promise<boolean>;
}

/** What an author gives as `store`: the extension's context for files, or a `Memento`. */
export type StoreSource = vscode.ExtensionContext | vscode.Memento;

export const isContext = (source: StoreSource): source is vscode.ExtensionContext =>
  'globalStorageUri' in source;

export const STORE_SOURCE: Rule = [
  (value) => isObject(value) && (!!value.globalStorageUri || typeof value.update === 'function'),
  'the ExtensionContext that activate gets, or a Memento',
];

const opened = new WeakMap<StoreSource, Store>();

/** The same source always gives the same store. With none, it is a new one in memory. */
export function openStore(source?: StoreSource): Store {
  if (!source) return new MementoStore(createMemoryMemento());
  return getOrCreate(opened, source, () =>
    isContext(source) ? new FileStore(source.globalStorageUri) : new MementoStore(source),
  );
}

export function createMemoryMemento(): vscode.Memento {
  const values = new Map<string, unknown>();
  return {
    keys: () => [...values.keys()],
    get: (key: string) => values.get(key),
    update: async (key, value) =>
      void (value === undefined ? values.delete(key) : values.set(key, value)),
  };
}
