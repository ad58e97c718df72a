import type { Exchange } from '../../hosts/exchange';
import type { ChatList } from '../../hosts/storage/ChatList';
import { isLinkIn } from '../../turn/pause/answer';
import { chatApi } from '../../util/chatApi';
import { abbreviate, charBoundary } from '../../util/cut';
import type { ChatSummary } from '../protocol';

type Found = Omit<ChatSummary, 'isCurrent'>;

/** While the chats are being read, what has been found is shown this often. */
const REPORT_MS = 200;
const MAX_CACHED_CHARS = 20_000_000;

/** A button on a card sends a prompt that the user never sees, and Retry repeats it. */
const isAsked = ({ request, goesOn }: Exchange, before: Exchange | undefined): boolean =>
  !goesOn && !(before && isLinkIn([before.response], request.prompt));

const listTexts = ({ response, calls }: Exchange): string[] => [
  ...response.response.flatMap((part) =>
    part instanceof chatApi.ChatResponseMarkdownPart ? part.value.value : [],
  ),
  ...calls.flatMap(({ name, title = '', input, result = '' }) => [
    `${title} ${name} ${input.replace(/\\[nrt]/g, ' ')}`,
    result,
  ]),
];

const toPattern = (word: string): RegExp =>
  new RegExp(word.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), 'iu');

/** The text around the first word, if all words are somewhere in these texts. */
function findMatch(texts: readonly string[], words: readonly RegExp[]): string | undefined {
  if (!words.every((word) => texts.some((text) => word.test(text)))) return undefined;
  const text = texts.find((one) => words[0]!.test(one))!;
  const start = charBoundary(text, Math.max(0, text.search(words[0]!) - 20));
  return (start ? '…' : '') + abbreviate(text.slice(start), 100);
}

/** Finds past chats by their titles, or by what was asked, answered or run in them. */
export class ChatSearch {
  /** Each key that the user types is a new search, so a chat is read once until the box is empty. */
  private readonly cache = new Map<string, string[]>();
  private cachedChars = 0;
  private latest: object | undefined;

  constructor(private readonly chats: ChatList) {}

  /** Reports the chats that have every word, newest first, as they are found. It ends the last search. */
  async search(query: string, report: (found: Found[]) => void): Promise<void> {
    const words = query.split(/\s+/).filter(Boolean).map(toPattern);
    if (!words.length) this.stop();
    const search = (this.latest = {});
    const listed = await this.chats.list();
    const all = listed.map(({ id, title, usedAt }): Found => ({ id, title, time: usedAt }));
    const found = new Set(all.filter(({ title }) => words.every((word) => word.test(title))));
    let reportedAt = Date.now();
    const reportFound = (): void => {
      reportedAt = Date.now();
      if (this.latest === search) report(all.filter((chat) => found.has(chat)));
    };

    for (const chat of all.filter((one) => !found.has(one))) {
      if (this.latest !== search) return;
      chat.match = findMatch([...(await this.read(chat)), chat.title], words);
      if (chat.match !== undefined) found.add(chat);
      if (found.size && Date.now() - reportedAt > REPORT_MS) reportFound();
    }
    reportFound();
  }

  stop(): void {
    this.latest = undefined;
    this.cache.clear();
    this.cachedChars = 0;
  }

  private async read({ id, time }: Found): Promise<string[]> {
    const key = `${id} ${time}`;
    const cached = this.cache.get(key);
    if (cached) return cached;
    const texts = (await this.chats.read(id)).flatMap((exchange, index, all) => [
      ...(isAsked(exchange, all[index - 1]) ? [exchange.request.prompt] : []),
      ...listTexts(exchange),
    ]);
    for (const { length } of texts) this.cachedChars += length;
    if (this.cachedChars <= MAX_CACHED_CHARS) this.cache.set(key, texts);
    return texts;
  }
}
