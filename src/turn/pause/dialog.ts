import vscode = require('vscode');
import { showDialog, withoutLinks } from '../../util/dialog';
import { isBlank, toPlainText } from '../../util/markdown';
import { translateChoice, type Pause } from '../../states/choices';

/**
 * Set on a request that a model made, such as one through a tool. Only a person may answer a pause,
 * so its turn asks in dialogs, and never goes on from an earlier pause.
 */
export const ASKS_IN_DIALOG = Symbol.for('chat-turn-machine.asksInDialog');

/** Asks a pause's question where there is no chat to wait in. Gives `undefined` if it is dismissed. */
export async function askInDialog(pause: Pause): Promise<string | undefined> {
  const { choices = [], text } = pause;
  const message = toPlainText(pause.message);
  if (choices.length) {
    const labels = choices.map(translateChoice);
    const other = text ? [vscode.l10n.t('Type an answer…')] : [];
    const buttons = [...labels, ...other];
    const document = { name: vscode.l10n.t('Question'), text: pause.message, language: 'markdown' };
    const pressed = await showDialog({ message, document, buttons });
    if (pressed === undefined) return undefined;
    if (!other.includes(pressed)) return choices[labels.indexOf(pressed)];
  }
  const typed = await vscode.window.showInputBox({
    prompt: withoutLinks(message),
    ignoreFocusOut: true,
  });
  return typed === undefined || isBlank(typed) ? undefined : typed.trim();
}
