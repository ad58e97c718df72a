// Moves chats to where they now belong: from version 1 of the format, and from a `Memento` to files.
import type * as vscode from 'vscode';
import { isInReleasedList } from '../../record/upgrade';
import { ledger } from '../../tools/ApprovalLedger';
import { hash } from '../../util/hash';
import { toJson } from '../../util/json';
import { MementoStore } from '../../util/store/MementoStore';
import { isContext, type StoreSource } from '../../util/store/Store';
import { formatListEntry, getChatKey, getListKey, getScopeKey, toName, type Scope } from './keys';
import { ResilientStore } from './ResilientStore';
import {
  convertVersion1,
  EARLIER_CHAT,
  getVersion1Key,
  getVersion1Prefix,
  listWaitingCalls,
} from './version1';

const listMementos = (source: StoreSource): vscode.Memento[] =>
  isContext(source) ? [source.workspaceState, source.globalState].filter(Boolean) : [source];

/** All that a `Memento` has of a chat, in either version. Unlike files, it is there at once. */
export function peekChat(memento: vscode.Memento, scope: Scope, id: string): Map<string, string> {
  return new Map([...peekVersion1(memento, scope, id), ...peekVersion2(memento, scope, id)]);
}

function peekVersion1(memento: vscode.Memento, scope: Scope, id: string): Map<string, string> {
  const key = getVersion1Key(scope, id);
  const value = key && memento.get<unknown>(key);
  return value === undefined ? new Map() : convertVersion1(scope, id, value);
}

function peekVersion2(memento: vscode.Memento, scope: Scope, id: string): Map<string, string> {
  const [store, name] = [new MementoStore(memento), toName(id)];
  const prefixes = [getChatKey(scope, name), `${getListKey(scope)}${name}-`];
  return new Map(prefixes.flatMap((prefix) => store.peek(prefix)));
}

/** The original goes only once all of it is safe. It never rejects. */
export async function moveChat(source: StoreSource, scope: Scope, id: string): Promise<void> {
  const store = ResilientStore.open(source);
  for (const memento of listMementos(source)) {
    try {
      const oldKey = getVersion1Key(scope, id);
      const newer = memento === source ? new Map() : peekVersion2(memento, scope, id);
      const values = new Map<string, string>([...peekVersion1(memento, scope, id), ...newer]);
      if (!values.size || !(await copy(store, scope, id, values))) continue;
      // Other workspaces have yet to get their copy.
      if (isContext(source) && memento === source.globalState) continue;
      if (oldKey) await keepWaiting(source, memento.get(oldKey));
      const from = new MementoStore(memento);
      const removals = [...newer.keys()].map((key) => from.delete(key));
      // Nothing waits for this, as a `Memento` may hang. If it fails, the next opening tries again.
      Promise.all([oldKey && memento.update(oldKey, undefined), ...removals]).catch(() => {});
    } catch (error) {
      console.warn('chat-turn-machine: a stored chat could not be moved.', error);
    }
  }
}

async function copy(
  store: ResilientStore,
  scope: Scope,
  id: string,
  values: Map<string, string>,
): Promise<boolean> {
  // Another window may write the old `Memento` back. That must not revive a chat that was deleted.
  const done = `${getScopeKey(scope)}moved/${hash(toJson([...values.keys()].sort())).toString(36)}`;
  if ((await store.get(done)) !== undefined) return true;
  // An agent's conversation expires counting from now.
  if (scope && 'tool' in scope) {
    values.set(formatListEntry(scope, { name: toName(id), time: Date.now(), kind: 'used' }), '');
  }
  let isSaved = true;
  for (const [key, value] of values) isSaved = (await store.set(key, value)) && isSaved;
  return isSaved && store.set(done, '');
}

/** Of a call that the ledger has no entry for, the user would be told that it may have run. */
async function keepWaiting(source: StoreSource, version1: unknown): Promise<void> {
  const store = ResilientStore.open(source);
  for (const call of listWaitingCalls(version1)) {
    if (isInReleasedList(call.runKey, source)) continue;
    // The same chat may be moved again, after the call has run.
    const { failures } = store;
    const isFirst = await store.claim(`chats/waiting/${hash(call.runKey).toString(36)}`);
    if (isFirst && store.failures === failures) await ledger.open(call, store.inner);
  }
}

/** Moves every chat that version 1 stored for a view or a tool. */
export async function moveScope(source: StoreSource, scope: NonNullable<Scope>): Promise<void> {
  if ('view' in scope) return moveChat(source, scope, EARLIER_CHAT);
  const prefix = getVersion1Prefix(scope);
  const keys = listMementos(source).flatMap((memento) => memento.keys());
  const ids = keys.filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
  for (const id of ids) if (/^\w+$/.test(id)) await moveChat(source, scope, id);
}
