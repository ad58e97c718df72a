// What a model can do. VS Code's stable types lack most of these fields, and old versions lack them too.
import type * as vscode from 'vscode';
import { chatApi } from '../util/chatApi';
import { newerParts } from './hostParts';

type Model = vscode.LanguageModelChat;

/** The fields of `model.capabilities`. Only the models of `fromAiSdk` have the last. */
const FIELDS = {
  tools: 'supportsToolCalling',
  images: 'supportsImageToText',
  pdfs: 'supportsPdfs',
};

/** `undefined` if the model doesn't say. */
export const supports = (model: object, what: keyof typeof FIELDS): boolean | undefined =>
  (model as { capabilities?: Record<string, boolean> }).capabilities?.[FIELDS[what]];

/** Copilot strips the tools from a request to such a model. */
export const deniesTools = (model: Model): boolean => supports(model, 'tools') === false;

/**
 * Whether a PDF that is sent as a data part reaches the model. Copilot's own models and custom
 * endpoints drop one in silence. The providers of these vendors pass it on.
 */
export const takesPdfs = (model: Pick<Model, 'vendor'>): boolean =>
  !!newerParts.LanguageModelDataPart &&
  (supports(model, 'pdfs') ?? ['anthropic', 'gemini', 'google'].includes(model.vendor));

/** Copilot's o1 models refuse requests with tools. */
const isO1 = ({ vendor, family }: Model): boolean => vendor === 'copilot' && /^o1/.test(family);

/** The model to use with tools: this one, or for an o1 another of Copilot's, if there is one. */
export async function modelForTools(model: Model): Promise<Model> {
  if (!isO1(model)) return model;
  try {
    const all = await chatApi.lm.selectChatModels({ vendor: 'copilot' });
    const others = all.filter((other) => !isO1(other));
    return others.find(({ family }) => family === 'gpt-4o') ?? others[0] ?? model;
  } catch {
    return model;
  }
}

/** The context size that the user picked for the model of a participant's request. */
export function chosenWindow(request: object): number | undefined {
  const { modelConfiguration } = request as { modelConfiguration?: { contextSize?: unknown } };
  const size = Number(modelConfiguration?.contextSize);
  return size > 0 ? size : undefined;
}

/** A model doesn't say where its cheaper tier ends. This is the lowest that we know of. */
const CHEAPER_TIER = 200_000;

/**
 * The tokens that a model takes. If it has a dearer tier for long prompts, `maxInputTokens` is that
 * tier's, but Copilot trims requests to the cheaper one unless the user has picked a size.
 */
export function getInputLimit(model: Pick<Model, 'maxInputTokens'>, picked?: number): number {
  const hasTiers = (model as { longContextInputCost?: number }).longContextInputCost !== undefined;
  return Math.min(model.maxInputTokens, picked ?? (hasTiers ? CHEAPER_TIER : Infinity));
}
