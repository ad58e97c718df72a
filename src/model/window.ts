import type * as vscode from 'vscode';

/**
 * The tokens that a request to a model may have.
 *
 * @param caps Lower limits: the author's, the user's, and any that a provider has named.
 */
export function windowOf(
  model: Pick<vscode.LanguageModelChat, 'maxInputTokens'>,
  ...caps: (number | undefined)[]
): number {
  return Math.min(model.maxInputTokens, ...caps.map((cap) => cap ?? Infinity));
}
