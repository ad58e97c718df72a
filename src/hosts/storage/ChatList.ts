import vscode = require('vscode');
import { parseObject } from '../../util/json';
import type { StoreSource } from '../../util/store/Store';
import type { Exchange } from '../exchange';
import { readAbout, writeAbout, type About } from './about';
import {
  createChatId,
  formatListEntry,
  getChatKey,
  getListKey,
  getScopeKey,
  parseListEntry,
  toName,
  type ListEntry,
  type Scope,
} from './keys';
import { moveScope } from './moveChats';
import { ResilientStore } from './ResilientStore';
import { StoredChat } from './StoredChat';

const DAY_MS = 24 * 60 * 60 * 1000;
/** How long a chat that was deleted can be restored. */
const RESTORABLE_MS = DAY_MS;
/** A conversation that an agent began is deleted when it has not been used for this long. */
const UNUSED_MS = 30 * DAY_MS;
/** The index is written again once this many chats are missing from it. */
const MAX_UNINDEXED = 20;

export interface ChatSummary {
  id: string;
  /** The first question, unless it has been renamed. */
  title: string;
  /** Milliseconds since 1970. */
  createdAt: number;
  /** When the last question was asked. */
  usedAt: number;
}

interface Listed extends ChatSummary {
  about: Partial<About>;
  /** Oldest first. */
  entries: ListEntry[];
}

/** The chats of a view or of a participant tool. No method rejects or hangs when the store does. */
export class ChatList {
  private readonly store: ResilientStore;
  private readonly key: string;
  private moved: Promise<void> | undefined;

  constructor(
    private readonly source: StoreSource,
    private readonly scope: NonNullable<Scope>,
  ) {
    this.store = ResilientStore.open(source);
    this.key = getScopeKey(scope);
  }

  /** The last used comes first. It reads no turns. It also removes what has expired. */
  async list(): Promise<ChatSummary[]> {
    const summaries: ChatSummary[] = [];
    for (const chat of await this.readList()) {
      const { id, title, createdAt, usedAt, about } = chat;
      const isDeleted = (about.deletedAt ?? -1) >= usedAt;
      const expiresAt = isDeleted
        ? about.deletedAt! + RESTORABLE_MS
        : usedAt + ('tool' in this.scope ? UNUSED_MS : Infinity);
      if (expiresAt < Date.now()) await this.erase(chat);
      else if (!isDeleted) summaries.push({ id, title, createdAt, usedAt });
    }
    return summaries.sort((a, b) => b.usedAt - a.usedAt);
  }

  async read(id: string): Promise<Exchange[]> {
    const chat = new StoredChat(this.source, this.scope, id);
    await chat.open();
    return chat.listExchanges();
  }

  rename(id: string, title: string): Promise<void> {
    return this.change(id, () => ({ title }));
  }

  /** Hides a chat, which can be restored for a day. A question in it, from any window, does that too. */
  delete(id: string): Promise<void> {
    return this.change(id, ({ usedAt }) => ({ deletedAt: Math.max(usedAt, Date.now()) }));
  }

  restore(id: string): Promise<void> {
    return this.change(id, () => ({ deletedAt: undefined }));
  }

  /** Resolves with the id of a new chat that starts with these exchanges. */
  async fork(exchanges: readonly Exchange[]): Promise<string> {
    const id = createChatId();
    const chat = new StoredChat(this.source, this.scope, id);
    for (const exchange of exchanges) await chat.add(exchange);
    return id;
  }

  /** A value that belongs to the scope and to none of its chats, such as a draft. */
  getValue(name: string): Promise<string | undefined> {
    return this.store.get(`${this.key}values/${toName(name)}`);
  }

  async setValue(name: string, value: string | undefined): Promise<void> {
    const key = `${this.key}values/${toName(name)}`;
    await (value === undefined ? this.store.delete(key) : this.store.set(key, value));
  }

  private async readList(prefix = ''): Promise<Listed[]> {
    await (this.moved ??= moveScope(this.source, this.scope).catch(() => {}));
    const keys = await this.store.list(getListKey(this.scope) + prefix);
    const byName = new Map<string, ListEntry[]>();
    for (const entry of keys.sort().flatMap((key) => parseListEntry(key) ?? [])) {
      byName.set(entry.name, [...(byName.get(entry.name) ?? []), entry]);
    }
    const findLast = (entries: ListEntry[], kind: string) =>
      entries.findLast((entry) => entry.kind === kind);
    const aboutKeys = [...byName.values()].flatMap((one) => findLast(one, 'about')?.key ?? []);
    const abouts = await (prefix ? this.store.getAll(aboutKeys) : this.readIndexed(aboutKeys));
    return [...byName].map(([id, entries]) => {
      const about = readAbout(abouts.get(findLast(entries, 'about')?.key ?? ''));
      const usedAt = findLast(entries, 'used')?.time ?? about.createdAt ?? Date.now();
      const title = about.title || vscode.l10n.t('Untitled chat');
      return { id, title, createdAt: about.createdAt ?? usedAt, usedAt, about, entries };
    });
  }

  /** The value of an entry never changes, so one index can stand for a thousand reads. */
  private async readIndexed(keys: readonly string[]): Promise<Map<string, string>> {
    const index = parseObject((await this.store.get(`${this.key}index`)) ?? '');
    const missing = keys.filter((key) => typeof index[key] !== 'string');
    const values = await this.store.getAll(missing);
    const read = values.size;
    for (const key of keys) if (typeof index[key] === 'string') values.set(key, index[key]);
    // The title of a chat that is gone must go too.
    const hasStale = Object.keys(index).length > keys.length - missing.length;
    if (read >= MAX_UNINDEXED || hasStale) {
      await this.store.set(`${this.key}index`, JSON.stringify(Object.fromEntries(values)));
    }
    return values;
  }

  private async change(id: string, update: (chat: Listed) => Partial<About>): Promise<void> {
    const name = toName(id);
    const chat = (await this.readList(`${name}-`)).find((listed) => listed.id === name);
    if (!chat) return;
    const { title, createdAt, about, entries } = chat;
    const older = entries.filter(({ kind }) => kind === 'about');
    const time = Math.max(Date.now(), (older.at(-1)?.time ?? 0) + 1);
    await this.store.set(
      formatListEntry(this.scope, { name, time, kind: 'about' }),
      writeAbout({ ...about, title, createdAt, ...update(chat) }),
      older.map(({ key }) => key),
    );
  }

  /** The entry that says why goes last, so that an erasure which is interrupted is made again. */
  private async erase({ id, entries }: Listed): Promise<void> {
    if (!(await this.store.delete(getChatKey(this.scope, id)))) return;
    // The index has its title.
    await this.store.delete(`${this.key}index`);
    for (const { key } of entries) await this.store.delete(key);
  }
}
