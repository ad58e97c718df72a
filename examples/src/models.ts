import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { selectModel } from 'chat-turn-machine';
import { fromAiSdk } from 'chat-turn-machine/models';
import * as vscode from 'vscode';

type Model = vscode.LanguageModelChat;

/**
 * The model that the user's settings name, on Ollama or another OpenAI-compatible server. These
 * settings have the scope `application`, so a workspace cannot send its files to a server of its own.
 */
export function getLocalModel(): Model | undefined {
  const settings = vscode.workspace.getConfiguration('workspace-guide.local');
  const name = settings.get('model', '').trim();
  if (!name) return undefined;
  const baseURL = settings.get('url', '').trim();
  const server = createOpenAICompatible({ name: 'local', baseURL, includeUsage: true });
  const maxInputTokens = settings.get('maxInputTokens', 0);
  return fromAiSdk(server(name), { name: `${name} (local)`, maxInputTokens });
}

/** What the view's picker offers: the local model, and then those of the editor. */
export function listModels(installed: Model[]): Model[] {
  const local = getLocalModel();
  return local ? [local, ...installed] : installed;
}

/** The model for a command or a tool, where the user has no picker. */
export const chooseModel = (): Promise<Model> =>
  selectModel({ models: listModels, needs: ['tools'], setting: 'workspace-guide.model' });
