import type * as vscode from 'vscode';
import { createPlainRequest } from '../turn/createPlainRequest';
import type { SendOptions } from './conversationTypes';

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
