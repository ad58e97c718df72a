// The custom agent and the skills. Each names the tool in its body, since the Copilot harness may
// keep an extension's tools behind a search.
import { stringify } from 'yaml';
import type { Participant } from './participants';

export interface PromptFile {
  contribution: 'chatAgents' | 'chatSkills';
  path: string;
  text: string;
  when?: string;
  /** What a user typed for it until now. */
  origin: string;
}

/** VS Code's limits for a skill. */
const MAX_NAME = 64;
const MAX_DESCRIPTION = 1024;

const RELAY_RULES = [
  '- Put the absolute paths of any files that the user attached in `files`.',
  '- If an earlier result of this tool in this chat named a `conversation` for further questions, pass it.',
  '- If a result says that the answer is not complete, call the tool again as it says, until you have every page.',
  "- Reply with the tool's whole answer, word for word, and its references and follow-ups. Leave out the closing note in square brackets, and add nothing of your own.",
  '- If the tool fails, tell the user its error. Do not answer in its place.',
];

/** @param toolName The tool's `toolReferenceName`: the harness knows it by no other. */
export function createAgent(participant: Participant, toolName: string): PromptFile {
  const { name, when, commands, tool } = participant;
  const description = participant.description?.english.replace(/\s+/g, ' ') ?? `Ask ${tool.title}`;
  const header = { name: tool.title, description, tools: [toolName] };
  const body = [
    `You pass messages between the user and ${tool.title}, which you reach through the tool \`${toolName}\`.`,
    'Call that tool for every message of the user, and never answer from your own knowledge.',
    '',
    "- Put the user's message in `question`, word for word.",
    // A skill's body is loaded only if the model asks for it, so the agent must know them too.
    ...commands.map(
      (command) =>
        `- If it starts with \`/${getSkillName(participant, command.name)}\` or \`/${command.name}\`, ` +
        `set \`command\` to \`${command.name}\`, and put the rest in \`question\`.`,
    ),
    ...RELAY_RULES,
  ];
  const path = `agents/${toKebabCase(name) || name}.agent.md`;
  return { contribution: 'chatAgents', path, text: toText(header, body), when, origin: `@${name}` };
}

export function createSkills(participant: Participant, toolName: string): PromptFile[] {
  return participant.commands.map(({ name: command, when }, index) => {
    const { description } = participant.tool.commands[index]!;
    const origin = `@${participant.name} /${command}`;
    const name = getSkillName(participant, command);
    if (!toKebabCase(command) || name.length > MAX_NAME) {
      throw new Error(
        `VS Code would refuse a skill for ${origin}: its name may have only a to z, digits and "-", ` +
          `and at most ${MAX_NAME} of them. Rename the command, or pass --no-skills.`,
      );
    }
    const summary = `${participant.tool.title}: ${description ?? `the command /${command}`}`;
    const header = {
      name,
      description: summary.slice(0, MAX_DESCRIPTION).toWellFormed(),
      // A command ran only when the user typed it, and it may be one such as /deploy.
      'disable-model-invocation': true,
    };
    const body = [
      `Call the tool \`${toolName}\` with \`command\` set to \`${command}\`.`,
      '',
      `- Put the user's request in \`question\`, word for word but without \`/${name}\`. It may be empty.`,
      ...RELAY_RULES,
    ];
    // VS Code names a skill after its folder.
    const path = `skills/${name}/SKILL.md`;
    return { contribution: 'chatSkills', path, text: toText(header, body), when, origin };
  });
}

/** All extensions' skills share one list, so each starts with its participant's name. */
export const getSkillName = ({ name }: Participant, command: string): string =>
  toKebabCase(`${name} ${command}`);

const toKebabCase = (text: string): string =>
  (text.replace(/([a-z\d])([A-Z])/g, '$1 $2').match(/[a-z\d]+/gi) ?? []).join('-').toLowerCase();

const toText = (header: object, body: readonly string[]): string =>
  `---\n${stringify(header, { lineWidth: 0, singleQuote: true })}---\n\n${body.join('\n')}\n`;
