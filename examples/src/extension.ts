import { createChatParticipant, getFollowups, registerTools } from 'chat-turn-machine';
import { disposeTraceServer } from 'chat-turn-machine/inspector';
import { registerChatView } from 'chat-turn-machine/view';
import * as vscode from 'vscode';
import { activation } from './activation';
import { describeFile } from './describeFile';
import { offerScriptedModel } from './modelProvider';
import { getLocalModel, listModels } from './models';
import { handler } from './participant';
import { ask, listFolder, readFile, search } from './tools';

export function activate(context: vscode.ExtensionContext): void {
  activation.context = context;
  const participant = createChatParticipant('workspace-guide.guide', handler);
  participant.followupProvider = { provideFollowups: getFollowups };
  registerChatView(context, 'workspace-guide.guide.chat', {
    handler,
    models: listModels,
    welcome: {
      markdown:
        'Ask about the files in this workspace. To use a model on Ollama or llama.cpp, put its ' +
        'name in the setting `workspace-guide.local.model`.',
      starters: [{ prompt: 'What is in this workspace?' }, { prompt: 'Search for "TODO"' }],
    },
  });
  context.subscriptions.push(
    participant,
    vscode.commands.registerCommand('workspace-guide.describeFile', describeFile),
    registerTools([ask, listFolder, readFile, search]),
    { dispose: disposeTraceServer },
  );
  if (!getLocalModel()) offerScriptedModel(context);
}
