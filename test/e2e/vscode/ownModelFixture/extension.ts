// A view whose models are the extension's own: one with the user's key, and one on a local server.
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import * as vscode from 'vscode';
import { sendChatParticipantRequest } from '../../../../src';
import { fromAiSdk } from '../../../../src/models';
import { registerChatView } from '../../../../src/view';
import { serveCommands } from '../commandPort';

const settings = () => vscode.workspace.getConfiguration('own');

export function activate(context) {
  const log = vscode.window.createOutputChannel('Bird Guide', { log: true });

  function models(installed) {
    const { claudeUrl, localUrl, localModel } = settings();
    const claude = fromAiSdk(
      (apiKey) => createAnthropic({ apiKey, baseURL: claudeUrl })('claude-sonnet-4-5'),
      { id: 'claude', name: 'Claude', maxInputTokens: 200_000, secrets: context.secrets },
    );
    const server = createOpenAICompatible({ name: 'local', baseURL: localUrl });
    return [
      ...(claudeUrl ? [claude] : []),
      ...(localUrl ? [fromAiSdk(server(localModel), { maxInputTokens: 8000, id: 'Local' })] : []),
      ...installed,
    ];
  }

  function handler(request, chatContext, stream, token) {
    const options = { log, responseStreamOptions: { stream, responseText: true } };
    return sendChatParticipantRequest(request, chatContext, options, token).result;
  }

  const view = registerChatView(context, 'own.chat', { handler, models });
  serveCommands({
    ready: () => view.show(),
    async configure(values) {
      for (const name in values) await settings().update(name, values[name], true);
    },
  });
}
