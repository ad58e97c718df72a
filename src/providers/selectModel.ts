import * as v from 'valibot';
import vscode = require('vscode');
import { chatApi } from '../util/chatApi';
import { isObject } from '../util/json';
import { check, checkOptions, MODEL, STRING, type Rule } from '../util/rules';
import { supports } from './capabilities';
import { getInputLimit } from './window';

type Model = vscode.LanguageModelChat;
type Need = 'tools' | 'images';

/**
 * The models to choose from, in order: a list, or a function that makes one. The function is given
 * the editor's own models, best first.
 */
export type ModelsOption =
  | readonly vscode.LanguageModelChat[]
  | ((
      installed: vscode.LanguageModelChat[],
    ) => readonly vscode.LanguageModelChat[] | PromiseLike<readonly vscode.LanguageModelChat[]>);

/** What {@link selectModel} looks for. */
export interface SelectModelOptions {
  /** Your own models, beside the editor's or in their place. Default: the editor's. */
  models?: ModelsOption;
  /**
   * What the model must be able to do. A model that doesn't say what it can do is taken to fit.
   * Among the editor's, it comes after those that are known to.
   */
  needs?: readonly ('tools' | 'images')[];
  /** The smallest `maxInputTokens` that will do. */
  minInputTokens?: number;
  /** Models to try in order, such as `[{ family: 'gpt-5' }, { vendor: 'ollama' }]`. */
  prefer?: vscode.LanguageModelChatSelector | readonly vscode.LanguageModelChatSelector[];
  /**
   * The full name of a setting in which the user may name a model, by its `vendor/id`, id, name or
   * family. If that model is missing or doesn't fit, another is chosen, and the user is told once.
   */
  setting?: string;
}

/** The API key of a model that asks the user for one. It cannot be read through this. */
export interface ModelKey {
  /** Whether a key is stored. */
  isSet(): Promise<boolean>;
  /** Asks the user for a key, and stores it. If they cancel, it gives `false`, and the old one stays. */
  enter(): Promise<boolean>;
  /** Deletes the key. The next request asks for one. */
  remove(): Promise<void>;
  /** Whether the user is being asked for the key now. */
  readonly isAsking: boolean;
  /** Fires when the key is stored or deleted, in any window. */
  readonly onDidChange: vscode.Event<void>;
}

export const getKey = (model: Model): ModelKey | undefined => (model as { key?: ModelKey }).key;

/** A key that cannot be read counts as missing. The error shows when the model is used. */
export const needsKey = async (model: Model): Promise<boolean> =>
  (await getKey(model)
    ?.isSet()
    .catch(() => false)) === false;

/** The command "Chat: Manage Language Models". */
export const MANAGE_MODELS = 'workbench.action.chat.manage';

export const canManageModels = async (): Promise<boolean> =>
  (await vscode.commands.getCommands(true)).includes(MANAGE_MODELS);

const RULES: Record<keyof SelectModelOptions, Rule> = {
  models: [v.union([v.array(v.any()), v.function()]), 'an array of models, or a function'],
  needs: [v.array(v.picklist(['tools', 'images'])), 'an array of "tools" and "images"'],
  minInputTokens: [Number.isFinite, 'a number'],
  prefer: [(value) => [value].flat().every(isObject), 'a selector, or an array of selectors'],
  setting: STRING,
};

const reportedSettings = new Set<string>();

/**
 * Chooses a language model: the one in the user's setting, else the first of `prefer`, else the
 * first that fits. The editor's models are in this order: those that call tools, then Copilot's
 * Auto, then the largest window. A model that lacks its API key is taken only if the setting names
 * it, or no other fits. With none, it rejects with a `LanguageModelError` whose code is `NotFound`
 * and whose message tells the user what to do.
 *
 * Don't await it in `activate` if your own extension provides models: VS Code would wait for ever.
 *
 * @example
 * const model = await selectModel({ needs: ['tools'], models: (installed) => [...installed, local] });
 */
