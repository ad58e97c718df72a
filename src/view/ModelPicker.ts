import vscode = require('vscode');
import type { ConversationOptions } from '../hosts/conversationTypes';
import { rankModels, selectModel } from '../providers/selectModel';
import { getErrorMessage } from '../util/errors';

type Model = vscode.LanguageModelChat;
type Remembered = Pick<Model, 'vendor' | 'id' | 'name'>;

/** The model that answers, if there is one, and what the user should know about it. */
export interface ModelChoice {
  model?: Model;
  notice?: string;
}

/** The model that the user picked, in any workspace, or else the author's default. */
export class ModelPicker {
  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly key: string,
    private readonly fallback: ConversationOptions['model'] = () => selectModel(),
  ) {}

  async choose(): Promise<ModelChoice> {
    try {
      const wanted = this.context.globalState.get<Remembered>(this.key);
      const picked = wanted && (await this.list()).find((one) => isSame(one, wanted));
      const model =
        picked ?? (typeof this.fallback === 'function' ? await this.fallback() : this.fallback);
      if (!model) throw new TypeError('The function in the option "model" returned no model.');
      if (this.context.languageModelAccessInformation?.canSendRequest(model) === false) {
        const notice = vscode.l10n.t(
          'This extension may not use {0} yet. Allow it when VS Code asks, or under Accounts > Manage Language Model Access, or pick another model.',
          model.name,
        );
        return { model, notice };
      }
      if (picked || !wanted) return { model };
      const notice = vscode.l10n.t(
        '{0} is not available, so {1} answers.',
        wanted.name,
        model.name,
      );
      return { model, notice };
    } catch (error) {
      return { notice: getErrorMessage(error) };
    }
  }

  async pick(current: Model | undefined): Promise<void> {
    const items = (await this.list()).map((model) => ({
      label: `$(${current && isSame(model, current) ? 'check' : 'blank'}) ${model.name}`,
      description: model.vendor,
      model,
    }));
    if (!items.length) return;
    const picked = await vscode.window.showQuickPick(items, {
      placeHolder: vscode.l10n.t('Pick a model'),
      matchOnDescription: true,
    });
    if (!picked) return;
    const { vendor, id, name } = picked.model;
    await this.context.globalState.update(this.key, { vendor, id, name });
  }

  /** The author's own model need not be one that VS Code knows. */
  private async list(): Promise<Model[]> {
    const { fallback } = this;
    const known = rankModels(await vscode.lm.selectChatModels());
    return typeof fallback === 'object'
      ? [fallback, ...known.filter((model) => !isSame(model, fallback))]
      : known;
  }
}

const isSame = (a: Remembered, b: Remembered): boolean => a.vendor === b.vendor && a.id === b.id;
