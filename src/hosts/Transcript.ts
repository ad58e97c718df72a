import type { HistoryEntry } from '../record/history';
import { createExchangeId, EMPTY_EXTRAS, pairEntries, type Exchange } from './exchange';
import type { StoredChat } from './storage/StoredChat';

/** A chat's finished exchanges, kept in step with its store and with the array that handlers get. */
export class Transcript {
  /** Authors may change this array. The next turn then takes the change over. */
  readonly history: HistoryEntry[] = [];
  exchanges: readonly Exchange[] = [];
  /** The exchange that this object is running. It is in the store, but not yet in the transcript. */
  runningId: string | undefined;

  /** `history` as it was last seen. */
  private known: HistoryEntry[] = [];

  constructor(private readonly stored: StoredChat | undefined) {}

  get last(): Exchange | undefined {
    return this.exchanges.at(-1);
  }

  /** Takes over what the store has read or changed. */
  reload(): void {
    this.show(this.stored!.listExchanges().filter(({ id }) => id !== this.runningId));
  }

  /** Resolves with whether another window has changed the chat. */
  async refresh(): Promise<boolean> {
    if (!(await this.stored?.refresh())) return false;
    await this.adoptHistory();
    this.reload();
    return true;
  }

  /** Makes the exchanges match `history`, if an author has given or changed that. */
  async adoptHistory(): Promise<void> {
    const { history, known, exchanges, stored } = this;
    if (history.length === known.length && history.every((one, at) => one === known[at])) return;
    const pairs = pairEntries(history);
    const differs = exchanges.findIndex(
      ({ request, response }, at) =>
        pairs[at]?.request !== request || pairs[at].response !== response,
    );
    const kept = differs < 0 ? exchanges.length : differs;
    const all = exchanges.slice(0, kept);
    for (const pair of pairs.slice(kept)) {
      all.push({ ...EMPTY_EXTRAS, ...pair, id: createExchangeId(all.at(-1)) });
    }
    [this.exchanges, this.known] = [all, [...history]];
    await Promise.all(all.slice(kept).map((exchange) => stored?.add(exchange)));
    await Promise.all(exchanges.slice(kept).map(({ id }) => stored?.remove(id)));
  }

  /** Adds an exchange that has ended, or replaces the one with its id. Resolves once it is saved. */
  async put(exchange: Exchange): Promise<void> {
    const { exchanges, last } = this;
    if (!last || last.id < exchange.id) {
      this.exchanges = [...exchanges, exchange];
      for (const list of [this.history, this.known]) list.push(exchange.request, exchange.response);
    } else {
      const index = exchanges.findLastIndex(({ id }) => id <= exchange.id);
      const old = exchanges[index]?.id === exchange.id ? exchanges[index] : undefined;
      const all = old
        ? exchanges.with(index, exchange)
        : exchanges.toSpliced(index + 1, 0, exchange);
      if (old?.response === exchange.response) this.exchanges = all;
      else this.show(all);
    }
    await this.stored?.save(exchange);
  }

  /** The store loses it only once its replacement is saved. */
  hide(id: string): void {
    this.show(this.exchanges.filter((exchange) => exchange.id !== id));
  }

  private show(exchanges: readonly Exchange[]): void {
    this.exchanges = exchanges;
    this.known = exchanges.flatMap(({ request, response }) => [request, response]);
    this.history.length = 0;
    for (const entry of this.known) this.history.push(entry);
  }
}
