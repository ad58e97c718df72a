import vscode = require('vscode');

/** Why a model gave no response. */
export type FaultKind =
  | 'quota'
  | 'rateLimit'
  | 'permission'
  | 'unavailable'
  | 'filtered'
  | 'tooLong'
  | 'refused'
  | 'outage'
  | 'stalled'
  | 'other';

/** What the user can do about a fault of this kind. */
export function adviseOn(kind: FaultKind): string | undefined {
  const advice: Partial<Record<FaultKind, string>> = {
    quota: vscode.l10n.t(
      'Your quota for this model is used up. Choose another model, or wait until it resets.',
    ),
    rateLimit: vscode.l10n.t(
      'The model is rate limited. Wait a moment and try again, or choose another model.',
    ),
    permission: vscode.l10n.t(
      'This extension has no permission to use the model. Sign in or allow it, then try again.',
    ),
    unavailable: vscode.l10n.t('The model is not available. Choose another model.'),
    filtered: vscode.l10n.t(
      "The model's content filter stopped the response. Try rephrasing the question.",
    ),
    tooLong: vscode.l10n.t(
      'The request is too long for the model. Start a new chat, or attach less.',
    ),
    refused: vscode.l10n.t(
      'The provider refused the request. Start a new chat, or choose another model.',
    ),
    outage: vscode.l10n.t('The model could not be reached, or broke off. Try again in a moment.'),
  };
  return advice[kind === 'stalled' ? 'outage' : kind];
}
