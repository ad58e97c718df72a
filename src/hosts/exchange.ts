import type * as vscode from 'vscode';
import { isRequestTurn, isResponseTurn, type HistoryEntry } from '../record/history';
import type { CallCard, TurnHost } from '../turn/TurnHost';
import { chatApi } from '../util/chatApi';

export type HistoryPart = vscode.ChatResponseTurn['response'][number];

/** A call's card, and how many of the response's parts come before it. */
export type PlacedCall = CallCard & { at: number };

/** A question and its answer, with what a user saw and VS Code's history has no place for. */
export interface Exchange {
  /** The ids of a chat's exchanges sort in their order. */
  readonly id: string;
  readonly request: vscode.ChatRequestTurn;
  readonly response: vscode.ChatResponseTurn;
  /** One that failed is `complete`, with `errorDetails`. One is `running` only in another window. */
  readonly status: 'complete' | 'stopped' | 'interrupted' | 'running';
  readonly references: readonly (vscode.Uri | vscode.Location)[];
  readonly followups: readonly vscode.ChatFollowup[];
  readonly calls: readonly PlacedCall[];
  /** It repeats the question before it, and is the next piece of that turn. */
  readonly goesOn?: TurnHost['goOn'];
  /** For whoever shows the chat. */
  readonly data?: unknown;
}

/** Characters of base 36. They hold any time in milliseconds until the year 5000. */
const TIME_CHARS = 9;

export const formatTime = (time: number): string => time.toString(36).padStart(TIME_CHARS, '0');

export const createRandomId = (): string => crypto.randomUUID().slice(0, 8);

/** An id that sorts after the previous one, even if the clock has gone back. */
export function createExchangeId(previous: Exchange | undefined): string {
  const earliest = previous ? parseInt(previous.id.slice(0, TIME_CHARS), 36) + 1 : 0;
  return formatTime(Math.max(Date.now(), earliest)) + createRandomId();
}

export const EMPTY_EXTRAS = {
  status: 'complete',
  references: [],
  followups: [],
  calls: [],
} as const;

/** Pairs the entries of a history. One that lacks its question or its answer gets an empty one. */
export function pairEntries(
  history: readonly HistoryEntry[],
): Pick<Exchange, 'request' | 'response'>[] {
  return history.flatMap((entry, index) => {
    const [before, after] = [history[index - 1], history[index + 1]];
    if (isRequestTurn(entry)) {
      const response = after && isResponseTurn(after) ? after : createResponseTurn([], {}, entry);
      return { request: entry, response };
    }
    if (!isResponseTurn(entry) || (before && isRequestTurn(before))) return [];
    const question = { prompt: '', references: [], toolReferences: [] };
    return { request: createRequestTurn(question, entry.participant), response: entry };
  });
}

/** The parts of a response and the cards of its calls, in the order in which they were shown. */
export function listContent({ response, calls }: Exchange): (HistoryPart | PlacedCall)[] {
  const content: (HistoryPart | PlacedCall)[] = [...response.response];
  for (const call of calls.toReversed()) content.splice(call.at, 0, call);
  return content;
}

// The types call both constructors private, but every version of VS Code exports the classes.
type Constructor<T> = new (...args: unknown[]) => T;

export function createRequestTurn(
  request: Pick<vscode.ChatRequest, 'prompt' | 'references' | 'toolReferences'> & {
    command?: string;
  },
  participant: string,
): vscode.ChatRequestTurn {
  const { prompt, command, references = [], toolReferences = [] } = request;
  const RequestTurn = chatApi.ChatRequestTurn as unknown as Constructor<vscode.ChatRequestTurn>;
  return new RequestTurn(prompt, command, references, participant, toolReferences);
}

export function createResponseTurn(
  parts: readonly HistoryPart[],
  result: vscode.ChatResult,
  { participant, command }: Pick<vscode.ChatResponseTurn, 'participant' | 'command'>,
): vscode.ChatResponseTurn {
  const ResponseTurn = chatApi.ChatResponseTurn as unknown as Constructor<vscode.ChatResponseTurn>;
  return new ResponseTurn(parts, result, participant, command);
}
