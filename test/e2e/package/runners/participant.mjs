// The library comes first, so that it needs the stand-in before this file imports `vscode`.
import { defineTool, sendChatParticipantRequest } from 'chat-turn-machine';
import * as vscode from 'vscode';
import { l10n, LanguageModelTextPart, window } from 'vscode';

const greet = defineTool({
  name: 'greet',
  description: 'Greets.',
  async invoke() {
    const name = await window.showInputBox({ prompt: 'Name' });
    return new vscode.LanguageModelToolResult([new LanguageModelTextPart(l10n.t('Hi {0}', name))]);
  },
});

export function activate(context) {
  const log = vscode.window.createOutputChannel('Greeter', { log: true });
  const handler = (request, chatContext, stream, token) => {
    log.info(chatContext.history.filter((turn) => turn instanceof vscode.ChatRequestTurn).length);
    const options = { tools: [greet], responseStreamOptions: { stream, responseText: true } };
    return sendChatParticipantRequest(request, chatContext, options, token).result;
  };
  context.subscriptions.push(vscode.chat.createChatParticipant('test.greeter', handler));
}
