import { runTurn } from 'chat-turn-machine';
import * as vscode from 'vscode';
import * as z from 'zod';
import { chooseModel } from './models';

const Description = z.object({
  summary: z.string().describe('One sentence.'),
  keywords: z.array(z.string()).max(5),
});

/** A command with no chat: one turn, whose output is data. */
export async function describeFile(): Promise<void> {
  const uri = vscode.window.activeTextEditor?.document.uri;
  if (!uri) throw new Error('Open a file first.');
  const model = await chooseModel();

  const progress = {
    location: vscode.ProgressLocation.Notification,
    title: 'Describing the file',
    cancellable: true,
  };
  await vscode.window.withProgress(progress, async (_progress, token) => {
    try {
      const question = 'Describe the attached file.';
      const { output } = await runTurn({
        model,
        question,
        attachments: [uri],
        output: Description,
        token,
      });
      // A notification would turn links in the model's text into commands. A dialog shows it as text.
      const detail = `Keywords: ${output.keywords.join(', ')}`;
      void vscode.window.showInformationMessage(output.summary, { modal: true, detail });
    } catch (error) {
      if (!token.isCancellationRequested) throw error;
    }
  });
}
