import vscode = require('vscode');
import { translateChoice } from '../states/choices';
import { getTurnRecord } from '../record/read';

/**
 * What the user can click after a turn: the choices of a pause, or Continue after a limit. The
 * library's own choices are in the user's language. Sending a follow-up's `prompt` picks it.
 *
 * @example
 * participant.followupProvider = { provideFollowups: getFollowups };
 */
export function getFollowups(result: vscode.ChatResult): vscode.ChatFollowup[] {
  const record = getTurnRecord(result);
  if (record?.paused) return record.paused.choices.map((one) => ({ prompt: translateChoice(one) }));
  return record?.outcome === 'roundLimit' ? [{ prompt: vscode.l10n.t('Continue') }] : [];
}
