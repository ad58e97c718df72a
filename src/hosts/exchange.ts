import vscode = require('vscode');
import { isRequestTurn, isResponseTurn, type HistoryEntry } from '../record/history';
import type { HistoryPart } from './ResponseCollector';

/** What a user saw beside a response, and VS Code's history has no place for. */
export interface Extras {
  references: (vscode.Uri | vscode.Location)[];
  followups: vscode.ChatFollowup[];
}

/** A question and its answer. */
export interface Exchange extends Extras {
  request: vscode.ChatRequestTurn;
  response: vscode.ChatResponseTurn;
}

/** Kept apart from history, which is a plain array that authors may copy and change. */
export const extras = new WeakMap<HistoryEntry, Extras>();

export function listExchanges(history: readonly HistoryEntry[]): Exchange[] {
  return history.flatMap((response, index) => {
    const request = history[index - 1];
    if (!request || !isRequestTurn(request) || !isResponseTurn(response)) return [];
    return { request, response, references: [], followups: [], ...extras.get(response) };
  });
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
  const RequestTurn = vscode.ChatRequestTurn as unknown as Constructor<vscode.ChatRequestTurn>;
  return new RequestTurn(prompt, command, references, participant, toolReferences);
}

export function createResponseTurn(
  parts: readonly HistoryPart[],
  result: vscode.ChatResult,
  { participant, command }: Pick<vscode.ChatResponseTurn, 'participant' | 'command'>,
): vscode.ChatResponseTurn {
  const ResponseTurn = vscode.ChatResponseTurn as unknown as Constructor<vscode.ChatResponseTurn>;
  return new ResponseTurn(parts, result, participant, command);
}
