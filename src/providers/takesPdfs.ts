import type * as vscode from 'vscode';
import { newerParts } from './hostParts';

/**
 * No API says whether a model reads PDFs, and Copilot's own models and custom endpoints drop one
 * in silence. These are the vendors whose providers pass it on.
 */
const VENDORS = ['anthropic', 'gemini'];

/** Whether a PDF that is sent as a data part reaches the model. */
export const takesPdfs = (model: Pick<vscode.LanguageModelChat, 'vendor'>): boolean =>
  !!newerParts.LanguageModelDataPart && VENDORS.includes(model.vendor);
