// Sets the globals that JSX compiles to. A caller may write JSX in the options of the first call.
import '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { ChatHandlerResult, OptionsFor } from './options';
import type * as Start from './startParticipantTurn';

/**
 * Runs one chat turn: builds the prompt, asks the model, streams its answer, runs the tools that it
 * calls, and goes round again. The turn starts at once. `request` and `context` may be plain objects:
 * `{ prompt, model }` and `{}` are enough.
 *
 * @example
 * vscode.chat.createChatParticipant('my.helper', (request, context, stream, token) => {
 *   const options = { prompt: 'Be brief.', responseStreamOptions: { stream, responseText: true } };
 *   return sendChatParticipantRequest(request, context, options, token).result;
 * });
 */
export function sendChatParticipantRequest<Props>(
  request: Pick<vscode.ChatRequest, 'prompt'> & Partial<vscode.ChatRequest>,
  context: Partial<vscode.ChatContext>,
  options: OptionsFor<Props>,
  token: vscode.CancellationToken,
): ChatHandlerResult {
  // Most of the library is loaded here, as an extension is often activated and then asked nothing.
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { startParticipantTurn } = require('./startParticipantTurn') as typeof Start;
  return startParticipantTurn(request, context, options, token);
}
