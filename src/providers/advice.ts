import vscode = require('vscode');
import type { FaultKind } from './ErrorPattern';

/** What the user can do about a fault of this kind. */
export function adviseOn(kind: FaultKind): string | undefined {
  switch (kind) {
    case 'quota':
      return vscode.l10n.t(
        'Your quota for this model is used up. Choose another model, or wait until it resets.',
      );
    case 'rateLimit':
      return vscode.l10n.t(
        'The model is rate limited. Wait a moment and try again, or choose another model.',
      );
    case 'permission':
      return vscode.l10n.t(
        'This extension has no permission to use the model. Sign in or allow it, then try again.',
      );
    case 'unavailable':
      return vscode.l10n.t('The model is not available. Choose another model.');
    case 'filtered':
      return vscode.l10n.t(
        "The model's content filter stopped the response. Try rephrasing the question.",
      );
    case 'tooLong':
      return vscode.l10n.t(
        'The request is too long for the model. Start a new chat, or attach less.',
      );
    case 'refused':
      return vscode.l10n.t(
        'The provider refused the request. Start a new chat, or choose another model.',
      );
    case 'outage':
    case 'stalled':
      return vscode.l10n.t('The model could not be reached, or broke off. Try again in a moment.');
    case 'other':
      return undefined;
  }
}
