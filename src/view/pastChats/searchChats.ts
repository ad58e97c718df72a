// Finding a past chat by its title, or by what was asked, answered or run in it.
import type * as vscode from 'vscode';
import type { Exchange } from '../../hosts/exchange';
import type { ChatList } from '../../hosts/storage/ChatList';
import { chatApi } from '../../util/chatApi';
import { abbreviate, charBoundary } from '../../util/cut';
import type { ChatSummary } from '../protocol';

type Found = Omit<ChatSummary, 'isCurrent'>;

/** While the chats are being read, what has been found is shown this often. */
const REPORT_MS = 200;

const listTexts = ({ request, response, calls }: Exchange): string[] => [
  request.prompt,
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

/** Reports the chats that have every word of the query, newest first, as they are found. */
export async function searchChats(
  chats: ChatList,
  query: string,
  token: vscode.CancellationToken,
  report: (found: Found[]) => void,
): Promise<void> {
  const words = query.split(/\s+/).filter(Boolean).map(toPattern);
  const all = (await chats.list()).map(({ id, title, usedAt }): Found => {
    return { id, title, time: usedAt };
  });
  const found = new Set(all.filter(({ title }) => words.every((word) => word.test(title))));
  let reportedAt = Date.now();
  const reportFound = (): void => {
    reportedAt = Date.now();
    if (!token.isCancellationRequested) report(all.filter((chat) => found.has(chat)));
  };

  for (const chat of all.filter((one) => !found.has(one))) {
    if (token.isCancellationRequested) return;
    const texts = (await chats.read(chat.id)).flatMap(listTexts);
    chat.match = findMatch([...texts, chat.title], words);
    if (chat.match !== undefined) found.add(chat);
    if (found.size && Date.now() - reportedAt > REPORT_MS) reportFound();
  }
  reportFound();
}
