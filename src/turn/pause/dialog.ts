import vscode = require('vscode');
import { isBlank } from '../../util/markdown';
import { toPlainText } from '../../util/toPlainText';
import { translateChoice } from './choices';

/**
 * Set on a request that a model made, such as one through a tool. Only a person may answer a pause,
 * so its turn asks in dialogs, and never goes on from an earlier pause.
 */
export const ASKS_IN_DIALOG = Symbol.for('chat-turn-machine.asksInDialog');

/** Asks a pause's question where there is no chat to wait in. Gives `undefined` if it is dismissed. */
export async function askInDialog(pause: {
  message: string;
  choices?: readonly string[];
  text?: boolean;
}): Promise<string | undefined> {
  const { choices = [], text } = pause;
  const message = toPlainText(pause.message);
  if (choices.length) {
    const labels = choices.map(translateChoice);
    const other = text ? [vscode.l10n.t('Type an answer…')] : [];
    const buttons = [...labels, ...other];
    const pressed = await vscode.window.showWarningMessage(message, { modal: true }, ...buttons);
    if (pressed === undefined) return undefined;
    if (!other.includes(pressed)) return choices[labels.indexOf(pressed)];
  }
  // An input box makes links of markdown in its prompt, command links too.
  const prompt = message.replaceAll('](', '] (');
  const typed = await vscode.window.showInputBox({ prompt, ignoreFocusOut: true });
  return typed === undefined || isBlank(typed) ? undefined : typed.trim();
}
