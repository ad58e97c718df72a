import vscode = require('vscode');
import { canManageModels, getKey } from './selectModel';

export { MANAGE_MODELS } from './selectModel';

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

/** What a button beside a failure can do. */
export type FaultAction = 'enterKey' | 'retry' | 'pickModel' | 'newChat' | 'addModel';

/** The buttons for a fault, the likeliest to help first. With no model, none could be chosen. */
export async function suggestActions(
  kind: FaultKind,
  model?: vscode.LanguageModelChat,
): Promise<FaultAction[]> {
  if (!model) return (await canManageModels()) ? ['addModel'] : [];
  if (kind === 'permission' && getKey(model)) return ['enterKey', 'pickModel'];
  if (kind === 'quota' || kind === 'unavailable') return ['pickModel', 'retry'];
  if (kind === 'tooLong' || kind === 'refused') return ['newChat', 'pickModel'];
  return kind === 'filtered' ? [] : ['retry', 'pickModel'];
}
