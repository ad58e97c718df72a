import type * as vscode from 'vscode';
import { CancellationTokenSource, Disposable } from './events';
import { LanguageModelTextPart, LanguageModelToolResult } from './languageModel';
import { state } from './state';

/** What VS Code throws from `invokeTool`. It is no `CancellationError`. */
const canceled = (): Error => Object.assign(new Error('Canceled'), { name: 'Canceled' });

export const lm = {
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
    const tool = state.tools.get(name);
    if (!tool || !state.toolInformation.has(name)) {
      throw new Error(`Tool ${name} was not contributed`);
    }
    const input = JSON.parse(JSON.stringify(options.input)) as object;

    const confirmation = (await tool.prepareInvocation?.({ input }, token))?.confirmationMessages;
    if (confirmation) {
      const choice = await state.answerDialog({
        message: confirmation.title,
        items: ['Allow', 'Skip'],
      });
      if (!choice) throw canceled();
      if (choice === 'Skip') {
        return new LanguageModelToolResult([
          new LanguageModelTextPart('The user skipped this call.'),
        ]);
      }
    }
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
