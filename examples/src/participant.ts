import {
  approveTools,
  sendChatParticipantRequest,
  stopOnRepeat,
  type ChatHandlerOptions,
} from 'chat-turn-machine';
import * as vscode from 'vscode';
import { activation } from './activation';
import { listFolder, readFile, search, writeFile } from './workspaceTools';

const EXPLAIN = ' Explain the file in plain words, for someone who has never seen this project.';

/** VS Code's chat lists a call as a step only if VS Code runs it. Some editors have no `lm`. */
const asRegistered = (tool: vscode.LanguageModelChatTool): vscode.LanguageModelChatTool =>
  vscode.lm?.tools?.find(({ name }) => name === tool.name) ?? tool;

/** Apart from the handler, so that tests can replay stored turns with them. */
export const guideOptions = (command?: string): ChatHandlerOptions => ({
  prompt:
    "You are a guide to the user's workspace. Look at its files before you answer, and name the " +
    `ones that your answer rests on.${command === 'explain' ? EXPLAIN : ''}`,
  tools: [...[listFolder, readFile, search].map(asRegistered), writeFile],
  states: [
    // With a store, Retry doesn't repeat an allowed write after a reload either.
    approveTools({
      tools: [writeFile.name],
      ask: 'chat',
      store: activation.context,
    }),
    stopOnRepeat(),
  ],
  participant: 'guide',
});

export function createHandler(
  debugging: Pick<ChatHandlerOptions, 'inspect' | 'onEvent'> = {},
): vscode.ChatRequestHandler {
  return (request, context, stream, token) => {
    const responseStreamOptions = { stream, references: true, responseText: true };
    const extensionMode = activation.context?.extensionMode;
    const options = {
      ...guideOptions(request.command),
      ...debugging,
      extensionMode,
      responseStreamOptions,
    };
    return sendChatParticipantRequest(request, context, options, token).result;
  };
}

/** The one handler behind `@guide`, the chat view and the tool `guide_ask`. */
export const handler = createHandler();
