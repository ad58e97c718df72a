import { getFollowups } from 'chat-turn-machine';
import { disposeTraceServer } from 'chat-turn-machine/inspector';
import * as vscode from 'vscode';
import { describeFile } from './describeFile';
import { registerScriptedModel } from './modelProvider';
import { createHandler } from './participant';
import { registerTools } from './tools';

export function activate(context: vscode.ExtensionContext): void {
  const handler = createHandler({ extensionMode: context.extensionMode });
  const participant = vscode.chat.createChatParticipant('workspace-guide.guide', handler);
  participant.followupProvider = { provideFollowups: getFollowups };
  context.subscriptions.push(
    participant,
    vscode.commands.registerCommand('workspace-guide.describeFile', describeFile),
    ...registerTools(),
    registerScriptedModel(),
    { dispose: disposeTraceServer },
  );
  // VS Code lists a provider's models only once something has asked for them. Awaiting this
  // here would hang, as it waits for this extension to be active.
  void vscode.lm.selectChatModels({ vendor: 'workspace-guide' });
}
