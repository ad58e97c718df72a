// How a call and a choice read in the view.
import vscode = require('vscode');
import type { TurnRecord } from '../../record/format';
import type { CallDescription } from '../../tools/traits';
import { markChoice, translateChoice } from '../../turn/pause/choices';

export const getAnswerPrompt = (record: TurnRecord, choice: string): string =>
  markChoice(translateChoice(choice), record.transitions.at(-2)?.at ?? 0);

export const describeEarlierRuns = (runs: readonly unknown[]): string =>
  vscode.l10n.t('Earlier runs of this call: {0}', runs.length);

export const formatCall = (
  input: object,
  _description?: CallDescription,
): { language: string; text: string } => ({
  language: 'json',
  text: JSON.stringify(input, undefined, 2),
});

export async function openInEditor(
  _name: string,
  content: string,
  language: string,
): Promise<void> {
  await vscode.window.showTextDocument(
    await vscode.workspace.openTextDocument({ content, language }),
  );
}
