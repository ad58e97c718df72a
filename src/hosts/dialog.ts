import vscode = require('vscode');

export const ASKS_IN_DIALOG = Symbol.for('chat-turn-machine.asksInDialog');

/** Asks a person the question of a pause. It gives `undefined` if they dismiss it. */
export async function askInDialog(pause: {
  message: string;
  choices: string[];
}): Promise<string | undefined> {
  return vscode.window.showWarningMessage(pause.message, { modal: true }, ...pause.choices);
}
