// Where a scope's chats lie in a store. docs/reference/stored-formats.md describes it.
import { hash } from '../../util/hash';
import { createRandomId, formatTime } from '../exchange';

/** Whose chats these are. `createConversation` has no scope. */
export type Scope = { view: string } | { tool: string } | undefined;

export const createChatId = (): string => formatTime(Date.now()) + createRandomId();

/** A name that every file system takes. An id that is one stays as it is. */
export const toName = (id: string): string =>
  /^[a-z\d]{5,40}$/.test(id) ? id : `h-${hash(id).toString(36)}`;

export function getScopeKey(scope: Scope): string {
  if (!scope) return 'chats/conversations/';
  return 'view' in scope
    ? `chats/view-${toName(scope.view)}/`
    : `chats/tool-${toName(scope.tool)}/`;
}

/** Everything of one chat lies below this, but for its entries in the list. */
export const getChatKey = (scope: Scope, name: string): string =>
  `${getScopeKey(scope)}chat-${name}/`;

/** An entry of the list says when a chat was used, or has its title. The newest of each kind counts. */
export interface ListEntry {
  key: string;
  name: string;
  time: number;
  kind: 'used' | 'about';
}

export const getListKey = (scope: Scope): string => `${getScopeKey(scope)}list/`;

export const formatListEntry = (
  scope: Scope,
  { name, time, kind }: Omit<ListEntry, 'key'>,
): string => `${getListKey(scope)}${name}-${formatTime(time)}-${kind}`;

export function parseListEntry(key: string): ListEntry | undefined {
  const [, name, time, kind] = /\/([^/]+)-(\w+)-(used|about)$/.exec(key) ?? [];
  return name ? { key, name, time: parseInt(time!, 36), kind: kind as 'used' } : undefined;
}

/**
 * One version of an exchange. A change is saved under the next revision, and only then is the last
 * one deleted. So a listing tells what has changed, and a write that fails harms nothing.
 */
export interface TurnKey {
  /** A few exchanges share a folder, so that looking for new ones costs the same in any chat. */
  folder: number;
  id: string;
  revision: number;
}

export const TURNS_IN_FOLDER = 16;

export const formatTurnKey = (chatKey: string, { folder, id, revision }: TurnKey): string =>
  `${chatKey}turns/${folder}/${id}-${revision}`;

export function parseTurnKey(key: string): TurnKey | undefined {
  const [, folder, id, revision] = /\/turns\/(\d+)\/(\w+)-(\d+)$/.exec(key) ?? [];
  return id ? { folder: Number(folder), id, revision: Number(revision) } : undefined;
}
