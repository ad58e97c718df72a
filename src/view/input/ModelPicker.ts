import vscode = require('vscode');
import { findSettingsSection, suggestActions, type FaultAction } from '../fixes';
import type { FaultKind } from '../../providers/faults';
import {
  canManageModels,
  getKey,
  listModels,
  MANAGE_MODELS,
  needsKey,
  selectModel,
} from '../../providers/selectModel';
import { chatApi } from '../../util/chatApi';
import { getErrorMessage } from '../../util/errors';
import type { ChatViewOptions } from '../options';

type Model = vscode.LanguageModelChat;
type Remembered = Pick<Model, 'vendor' | 'id' | 'name'>;
type Choice = vscode.QuickPickItem & { run?: () => PromiseLike<unknown> };

/** The model that answers, and what the user should know about it. `false`: none is needed. */
export interface ModelChoice {
  model?: Model | false;
  notice?: string;
  fixes?: FaultAction[];
}

const isSame = (a: Remembered, b: Remembered): boolean => a.vendor === b.vendor && a.id === b.id;

export const describeFix = (fix: FaultAction): string =>
  ({
    enterKey: vscode.l10n.t('Enter API Key'),
    pickModel: vscode.l10n.t('Pick Another Model'),
    newChat: vscode.l10n.t('New Chat'),
    addModel: vscode.l10n.t('Add a Model'),
    openSettings: vscode.l10n.t('Open Settings'),
  })[fix];

/** The model that the user picked, in any workspace, or else the author's default. */
export class ModelPicker {
  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly key: string,
    private readonly options: Pick<ChatViewOptions, 'model' | 'models'>,
  ) {}

  async choose(): Promise<ModelChoice> {
    const { models, model: fallback } = this.options;
    if (models === false && !fallback) return { model: false };
    try {
      const wanted = this.context.globalState.get<Remembered>(this.key);
      const picked = wanted && (await this.list()).find((one) => isSame(one, wanted));
      const model = picked ?? (await this.findDefault());
      const notice = this.warnAbout(model, picked ? undefined : wanted);
      return { model, notice, fixes: notice ? await this.keepUseful(['pickModel'], model) : [] };
    } catch (error) {
      const hasModels = (await this.list().catch(() => [])).length > 0;
      const fixes: FaultAction[] = (await this.canAdd()) ? ['addModel'] : [];
      if (this.maySetUpModels) fixes.push('openSettings');
      return { notice: getErrorMessage(error), fixes: hasModels ? ['pickModel'] : fixes };
    }
  }

  /** The buttons beside Retry, for a turn that failed on this model. */
  async suggestFixes(kind: FaultKind, model: Model | undefined): Promise<FaultAction[]> {
    return model ? this.keepUseful(suggestActions(kind, model), model) : [];
  }

  /** Resolves with whether the user picked a model, or entered a key. */
  async pick(current: Model | undefined): Promise<boolean> {
    const models = await this.list();
    const choices = await Promise.all(models.map((model) => this.toChoice(model, current)));
    const others = (await Promise.all(models.map(listKeyChoices))).flat();
    if (await this.canAdd()) {
      const run = () => vscode.commands.executeCommand(MANAGE_MODELS).then(() => false);
      others.push({ label: `$(gear) ${vscode.l10n.t('Manage Models…')}`, run });
    }
    if (!choices.length && !others.length) return false;
    const separator = { label: '', kind: vscode.QuickPickItemKind.Separator };
    const picked = await vscode.window.showQuickPick<Choice>(
      others.length ? [...choices, separator, ...others] : choices,
      { placeHolder: vscode.l10n.t('Pick a model'), matchOnDescription: true },
    );
    return (await picked?.run?.()) === true;
  }

  /** Whether a model that the user adds to the editor could be picked here. */
  private async canAdd(): Promise<boolean> {
    const { models } = this.options;
    return (models === undefined || typeof models === 'function') && canManageModels();
  }

  /** Whether the extension's settings may hold a server's address, a model's name or a key. */
  private get maySetUpModels(): boolean {
    const { model, models } = this.options;
    return !!(model ?? models) && !!findSettingsSection(this.context);
  }

  private async findDefault(): Promise<Model> {
    const { models, model: fallback = () => selectModel({ models: models || undefined }) } =
      this.options;
    const model = typeof fallback === 'function' ? await fallback() : fallback;
    if (!model) throw new TypeError('The function in the option "model" returned no model.');
    return model;
  }

  private warnAbout(model: Model, missing: Remembered | undefined): string | undefined {
    if (this.context.languageModelAccessInformation?.canSendRequest(model) === false) {
      return vscode.l10n.t(
        'This extension may not use {0} yet. Allow it when VS Code asks, or under Accounts > Manage Language Model Access, or pick another model.',
        model.name,
      );
    }
    if (!missing || isSame(missing, model)) return undefined;
    return vscode.l10n.t('{0} is not available, so {1} answers.', missing.name, model.name);
  }

  private async keepUseful(fixes: FaultAction[], model: Model): Promise<FaultAction[]> {
    const hasOthers = (await this.list().catch(() => [])).length > 1;
    const { vendor, id } = model;
    const hasSettings =
      this.maySetUpModels && !(await chatApi.lm.selectChatModels({ vendor, id })).length;
    return fixes.filter(
      (fix) => (fix !== 'pickModel' || hasOthers) && (fix !== 'openSettings' || hasSettings),
    );
  }

  private async toChoice(model: Model, current: Model | undefined): Promise<Choice> {
    const { vendor, id, name } = model;
    return {
      label: `$(${current && isSame(model, current) ? 'check' : 'blank'}) ${name}`,
      description: (await needsKey(model)) ? vscode.l10n.t('Needs an API key') : vendor,
      run: () => this.context.globalState.update(this.key, { vendor, id, name }).then(() => true),
    };
  }

  /** The author's default need not be among the others. */
  private async list(): Promise<Model[]> {
    const { models, model: fallback } = this.options;
    const listed = models === false ? [] : await listModels(models);
    return typeof fallback === 'object'
      ? [fallback, ...listed.filter((model) => !isSame(model, fallback))]
      : listed;
  }
}

async function listKeyChoices(model: Model): Promise<Choice[]> {
  const key = getKey(model);
  if (!key) return [];
  const enter = (label: string): Choice => ({ label: `$(key) ${label}`, run: () => key.enter() });
  if (!(await key.isSet())) return [enter(vscode.l10n.t('Enter the API Key for {0}', model.name))];
  return [
    enter(vscode.l10n.t('Change the API Key for {0}', model.name)),
    {
      label: `$(trash) ${vscode.l10n.t('Remove the API Key for {0}', model.name)}`,
      run: () => key.remove(),
    },
  ];
}
