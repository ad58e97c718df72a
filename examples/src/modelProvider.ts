import * as vscode from 'vscode';
import { reply } from './script';

/** Puts the scripted model into the model picker, for those who have no other. */
export function offerScriptedModel(context: vscode.ExtensionContext): void {
  // Not every editor lets an extension provide models.
  if (!vscode.lm?.registerLanguageModelChatProvider) return;
  const model = {
    id: 'scripted',
    name: 'Scripted (no AI)',
    family: 'scripted',
    version: '1',
    maxInputTokens: 32_000,
    maxOutputTokens: 4_000,
    capabilities: { toolCalling: true },
    // Neither is in the stable types. The picker hides a model that lacks the first, and in 1.109
    // it stays empty until some model is the default.
    isUserSelectable: true,
    isDefault: !vscode.extensions.getExtension('GitHub.copilot-chat'),
  };
  const provider = vscode.lm.registerLanguageModelChatProvider('workspace-guide', {
    provideLanguageModelChatInformation: () => [model],
    async provideLanguageModelChatResponse(_model, messages, _options, progress, token) {
      for await (const part of reply(messages)) {
        if (token.isCancellationRequested) return;
        progress.report(part);
      }
    },
    provideTokenCount: async (_model, text) =>
      Math.ceil((typeof text === 'string' ? text : JSON.stringify(text.content)).length / 4),
  });
  context.subscriptions.push(provider);
  // VS Code lists a provider's models only once something has asked for them. Awaiting this
  // in `activate` would hang, as it waits for this extension to be active.
  void vscode.lm.selectChatModels({ vendor: 'workspace-guide' });
}
