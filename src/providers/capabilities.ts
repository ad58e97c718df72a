// What a model can do. VS Code's stable types lack most of these fields, and old versions lack them too.
import type * as vscode from 'vscode';
import { newerParts } from './hostParts';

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
export const deniesTools = (model: vscode.LanguageModelChat): boolean =>
  supports(model, 'tools') === false;

/**
 * Whether a PDF that is sent as a data part reaches the model. Copilot's own models and custom
 * endpoints drop one in silence. The providers of these vendors pass it on.
 */
export const takesPdfs = (model: Pick<vscode.LanguageModelChat, 'vendor'>): boolean =>
  !!newerParts.LanguageModelDataPart &&
  (supports(model, 'pdfs') ?? ['anthropic', 'gemini', 'google'].includes(model.vendor));
