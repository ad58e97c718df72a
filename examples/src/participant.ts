import {
  approveTools,
  sendChatParticipantRequest,
  stopOnRepeat,
  type ChatHandlerOptions,
} from 'chat-turn-machine';
import * as vscode from 'vscode';
import { describeWrite, writeFile } from './tools';

export const states = [
  approveTools({ tools: [writeFile.name], ask: 'chat', describe: describeWrite }),
  stopOnRepeat(),
];

/** Apart from the handler, so that tests can replay stored turns with them. */
export const guideOptions = (): ChatHandlerOptions => ({
  prompt:
    "You are a guide to the user's workspace. Look at its files before you answer, and name the " +
    'ones that your answer rests on.',
  tools: [...vscode.lm.tools.filter(({ tags }) => tags.includes('workspace-guide')), writeFile],
  states,
  participant: 'guide',
});

export function createHandler(
  debugging: Pick<ChatHandlerOptions, 'extensionMode' | 'inspect'>,
): vscode.ChatRequestHandler {
  return (request, context, stream, token) => {
    const responseStreamOptions = { stream, references: true, responseText: true };
    const options = { ...guideOptions(), ...debugging, responseStreamOptions };
    return sendChatParticipantRequest(request, context, options, token).result;
  };
}