export async function selectModel(options: SelectModelOptions = {}): Promise<Model> {
  checkOptions('selectModel', options, RULES);
  const { needs = [], minInputTokens = 0, prefer = [], setting } = options;
  const all = await listModels(options.models, needs);
  const fitting = all.filter(
    (model) =>
      needs.every((need) => supports(model, need) !== false) &&
      !(getInputLimit(model) < minInputTokens),
  );
  if (!fitting[0]) throw chatApi.LanguageModelError.NotFound(await explainNoModel(all, options));

  const preferred = [prefer].flat().flatMap((selector) => fitting.filter(matches(selector)));
  const fallback = await findReady([...preferred, ...fitting]);
  const value = setting && vscode.workspace.getConfiguration().get<unknown>(setting);
  if (!setting || !value) return fallback;

  const name = String(value).trim();
  const named = findByName(fitting, name);
  if (!named && !reportedSettings.has(`${setting}=${name}`)) {
    reportedSettings.add(`${setting}=${name}`);
    // The value is left out: a workspace can set it, and a notification would run links in it.
    void vscode.window.showWarningMessage(
      vscode.l10n.t(
        'The model in the setting {0} is not available, or cannot do what is needed. {1} is used instead.',
        setting,
        fallback.name,
      ),
    );
  }
  return named ?? fallback;
}

/** The models that the option `models` gives, each once. */
export async function listModels(
  models: ModelsOption = (installed) => installed,
  needs: readonly Need[] = [],
): Promise<Model[]> {
  const list =
    typeof models === 'function'
      ? await models(rankModels(await chatApi.lm.selectChatModels(), needs))
      : models;
  check('What "models" gives', list, [Array.isArray, 'an array of models']);
  // An editor's model may declare no window. That is reported if it is used.
  for (const model of list) if (!model?.sendRequest) check('Each of "models"', model, MODEL);
  return list.filter((model, index) => list.findIndex(matches(model)) === index);
}

/** The models, best first. */
function rankModels(models: readonly Model[], needs: readonly Need[]): Model[] {
  const criteria: ((model: Model) => number | boolean)[] = [
    (model) => needs.every((need) => supports(model, need)),
    (model) => supports(model, 'tools') ?? 0.5,
    matches({ vendor: 'copilot', id: 'auto' }),
    getInputLimit,
  ];
  return models.toSorted(
    (a, b) => criteria.map((score) => Number(score(b)) - Number(score(a))).find(Boolean) ?? 0,
  );
}

/** The first model that needs no key, or else the first. */
async function findReady(models: readonly Model[]): Promise<Model> {
  for (const model of models) if (!(await needsKey(model))) return model;
  return models[0]!;
}

const matches = (selector: vscode.LanguageModelChatSelector) => (model: Model) =>
  (['vendor', 'family', 'version', 'id'] as const).every(
    (key) => selector[key] === undefined || selector[key] === model[key],
  );

function findByName(models: readonly Model[], name: string): Model | undefined {
  const spellings: ((model: Model) => string)[] = [
    ({ vendor, id }) => `${vendor}/${id}`,
    ({ id }) => id,
    (model) => model.name,
    ({ family }) => family,
  ];
  return spellings.flatMap((spell) =>
    models.filter((model) => spell(model).toLowerCase() === name.toLowerCase()),
  )[0];
}

async function explainNoModel(all: readonly Model[], options: SelectModelOptions): Promise<string> {
  const { needs = [], minInputTokens, models } = options;
  const wanted = [
    needs.includes('tools') && vscode.l10n.t('tool calling'),
    needs.includes('images') && vscode.l10n.t('image input'),
    minInputTokens && vscode.l10n.t('room for {0} tokens', minInputTokens),
  ].filter(Boolean);
  const problem = all.length
    ? vscode.l10n.t('No available language model has all that is needed: {0}.', wanted.join(', '))
    : vscode.l10n.t('No language model is available.');
  if (Array.isArray(models) || !(await canManageModels())) {
    return `${problem} ${vscode.l10n.t("Set one up in this extension's settings, or see its documentation, and try again.")}`;
  }
  const advice =
    !all.length && vscode.extensions.getExtension('GitHub.copilot-chat')
      ? vscode.l10n.t(
          'Sign in to GitHub Copilot, or add a model with the command "Chat: Manage Language Models", and try again.',
        )
      : vscode.l10n.t('Add one with the command "Chat: Manage Language Models", and try again.');
  return `${problem} ${advice}`;
}
