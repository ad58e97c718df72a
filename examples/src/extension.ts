import { createChatParticipant, getFollowups, registerTools } from 'chat-turn-machine';
import { disposeTraceServer } from 'chat-turn-machine/inspector';
import { registerChatView } from 'chat-turn-machine/view';
import * as vscode from 'vscode';
import { activation } from './activation';
import { describeFile } from './describeFile';
import { offerScriptedModel } from './modelProvider';
import { getLocalModel } from './models';
import { handler } from './participant';
import { ask, listFolder, readFile, search } from './tools';

export function activate(context: vscode.ExtensionContext): void {
  activation.context = context;
  const participant = createChatParticipant('workspace-guide.guide', handler);
  participant.followupProvider = { provideFollowups: getFollowups };
  registerChatView(context, 'workspace-guide.guide.chat', { handler });
  context.subscriptions.push(
    participant,
    vscode.commands.registerCommand('workspace-guide.describeFile', describeFile),
    registerTools([ask, listFolder, readFile, search]),
    { dispose: disposeTraceServer },
  );
  if (!getLocalModel()) offerScriptedModel(context);
}
