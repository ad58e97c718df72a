import { getFollowups, registerTools } from 'chat-turn-machine';
import { disposeTraceServer } from 'chat-turn-machine/inspector';
import { registerChatView } from 'chat-turn-machine/view';
import * as vscode from 'vscode';
import { activation } from './activation';
import { describeFile } from './describeFile';
import { registerScriptedModel } from './modelProvider';
import { handler } from './participant';
import { ask, listFolder, readFile, search } from './tools';

export function activate(context: vscode.ExtensionContext): void {
  activation.context = context;
  const participant = vscode.chat.createChatParticipant('workspace-guide.guide', handler);
  participant.followupProvider = { provideFollowups: getFollowups };
  registerChatView(context, 'workspace-guide.guide.chat', { handler });
  context.subscriptions.push(
    participant,
    vscode.commands.registerCommand('workspace-guide.describeFile', describeFile),
    registerTools([ask, listFolder, readFile, search]),
    registerScriptedModel(),
    { dispose: disposeTraceServer },
  );
  // VS Code lists a provider's models only once something has asked for them. Awaiting this
  // here would hang, as it waits for this extension to be active.
  void vscode.lm.selectChatModels({ vendor: 'workspace-guide' });
}
