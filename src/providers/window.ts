import type * as vscode from 'vscode';

/**
 * Copilot puts a system message of about 205 tokens before ours, which `maxInputTokens` doesn't
 * allow for, and it charges for that message twice. The rest is room for its wording to grow. Any
 * vendor's models may pass through that code, so the margin is kept for all.
 */
const HIDDEN_TOKENS = 450;
/** For small differences between its count and ours, which add up over many messages. */
const ROUNDING_SHARE = 0.01;
/** No real model is this small. The margin never cuts below it, so scripted ones stay usable. */
export const TINY_WINDOW = 1000;
/** A model doesn't say where its cheaper tier ends. This is the lowest that we know of. */
const CHEAPER_TIER = 200_000;

/**
 * The tokens that a model takes. If it has a dearer tier for long prompts, `maxInputTokens` is that
 * tier's, but Copilot trims requests to the cheaper one unless the user has picked a size.
 */
export function getInputLimit(model: vscode.LanguageModelChat, picked?: number): number {
  const hasTiers = (model as { longContextInputCost?: number }).longContextInputCost !== undefined;
  return Math.min(model.maxInputTokens, picked ?? (hasTiers ? CHEAPER_TIER : Infinity));
}

/** The part of a model's limit that our own messages and tools may take. */
export function getUsableWindow(limit: number): number {
  const safe = Math.floor(limit * (1 - ROUNDING_SHARE)) - HIDDEN_TOKENS;
  return Math.max(safe, Math.min(limit, TINY_WINDOW));
}
