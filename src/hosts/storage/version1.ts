// Reads version 1 of the format, which kept a whole chat as one value of a `Memento`.
import vscode = require('vscode');
import { findDroppedTurns } from '../../record/dropped';
import { omitUndefined } from '../../record/format';
import { isRequestTurn, isResponseTurn, type HistoryEntry } from '../../record/history';
import { getTurnRecord, peekRecordField } from '../../record/read';
import type { WaitingCall } from '../../tools/ApprovalLedger';
import { fromPaused } from '../../turn/pause/checkpoint';
import { hash } from '../../util/hash';
import { isObject, toJson } from '../../util/json';
import { formatTime, pairEntries, type Exchange } from '../exchange';
import { getTitle, writeAbout } from './about';
import { formatListEntry, formatTurnKey, getChatKey, toName, TURNS_IN_FOLDER } from './keys';
import type { Scope } from './keys';
import { deserialize } from './serialize';
import { writeTurn } from './storedTurn';

/** The id of the one chat that a view had. */
export const EARLIER_CHAT = 'earlier';

/** Version 1 told an interrupted turn only by this message, in the user's language. */
const INTERRUPTED = 'The window was closed before this response was complete.';

export function getVersion1Prefix(scope: Scope): string {
  const name = !scope ? 'conversation' : 'view' in scope ? 'view' : `tool:${scope.tool}`;
  return `chat-turn-machine/${encodeURIComponent(name)}/`;
}

export function getVersion1Key(scope: Scope, id: string): string | undefined {
  const isView = scope && 'view' in scope;
  if (isView && id !== EARLIER_CHAT) return undefined;
  return getVersion1Prefix(scope) + encodeURIComponent((isView ? scope.view : id).toWellFormed());
}

/**
 * The values that stand for a chat of version 1. The same chat always gives the same keys, so a move
 * that was interrupted, or that two windows make at once, does no harm.
 */
export function convertVersion1(scope: Scope, id: string, value: unknown): Map<string, string> {
  const name = toName(id);
  const chatKey = getChatKey(scope, name);
  const { savedAt, omitted } = isObject(value) ? value : {};
  const entries = readEntries(value);
  const end = Number.isSafeInteger(savedAt) ? Math.max(Number(savedAt), entries.length) : 1e12;
  const exchanges = toExchanges(entries);
  const values = new Map<string, string>();
  for (const [index, exchange] of exchanges.entries()) {
    const id = `${formatTime(end - exchanges.length + index)}version1`;
    const key = { folder: Math.floor(index / TURNS_IN_FOLDER), id, revision: 0 };
    values.set(formatTurnKey(chatKey, key), writeTurn({ ...exchange, id }));
  }
  if (entries.includes(undefined)) {
    // It is kept as a turn that cannot be read, of which the user is then told.
    const key = { folder: 0, id: `damaged${hash(toJson(value)).toString(36)}`, revision: 0 };
    values.set(formatTurnKey(chatKey, key), toJson({ unreadable: value }));
  }
  const title = exchanges[0] ? getTitle(exchanges[0].request) : '';
  const about = writeAbout({ title, createdAt: end, omitted: Number(omitted) || undefined });
  values.set(formatListEntry(scope, { name, time: end, kind: 'about' }), about);
  return values;
}

/** The calls of a pause that ends the chat. An answer was saved before it ran any, so none has run. */
export function listWaitingCalls(value: unknown): WaitingCall[] {
  const history = readEntries(value).map((entry) => entry?.turn);
  // What is damaged may be that answer.
  if (!history.every((turn) => !!turn)) return [];
  const paused = findDroppedTurns(history).find(({ end }) => end === history.length);
  const calls = paused && fromPaused(paused.record)?.state.open?.calls;
  return (calls ?? []).flatMap(({ id, runKey, end }) => (runKey && !end ? { id, runKey } : []));
}

type Entry = { turn: HistoryEntry } & Partial<Pick<Exchange, 'references' | 'followups'>>;

function readEntries(value: unknown): (Entry | undefined)[] {
  const { version, turns } = isObject(value) ? value : {};
  return version === 1 && Array.isArray(turns) ? turns.map(readEntry) : [undefined];
}

function readEntry(json: unknown): Entry | undefined {
  try {
    const entry = deserialize(json as string) as Entry;
    const { turn, references = [], followups = [] } = entry;
    const lists = isRequestTurn(turn)
      ? [turn.references, turn.toolReferences]
      : [isResponseTurn(turn) && [turn.result, ...turn.response], followups];
    const isWhole = lists.every((list) => Array.isArray(list) && list.every(isObject));
    return isWhole && Array.isArray(references) ? entry : undefined;
  } catch {
    return undefined;
  }
}

function toExchanges(entries: readonly (Entry | undefined)[]): Omit<Exchange, 'id'>[] {
  const byTurn = new Map(entries.map((entry) => [entry?.turn, entry]));
  // An answer whose question is damaged, or the reverse, still has its own text.
  const history = entries.flatMap((entry) => entry?.turn ?? (undefined as never));
  return pairEntries(history).map(({ request, response }) => {
    const { references = [], followups = [] } = byTurn.get(response) ?? {};
    const status = getStatus(response.result);
    return { request, response, references, followups, status, calls: toCards(response.result) };
  });
}

/** Version 1 has no cards, and doesn't say where in the text a call was. One that waits is in the text. */
function toCards(result: vscode.ChatResult): Exchange['calls'] {
  const calls = getTurnRecord(result)?.rounds.flatMap(({ calls }) => calls) ?? [];
  return calls
    .filter(({ status }) => status !== 'waiting')
    .map(({ id, name, input, status, result, duration }) =>
      omitUndefined({ id, name, input, status, result, duration, at: 0 }),
    );
}

function getStatus(result: vscode.ChatResult): Exchange['status'] {
  const message = result.errorDetails?.message;
  const translated = vscode.l10n.t('The window was closed before this response was complete.');
  if (message === INTERRUPTED || message === translated) return 'interrupted';
  return peekRecordField(result, 'outcome') === 'cancelled' ? 'stopped' : 'complete';
}
