import vscode = require('vscode');
import { isContext, type StoreSource } from '../../util/store/Store';
import type { Exchange } from '../exchange';
import { getTitle, readAbout, writeAbout } from './about';
import { isImage, restoreImages, saveImages } from './images';
import {
  formatListEntry,
  formatTurnKey,
  getChatKey,
  getListKey,
  parseListEntry,
  parseTurnKey,
  toName,
  TURNS_IN_FOLDER,
  type Scope,
  type TurnKey,
} from './keys';
import { moveChat, peekChat } from './moveChats';
import { ResilientStore } from './ResilientStore';
import { shrinkResults } from './shrinkResults';
import { readTurn, writeTurn, type TurnDetails } from './storedTurn';

/** Characters of a chat's newest exchanges that stay whole. VS Code rewrites a `Memento` at each change. */
const WHOLE_CHARS = { files: 10_000_000, memento: 1_000_000 };
/** An exchange of this size has nothing to gain from shrinking. */
const SMALL_CHARS = 5000;
/** A running turn is saved more often than this, so after it the turn's window is gone. */
const ALIVE_MS = 8000;
/**
 * Another window may take a running turn for an interrupted one, and change it. The window that runs
 * it counts revisions in larger steps, so that its next save is the newest all the same.
 */
const RUNNING_STEP = 100;

interface Slot extends TurnKey {
  exchange: Exchange;
  details: TurnDetails;
  chars: number;
  /** Its revisions in the store. There are several if a window closed before it had deleted the older. */
  keys: string[];
}

/** One chat in a store. Each exchange is a value of its own, so two windows overwrite nothing. */
export class StoredChat {
  readonly store: ResilientStore;
  readonly key: string;
  /** How many of the oldest exchanges the first release had dropped for room. */
  omitted = 0;
  /** Whether some of what is stored could not be read. */
  wasDamaged = false;

  private readonly name: string;
  private readonly slots = new Map<string, Slot>();
  /** The last revision of each exchange that was replaced or removed. */
  private readonly removed = new Map<string, number>();
  /** They are never changed or deleted, as a newer version or a person may be able to read them. */
  private readonly unreadable = new Set<string>();
  private readonly unreported: string[] = [];
  private lastFolder = { folder: 0, turns: 0 };
  private hasReadAll = false;
  private hasAbout = false;
  /** The exchange that this object saves as it happens. */
  private runningId: string | undefined;
  private usedKeys: string[] = [];

  constructor(
    private readonly source: StoreSource,
    private readonly scope: Scope,
    private readonly id: string,
  ) {
    this.store = ResilientStore.open(source);
    this.name = toName(id);
    this.key = getChatKey(scope, this.name);
  }

  /** Whether it has been stored before, even if it has no exchange now. */
  get exists(): boolean {
    return this.hasAbout || this.slots.size > 0;
  }

  /** Whether a turn was unfinished a moment ago, so that another window may yet add to it. */
  get hasRecentTurn(): boolean {
    return [...this.slots.values()].some(({ details }) => isAlive(details));
  }

