import type * as vscode from 'vscode';
import { isObject } from '../util/json';

/** A request that no chat has made. An attachment is a value, or a whole `ChatPromptReference`. */
export function createPlainRequest(
  prompt: string,
  model: vscode.LanguageModelChat,
  attachments: readonly unknown[] = [],
  toolInvocationToken?: vscode.ChatParticipantToolToken,
): vscode.ChatRequest {
  const references = attachments.map((value, index) =>
    isObject(value) && 'id' in value && 'value' in value
      ? (value as unknown as vscode.ChatPromptReference)
      : { id: `attachment-${index + 1}`, value },
  );
  const request = { prompt, command: undefined, references, toolReferences: [], model };
  return { ...request, toolInvocationToken: toolInvocationToken as never };
}
