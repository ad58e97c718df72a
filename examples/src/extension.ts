import { disposeTraceServer } from 'chat-turn-machine/inspector';
import * as vscode from 'vscode';
import { registerScriptedModel } from './modelProvider';
import { createHandler } from './participant';
import { registerTools } from './tools';

export function activate(context: vscode.ExtensionContext): void {
  const handler = createHandler({ extensionMode: context.extensionMode });
  context.subscriptions.push(
    vscode.chat.createChatParticipant('workspace-guide.guide', handler),
    ...registerTools(),
    registerScriptedModel(),
    { dispose: disposeTraceServer },
  );
  // VS Code lists a provider's models only once something has asked for them. Awaiting this
  // here would hang, as it waits for this extension to be active.
  void vscode.lm.selectChatModels({ vendor: 'workspace-guide' });
}