  listExchanges(): Exchange[] {
    const exchanges = [...this.slots.values()].map(({ exchange }) => exchange);
    return exchanges.sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  /** Reads what needs no waiting, which is all of a `Memento` and nothing of files. */
  peek(): void {
    if (isContext(this.source)) return;
    try {
      const values = peekChat(this.source, this.scope, this.id);
      this.absorbList([...values.keys()], values);
      this.absorbTurns(values, false);
    } catch {
      // `open` meets the same failure, and reports it.
    }
  }

  async open(): Promise<void> {
    await moveChat(this.source, this.scope, this.id);
    const readList = async (): Promise<void> => {
      const keys = await this.store.list(`${getListKey(this.scope)}${this.name}-`);
      const abouts = keys.filter((key) => key.endsWith('-about'));
      this.absorbList(keys, await this.store.getAll(abouts));
    };
    await Promise.all([readList(), this.refresh(false)]);
  }

  /** Reads what other windows have saved since. Resolves with whether there was anything. */
  async refresh(findsRunning = true): Promise<boolean> {
    const { store } = this;
    const { failures } = store;
    let hasChanged = false;
    // A turn that is running may move on to its next revision between the listing and the reading.
    for (let tries = 0, isMissing = true; isMissing && tries < 3; tries++) {
      const keys = (await this.listTurns()).filter((key) => this.isNew(key));
      const values = await store.getAll(keys);
      hasChanged = this.absorbTurns(values, findsRunning) || hasChanged;
      isMissing = values.size < keys.length && store.failures === failures;
    }
    this.hasReadAll ||= store.failures === failures;
    this.wasDamaged = this.unreadable.size > 0 || !this.hasReadAll;
    await this.reportDamage();
    return this.noticeClosedWindows() || hasChanged;
  }

  /** Saves a new exchange, with its images, and puts the chat at the top of the list. */
  async add(exchange: Exchange, { isRunning = false, replaced = '' } = {}): Promise<void> {
    const old = this.slots.get(replaced);
    const folder = this.lastFolder.folder + (this.lastFolder.turns < TURNS_IN_FOLDER ? 0 : 1);
    const details: TurnDetails = {
      replaces: old && [...(old.details.replaces ?? []), { id: old.id, revision: old.revision }],
    };
    if (old) this.forget(old);
    const keys = old?.keys ?? [];
    this.keep({ folder, id: exchange.id, revision: 0, exchange, details, chars: 0, keys });
    const { request } = exchange;
    const saved = [this.save(exchange, isRunning), this.markUsed(request)];
    if (isContext(this.source) && request.references.some(({ value }) => isImage(value))) {
      details.images = await saveImages(this.store, this.key, request);
      const slot = this.slots.get(exchange.id);
      if (slot) saved.push(this.save(slot.exchange, slot.details.aliveAt !== undefined));
    }
    await Promise.all(saved);
  }

  /** Saves the next revision of an exchange that has been added. */
  async save(exchange: Exchange, isRunning = false): Promise<void> {
    const slot = this.slots.get(exchange.id);
    if (!slot) return;
    const wasRunning = slot.id === this.runningId;
    if (isRunning || wasRunning) this.runningId = isRunning ? slot.id : undefined;
    do slot.revision += wasRunning ? RUNNING_STEP : 1;
    while (this.unreadable.has(formatTurnKey(this.key, slot)));
    slot.details.aliveAt = isRunning ? Date.now() : undefined;
    const json = writeTurn(exchange, slot.details);
    const [key, older] = [formatTurnKey(this.key, slot), slot.keys];
    Object.assign(slot, { exchange, chars: json.length, keys: [key] });
    await this.store.set(key, json, older);
  }

  async remove(id: string): Promise<void> {
    const slot = this.slots.get(id);
    if (!slot) return;
    this.forget(slot);
    await Promise.all(slot.keys.map((key) => this.store.delete(key)));
  }

  /** Cuts the results of the calls that lie far back. Resolves with whether there were any. */
  async makeRoom(exchanges: readonly Exchange[]): Promise<boolean> {
    let room = isContext(this.source) ? WHOLE_CHARS.files : WHOLE_CHARS.memento;
    const saves = [];
    // The last two are left alone, as a pause or an interrupted turn goes on from them.
    for (let index = exchanges.length - 1; index >= 0; index--) {
      const slot = this.slots.get(exchanges[index]!.id);
      if (!slot || slot.details.isShrunk || slot.chars < SMALL_CHARS) continue;
      room -= slot.chars;
      if (room >= 0 || index >= exchanges.length - 2) continue;
      slot.details.isShrunk = true;
      saves.push(this.save(shrinkResults(slot.exchange)));
    }
    await Promise.all(saves);
    return saves.length > 0;
  }

  /** Resolves with true for the one window that may go on from this exchange. */
  claimNext({ id }: Exchange): Promise<boolean> {
    return this.store.claim(`${this.key}next/${id}`);
  }

  private async listTurns(): Promise<string[]> {
    const prefix = `${this.key}turns/`;
    if (!this.hasReadAll) return this.store.list(prefix);
    const { folder, turns } = this.lastFolder;
    // Another window may still be writing in the folder before, if this one is new.
    const folders = turns < 4 && folder ? [folder - 1, folder] : [folder];
    const listed = await Promise.all(folders.map((one) => this.store.list(`${prefix}${one}/`)));
    // Turns that were removed may have left the last folder short, so one more is always looked at.
    for (let next = folder + 1; next === folder + 1 || listed.at(-1)!.length; next++) {
      listed.push(await this.store.list(`${prefix}${next}/`));
    }
    return listed.flat();
  }

  private isNew(key: string): boolean {
    const turn = parseTurnKey(key);
    if (!turn || this.unreadable.has(key)) return false;
    return turn.revision > (this.slots.get(turn.id)?.revision ?? this.removed.get(turn.id) ?? -1);
  }

  private absorbTurns(values: ReadonlyMap<string, string>, findsRunning: boolean): boolean {
    let hasChanged = false;
    for (const [key, json] of values) {
      const turn = parseTurnKey(key);
      if (!turn) continue;
      const read = readTurn(turn.id, json);
      if (!read) {
        if (this.unreadable.size < this.unreadable.add(key).size) this.unreported.push(key);
        continue;
      }
      const keys = this.slots.get(turn.id)?.keys ?? [];
      if (!keys.includes(key)) keys.push(key);
      if (!this.isNew(key)) continue;
      const { details } = read;
      let { exchange } = read;
      if (details.images) {
        const request = restoreImages(this.store, this.key, exchange.request, details.images);
        exchange = { ...exchange, request };
      }
      // A turn that is found unfinished on opening is far more often one that a reload has ended.
      if (findsRunning && isAlive(details)) exchange = { ...exchange, status: 'running' };
      this.keep({ ...turn, exchange, details, chars: json.length, keys });
      for (const replaced of details.replaces ?? []) this.forget(replaced);
      hasChanged = true;
    }
    return hasChanged;
  }

  private absorbList(keys: readonly string[], values: ReadonlyMap<string, string>): void {
    const entries = keys.flatMap((key) => parseListEntry(key) ?? []);
    const own = entries.filter(({ name }) => name === this.name).sort((a, b) => a.time - b.time);
    const about = own.findLast(({ kind }) => kind === 'about');
    this.hasAbout ||= !!about;
    this.omitted = readAbout(about && values.get(about.key)).omitted ?? 0;
    this.usedKeys = own.filter(({ kind }) => kind === 'used').map(({ key }) => key);
  }

  private keep(slot: Slot): void {
    if (slot.folder > this.lastFolder.folder) this.lastFolder = { folder: slot.folder, turns: 0 };
    if (slot.folder === this.lastFolder.folder && !this.slots.has(slot.id)) this.lastFolder.turns++;
    this.slots.set(slot.id, slot);
  }

  /** A later revision, from a window that is still running that turn, brings it back. */
  private forget({ id, revision }: Pick<TurnKey, 'id' | 'revision'>): void {
    this.removed.set(id, revision);
    const isOver = id !== this.runningId && (this.slots.get(id)?.revision ?? Infinity) <= revision;
    if (isOver) this.slots.delete(id);
  }

  private noticeClosedWindows(): boolean {
    let hasChanged = false;
    for (const slot of this.slots.values()) {
      if (slot.exchange.status !== 'running' || isAlive(slot.details)) continue;
      slot.exchange = { ...slot.exchange, status: 'interrupted' };
      hasChanged = true;
    }
    return hasChanged;
  }

  private async markUsed(request: vscode.ChatRequestTurn): Promise<void> {
    const { scope, name, store, usedKeys } = this;
    const time = Date.now();
    const used = formatListEntry(scope, { name, time, kind: 'used' });
    const saves = usedKeys.includes(used) ? [] : [store.set(used, '', usedKeys)];
    if (saves.length) this.usedKeys = [used];
    if (!this.hasAbout) {
      // With the time 0, it gives way to any title that this window could not read.
      const about = formatListEntry(scope, { name, time: 0, kind: 'about' });
      saves.push(store.set(about, writeAbout({ title: getTitle(request), createdAt: time })));
      this.hasAbout = true;
    }
    await Promise.all(saves);
  }

  /** Tells the user once, whichever window finds it. */
  private async reportDamage(): Promise<void> {
    const names = this.unreported.splice(0).map((key) => key.slice(key.lastIndexOf('/') + 1));
    const claims = names.map((name) => this.store.claim(`${this.key}reported/${name}`));
    if (!(await Promise.all(claims)).includes(true)) return;
    void vscode.window.showWarningMessage(
      vscode.l10n.t(
        'Part of a saved chat is damaged, or was saved by a newer version of the extension. The chat goes on without that part, so repeat anything that still matters.',
      ),
    );
  }
}

const isAlive = ({ aliveAt = 0 }: TurnDetails): boolean => Date.now() - aliveAt < ALIVE_MS;
