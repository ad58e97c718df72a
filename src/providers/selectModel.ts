import vscode = require('vscode');

type Model = vscode.LanguageModelChat;
type Need = 'tools' | 'images';

/** What {@link selectModel} looks for. */
export interface SelectModelOptions {
  /**
   * What the model must be able to do. Where VS Code doesn't say what a model can do, as in older
   * versions, the model is taken to fit, but comes after those that are known to.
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

/** The fields of `model.capabilities`, which the stable types lack. */
const CAPABILITIES = { tools: 'supportsToolCalling', images: 'supportsImageToText' } as const;

const supports = (model: Model, need: Need): boolean | undefined =>
  (model as { capabilities?: Record<string, boolean> }).capabilities?.[CAPABILITIES[need]];

const reportedSettings = new Set<string>();

/**
 * Chooses a language model: the one in the user's setting, else the first of `prefer`, else the
 * best that fits. Best means one that calls tools, then Copilot's Auto, then the largest window.
 * It never returns a model that lacks what is needed. With none, it rejects with a
 * `LanguageModelError` whose code is `NotFound` and whose message tells the user what to do.
 *
 * Don't await it in `activate` if your own extension provides models: VS Code would wait for ever.
 *
 * @example
 * const model = await selectModel({ needs: ['tools'], setting: 'guide.model' });
 */
export async function selectModel(options: SelectModelOptions = {}): Promise<Model> {
  checkOptions(options);
  const { needs = [], minInputTokens = 0, prefer = [], setting } = options;
  const all = await vscode.lm.selectChatModels();
  const fitting = rankModels(all, needs).filter(
    (model) =>
      needs.every((need) => supports(model, need) !== false) &&
      !(model.maxInputTokens < minInputTokens),
  );
  if (!fitting[0]) throw vscode.LanguageModelError.NotFound(explainNoModel(all, options));

  const preferred = [prefer].flat().flatMap((selector) => fitting.filter(matches(selector)));
  const fallback = preferred[0] ?? fitting[0];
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

/** The models, best first. */
export function rankModels(models: readonly Model[], needs: readonly Need[] = []): Model[] {
  const isAuto = (model: Model): boolean => model.vendor === 'copilot' && model.id === 'auto';
  const criteria: ((model: Model) => number | boolean)[] = [
    (model) => needs.every((need) => supports(model, need)),
    (model) => supports(model, 'tools') ?? 0.5,
    isAuto,
    (model) => model.maxInputTokens,
  ];
  return models.toSorted(
    (a, b) => criteria.map((score) => Number(score(b)) - Number(score(a))).find(Boolean) ?? 0,
  );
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

function explainNoModel(all: readonly Model[], options: SelectModelOptions): string {
  if (!all.length) {
    return vscode.l10n.t(
      'No language model is available. Sign in to GitHub Copilot, or add a model with the command "Chat: Manage Language Models", and try again.',
    );
  }
  const { needs = [], minInputTokens } = options;
  const wanted = [
    needs.includes('tools') && vscode.l10n.t('tool calling'),
    needs.includes('images') && vscode.l10n.t('image input'),
    minInputTokens && vscode.l10n.t('room for {0} tokens', minInputTokens),
  ];
  return vscode.l10n.t(
    'No available language model has all that is needed: {0}. Add one with the command "Chat: Manage Language Models", and try again.',
    wanted.filter(Boolean).join(', '),
  );
}

function checkOptions({
  needs = [],
  minInputTokens = 0,
  prefer = [],
  setting,
}: SelectModelOptions) {
  const refuse = (name: string, expected: string): never => {
    throw new TypeError(`selectModel: "${name}" must be ${expected}.`);
  };
  if (!Array.isArray(needs) || !needs.every((need) => Object.hasOwn(CAPABILITIES, need))) {
    refuse('needs', 'an array of "tools" and "images"');
  }
  if (!Number.isFinite(minInputTokens)) refuse('minInputTokens', 'a number');
  if (![prefer].flat().every((selector) => selector && typeof selector === 'object')) {
    refuse('prefer', "a selector such as { family: 'gpt-5' }, or an array of them");
  }
  if (setting !== undefined && typeof setting !== 'string') refuse('setting', 'a string');
}
