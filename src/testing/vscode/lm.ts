import type * as vscode from 'vscode';
import { CancellationTokenSource, Disposable } from './events';
import { LanguageModelTextPart, LanguageModelToolResult } from './languageModel';
import { state } from './state';

/** What VS Code throws from `invokeTool`. It is no `CancellationError`. */
const canceled = (): Error => Object.assign(new Error('Canceled'), { name: 'Canceled' });

/** Only Allow runs a call. Skip gives the model a text, and anything else, or Stop, throws. */
async function confirm(
  { title, message }: vscode.LanguageModelToolConfirmationMessages,
  token: vscode.CancellationToken,
): Promise<boolean> {
  if (token.isCancellationRequested) throw canceled();
  const detail = typeof message === 'string' ? message : message?.value;
  const choice = await Promise.race([
    new Promise((resolve) => token.onCancellationRequested(resolve)),
    state.answerDialog({ message: title, detail, items: ['Allow', 'Skip'] }),
  ]);
  if (choice !== 'Allow' && choice !== 'Skip') throw canceled();
  return choice === 'Allow';
}

export const lm = {
  onDidChangeChatModels: (...args: Parameters<typeof state.modelsChanged.event>) =>
    state.modelsChanged.event(...args),

  get tools(): vscode.LanguageModelToolInformation[] {
    return [...state.toolInformation.values()];
  },

  registerTool(name: string, tool: vscode.LanguageModelTool<object>): Disposable {
    state.tools.set(name, tool);
    return new Disposable(() => state.tools.delete(name));
  },

  /** Like VS Code, it doesn't check the input against the schema. */
  async invokeTool(
    name: string,
    options: vscode.LanguageModelToolInvocationOptions<object>,
    token: vscode.CancellationToken = new CancellationTokenSource().token,
  ): Promise<unknown> {
    if (!state.toolInformation.has(name)) throw new Error(`Tool ${name} was not contributed`);
    const tool = state.tools.get(name);
    if (!tool) throw new Error(`Tool ${name} does not have an implementation registered.`);
    const input = JSON.parse(JSON.stringify(options.input)) as object;

    const confirmation = (await tool.prepareInvocation?.({ input }, token))?.confirmationMessages;
    if (confirmation?.title && !(await confirm(confirmation, token))) {
      return new LanguageModelToolResult([
        new LanguageModelTextPart('The user skipped this call.'),
      ]);
    }
    if (token.isCancellationRequested) throw canceled();
    const result = await tool.invoke({ ...options, input }, token);
    if (!result) throw canceled();
    return result;
  },

  async selectChatModels(
    selector: vscode.LanguageModelChatSelector = {},
  ): Promise<vscode.LanguageModelChat[]> {
    const wanted = Object.entries(selector) as [keyof typeof selector, string | undefined][];
    return state.models.filter((model) =>
      wanted.every(([key, value]) => value === undefined || model[key] === value),
    );
  },
};
