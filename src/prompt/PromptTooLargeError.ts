import vscode = require('vscode');
import type { Blocks } from './planner/planPrompt';
import { sumTokens } from './planner/shares';

/** What must stay in a request doesn't fit the model's window. */
export class PromptTooLargeError extends Error {
  override readonly name = 'PromptTooLargeError';

  constructor({ renderer, tools, promptText, question, rounds, closing }: Blocks) {
    const parts = [
      {
        tokens: renderer.tools(tools).tokens,
        label: vscode.l10n.t('Tool definitions'),
        advice: vscode.l10n.t(
          'The tool definitions take the most. Offer fewer tools, or choose a model with a larger window.',
        ),
      },
      {
        tokens: promptText?.tokens ?? 0,
        label: vscode.l10n.t("The participant's prompt"),
        advice: vscode.l10n.t(
          "The participant's prompt takes the most. Shorten that, or choose a model with a larger window.",
        ),
      },
      {
        tokens: sumTokens(question),
        label: vscode.l10n.t('The question'),
        advice: vscode.l10n.t('Shorten the question, or choose a model with a larger window.'),
      },
      {
        tokens: (rounds.at(-1)?.least ?? 0) + (closing?.tokens ?? 0),
        label: vscode.l10n.t("The model's last response"),
        advice: vscode.l10n.t(
          "The calls of the model's last response take the most. Ask for less at once, or choose a model with a larger window.",
        ),
      },
    ].filter(({ tokens }) => tokens);
    const problem = vscode.l10n.t(
      'This request needs {0} tokens, but the model takes {1} ({2}).',
      sumTokens(parts),
      renderer.window,
      parts.map(({ label, tokens }) => `${label}: ${tokens}`).join('; '),
    );
    super(`${problem} ${parts.reduce((a, b) => (b.tokens > a.tokens ? b : a)).advice}`);
  }
}
