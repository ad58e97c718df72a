import vscode = require('vscode');
import { markChoice, translateChoice } from '../pause/choices';
import { escapeMarkdown } from '../../util/markdown';

const SEND = 'workbench.action.chat.open';

/**
 * The choices of a pause as links that send them. After a reload VS Code shows no follow-ups, and
 * disables buttons, but links still work. The markdown is trusted, so it holds nothing else.
 *
 * @param address What a request must start with to reach the participant, such as `@guide /fix`.
 * @param enteredAt When the state that paused was entered.
 */
export function choiceLinks(
  address: string,
  choices: readonly string[],
  enteredAt: number,
): vscode.MarkdownString {
  const links = choices.map(translateChoice).map((choice) => {
    const args = JSON.stringify([
      {
        query: `${address} ${markChoice(choice, enteredAt)}`,
      },
    ]);
    // VS Code decodes the arguments twice, so a percent sign goes as a JSON escape.
    const query = encodeURIComponent(args.replaceAll('%', '\\u0025'));
    return `[${escapeMarkdown(choice)}](<command:${SEND}?${query}>)`;
  });
  const markdown = new vscode.MarkdownString(`\n\n${links.join(' · ')}`);
  markdown.isTrusted = { enabledCommands: [SEND] };
  return markdown;
}
