// The steps for code that could not be read, or in which no place for the new lines was found.
import { quote, toIdentifier, writeTool, writeView, type Names } from './code';
import type { Migration, Step } from './Migration';
import type { Participant } from './participants';

/** @param shared The file of `chatViews`, if other steps reach the view through that. */
export function describeGeneralSteps(
  { library }: Migration,
  participant: Participant,
  wanted: { view: boolean; tool: boolean },
  shared?: string,
): Step[] {
  const imports = new Map<string, Set<string>>([[library, new Set(['createChatParticipant'])]]);
  const names: Names = {
    context: 'context',
    handler: 'handler',
    import(name, from) {
      imports.set(from, (imports.get(from) ?? new Set<string>()).add(name));
      return name;
    },
  };
  const identifier = toIdentifier(participant);
  const view = wanted.view ? writeView(participant, names, library) : [];
  const tool = wanted.tool ? writeTool(participant, names, library, `${identifier}Tool`) : [];
  if (wanted.view && shared) view[0] = `chatViews.${identifier} = ${view[0]}`;
  const lines = [...imports].map(
    ([from, all]) => `import { ${[...all].join(', ')} } from ${quote(from)};`,
  );
  return [
    {
      text:
        `In the file that creates @${participant.name}, import these${wanted.view && shared ? `, and chatViews from ${shared}` : ''}. Call this ` +
        "createChatParticipant in place of VS Code's, which throws in an editor that has no participants:",
      code: lines.join('\n'),
    },
    {
      text:
        "Add this where activate runs it, with the extension's context as `context` and the " +
        "participant's handler as `handler`. If it has an iconPath or a followupProvider, pass them as `icon` and `followupProvider`:",
      code: [...view, ...tool].join('\n').replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length)),
    },
  ];
}

/** What would have been looked for in the source. */
export const GENERAL_NOTES = [
  'Your source was not read, since that takes TypeScript 5 or 6 in node_modules. For steps that fit ' +
    'it, run "npm install --no-save typescript@6", then migrate again, then "npm install".',
  'Search your code for "workbench.action.chat." and "workbench.panel.chat.". Where that opens the chat with your @name, call ' +
    'ask(prompt, { command }) of what registerChatView returns, or show({ draft }) for isPartialQuery.',
  "Search it for vendor: 'copilot'. In a handler, write request.model. Elsewhere, write await selectModel().",
  'Search it for onDidReceiveFeedback, and give the same listener to onDidReceiveFeedback of the view.',
];
