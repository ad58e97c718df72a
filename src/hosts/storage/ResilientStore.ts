import vscode = require('vscode');
import { TimeoutError, withTimeout } from '../../util/cancellation';
import { getErrorMessage } from '../../util/errors';
import { openStore, type Store, type StoreSource } from '../../util/store/Store';

/** A busy window or a slow link takes seconds. To give up then would hide a chat's earlier turns. */
const TIMEOUT_MS = 30_000;
/** Once the store has hung, and until it answers again, a chat hardly waits for it. */
const HUNG_TIMEOUT_MS = 100;
/** So that a read's time limit is not spent waiting behind a thousand others. */
const READS_AT_ONCE = 100;

interface Write {
  value: string;
  /** The keys to delete once this is safe. */
  replaces: string[];
  hasFailed?: boolean;
}

const opened = new WeakMap<Store, ResilientStore>();

/**
 * A store that neither rejects nor hangs. What cannot be written stays in memory, where reads find
 * it, until a later write succeeds. The user is told of the first failure.
 */
export class ResilientStore {
  /** Grows with each failure, so that a reader can tell whether it has seen everything. */
  failures = 0;
  private readonly unsaved = new Map<string, Write>();
  private isHung = false;

  private constructor(readonly inner: Store) {}

  static open(source: StoreSource): ResilientStore {
    const inner = openStore(source);
    const store = opened.get(inner) ?? new ResilientStore(inner);
    opened.set(inner, store);
    return store;
  }

  async get(key: string): Promise<string | undefined> {
    return this.unsaved.get(key)?.value ?? this.attempt(() => this.inner.get(key), undefined);
  }

  /** The values of those keys that have one. */
  async getAll(keys: readonly string[]): Promise<Map<string, string>> {
    const values = new Map<string, string>();
    for (let start = 0; start < keys.length; start += READS_AT_ONCE) {
      const read = async (key: string): Promise<void> => {
        const value = await this.get(key);
        if (value !== undefined) values.set(key, value);
      };
      await Promise.all(keys.slice(start, start + READS_AT_ONCE).map(read));
    }
    return values;
  }

  async list(prefix: string): Promise<string[]> {
    const unsaved = [...this.unsaved.keys()].filter((key) => key.startsWith(prefix));
    const saved = await this.attempt(() => this.inner.list(prefix), []);
    return unsaved.length ? [...new Set([...saved, ...unsaved])] : saved;
  }

  /** Resolves with whether the value is in the store. Only then are the replaced keys deleted. */
  async set(key: string, value: string, replaces: readonly string[] = []): Promise<boolean> {
    const inherited = replaces.flatMap((old) => this.unsaved.get(old)?.replaces ?? []);
    const write = { value, replaces: [...replaces, ...inherited].filter((old) => old !== key) };
    for (const old of replaces) this.unsaved.delete(old);
    this.unsaved.set(key, write);
    const isSaved = await this.write(key, write);
    if (isSaved) {
      for (const [other, failed] of this.unsaved) {
        if (failed.hasFailed) void this.write(other, failed);
      }
    }
    return isSaved;
  }

  /** Resolves with whether it is gone from the store. */
  delete(key: string): Promise<boolean> {
    for (const other of this.unsaved.keys()) {
      if (key.endsWith('/') ? other.startsWith(key) : other === key) this.unsaved.delete(other);
    }
    return this.attempt(() => this.inner.delete(key).then(() => true), false);
  }

  /** If the store fails, the caller has the claim. So never let a call's safety rest on this. */
  claim(key: string): Promise<boolean> {
    return this.attempt(() => this.inner.claim(key), true);
  }

  private async write(key: string, write: Write): Promise<boolean> {
    write.hasFailed = false;
    const save = async (): Promise<boolean> => {
      await this.inner.set(key, write.value);
      if (this.unsaved.get(key) === write) this.unsaved.delete(key);
      for (const old of write.replaces) void this.delete(old);
      return true;
    };
    const isSaved = await this.attempt(save, false);
    write.hasFailed = !isSaved;
    return isSaved;
  }

  private async attempt<T>(work: () => Promise<T>, fallback: T): Promise<T> {
    const ms = this.isHung ? HUNG_TIMEOUT_MS : TIMEOUT_MS;
    try {
      return await withTimeout(() => work().finally(() => (this.isHung = false)), { ms });
    } catch (error) {
      this.isHung = error instanceof TimeoutError;
      if (!this.failures++) {
        void vscode.window.showWarningMessage(
          vscode.l10n.t(
            'Chats could not be read or saved, so a reload may lose their latest turns: {0}',
            getErrorMessage(error),
          ),
        );
      }
      return fallback;
    }
  }
}
