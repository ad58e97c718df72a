import type * as vscode from 'vscode';
import { createPlainRequest } from '../turn/createPlainRequest';
import type { SendOptions } from './conversationTypes';

const refuse = (): Promise<never> =>
  Promise.reject(new Error('This chat has no language model, as its option "models" is false.'));

/** The `request.model` of a handler that is said to need none. */
export const NO_MODEL: vscode.LanguageModelChat = {
  id: 'none',
  name: 'None',
  vendor: 'none',
  family: 'none',
  version: '0',
  maxInputTokens: 100_000,
  sendRequest: refuse,
  countTokens: refuse,
};

/** The request that VS Code would make of what a user sent. */
export function createRequest(
  prompt: string,
  { command, attachments, toolReferences = [] }: SendOptions,
  model: vscode.LanguageModelChat,
  toolInvocationToken?: vscode.ChatParticipantToolToken,
): vscode.ChatRequest {
  // As if each had been typed. References with no range would be one attached set.
  const typed = toolReferences.flatMap((set, index) =>
    [set].flat().map((name) => ({ name, range: [index, index + 1] as [number, number] })),
  );
  const request = createPlainRequest(prompt, model, attachments, toolInvocationToken);
  return { ...request, command, toolReferences: typed };
}
