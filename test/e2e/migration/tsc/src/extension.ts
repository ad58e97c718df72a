// Built by tsc alone, and written for @vscode/chat-extension-utils.
import * as chatUtils from '@vscode/chat-extension-utils';
import * as vscode from 'vscode';
import { askAboutWater } from './water';

const handler: vscode.ChatRequestHandler = (request, context, stream, token) => {
  stream.markdown(`The gardener got /${request.command} ${request.prompt}\n\n`);
  const options = { responseStreamOptions: { stream, responseText: true } };
  return chatUtils.sendChatParticipantRequest(request, context, options, token).result;
};

export function activate({ subscriptions, extensionUri }: vscode.ExtensionContext) {
  const gardener = vscode.chat.createChatParticipant('ferns.gardener', handler);
  gardener.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'fern.svg');
  subscriptions.push(gardener, vscode.commands.registerCommand('ferns.water', askAboutWater));
}
