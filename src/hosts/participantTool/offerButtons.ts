import vscode = require('vscode');
import { getErrorMessage } from '../../util/errors';

/** More don't fit in a notification. */
const BUTTONS_IN_ONE = 3;

/** Shows a response's buttons in notifications, since a tool's result cannot hold any. */
export function offerButtons(title: string, commands: readonly vscode.Command[]): void {
  for (let start = 0; start < commands.length; start += BUTTONS_IN_ONE) {
    void offer(title, commands.slice(start, start + BUTTONS_IN_ONE));
  }
}

async function offer(title: string, commands: readonly vscode.Command[]): Promise<void> {
  const items = commands.map((command) => ({ title: command.title, command }));
  const message = vscode.l10n.t('{0} offers this with its answer.', title);
  const { command } = (await vscode.window.showInformationMessage(message, ...items)) ?? {};
  try {
    if (command) {
      await vscode.commands.executeCommand(command.command, ...(command.arguments ?? []));
    }
  } catch (error) {
    // A dialog shows the error as text. A notification would turn links in it into commands.
    const failed = vscode.l10n.t('The command failed.');
    void vscode.window.showErrorMessage(failed, { modal: true, detail: getErrorMessage(error) });
  }
}
