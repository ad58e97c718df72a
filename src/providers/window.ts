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

/**
 * The tokens that a request to a model may have.
 *
 * @param caps Lower limits: the author's, the user's, and any that a provider has named. Each
 * stands in for the model's own figure, so the margin comes off it too.
 */
export function getUsableWindow(
  model: Pick<vscode.LanguageModelChat, 'maxInputTokens'>,
  ...caps: (number | undefined)[]
): number {
  const limit = Math.min(model.maxInputTokens, ...caps.map((cap) => cap ?? Infinity));
  const safe = Math.floor(limit * (1 - ROUNDING_SHARE)) - HIDDEN_TOKENS;
  return Math.max(safe, Math.min(limit, TINY_WINDOW));
}
