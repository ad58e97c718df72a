import * as vscode from 'vscode';
import { askAboutTonight } from './commands/tonight';

class Watcher {
  constructor(private readonly extension: vscode.ExtensionContext) {}

  register() {
    const participant = vscode.chat.createChatParticipant('stars.watcher', this.answer.bind(this));
    participant.iconPath = new vscode.ThemeIcon('telescope');
    this.extension.subscriptions.push(participant);
  }

  private answer(
    request: vscode.ChatRequest,
    _context: unknown,
    stream: vscode.ChatResponseStream,
  ) {
    stream.markdown(`The watcher got /${request.command} ${request.prompt}`);
  }
}

export function activate(context: vscode.ExtensionContext) {
  new Watcher(context).register();
  context.subscriptions.push(
    vscode.chat.createChatParticipant('stars.moon', (_request, _context, stream) => {
      stream.markdown('The moon is full.');
    }),
    vscode.commands.registerCommand('stars.tonight', askAboutTonight),
  );
}
