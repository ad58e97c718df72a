import vscode = require('vscode');
import type { RequestBlocks } from './blocks/BlockCache';
import { sumTokens } from './planner/planAttachments';
import { present, type Section, type SectionKind } from './Section';

/** What must stay in a request doesn't fit the model's window. */
export class PromptTooLargeError extends Error {
  override readonly name = 'PromptTooLargeError';

  constructor({ required, rounds, renderer: { window } }: RequestBlocks) {
    const newest = rounds.at(-1);
    const sections = present<Pick<Section, 'info' | 'tokens'>>(
      ...required,
      newest && { info: newest.whole.info, tokens: newest.least },
    );
    const sizes = new Map<string, number>();
    for (const { info, tokens } of sections) {
      const { label } = explain(info.kind);
      if (tokens) sizes.set(label, (sizes.get(label) ?? 0) + tokens);
    }
    const problem = vscode.l10n.t(
      'This request needs {0} tokens, but the model takes {1} ({2}).',
      sumTokens(sections),
      window,
      [...sizes].map((size) => size.join(': ')).join('; '),
    );
    const largest = sections.reduce((a, b) => (b.tokens > a.tokens ? b : a));
    super(`${problem} ${explain(largest.info.kind).advice}`);
  }
}

/** What a person calls a part of the request, and what they can do if it is the largest. */
function explain(kind: SectionKind): { label: string; advice: string } {
  switch (kind) {
    case 'tools':
      return {
        label: vscode.l10n.t('Tool definitions'),
        advice: vscode.l10n.t(
          'The tool definitions take the most. Offer fewer tools, or choose a model with a larger window.',
        ),
      };
    case 'prompt':
      return {
        label: vscode.l10n.t("The participant's prompt"),
        advice: vscode.l10n.t(
          "The participant's prompt takes the most. Shorten that, or choose a model with a larger window.",
        ),
      };
    case 'question':
      return {
        label: vscode.l10n.t('The question'),
        advice: vscode.l10n.t('Shorten the question, or choose a model with a larger window.'),
      };
    case 'round':
      return {
        label: vscode.l10n.t("The model's last response"),
        advice: vscode.l10n.t(
          "The calls of the model's last response take the most. Ask for less at once, or choose a model with a larger window.",
        ),
      };
    default:
      return {
        label: vscode.l10n.t('Other text'),
        advice: vscode.l10n.t('Choose a model with a larger window.'),
      };
  }
}
