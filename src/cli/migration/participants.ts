import * as v from 'valibot';
import { isParticipantTool, readDeclaredTools } from '../declaredTools';
import { isLocalized, type PackageJson } from '../PackageJson';

const TEXT = v.optional(v.string());
const DISAMBIGUATION = v.optional(
  v.array(v.object({ description: TEXT, examples: v.optional(v.array(v.string()), []) })),
  [],
);
const COMMAND = v.object({
  name: v.pipe(v.string(), v.regex(/^[^\s/]\S*$/, 'It must be one word, without the slash')),
  description: TEXT,
  sampleRequest: TEXT,
  when: TEXT,
  isSticky: v.optional(v.boolean()),
  disambiguation: DISAMBIGUATION,
});
const ENTRY = v.object({
  id: v.pipe(v.string(), v.nonEmpty('It is empty')),
  name: v.string(),
  fullName: TEXT,
  description: TEXT,
  sampleRequest: TEXT,
  when: TEXT,
  disambiguation: DISAMBIGUATION,
  commands: v.optional(v.array(COMMAND), []),
});

type Entry = v.InferOutput<typeof ENTRY>;

/** A text of the manifest that people read. */
export interface Text {
  english: string;
  /** Whether the manifest has a `%key%` for it. */
  isLocalized: boolean;
}

/** An entry of `contributes.chatParticipants`, with the names of what it becomes. */
export interface Participant {
  id: string;
  name: string;
  /** Its full name as the manifest has it, which may be a `%key%`. */
  label: string;
  title: Text;
  description?: Text;
  sampleRequest?: Text;
  when?: string;
  commands: {
    name: string;
    description?: Text;
    sampleRequest?: Text;
    isSticky?: boolean;
    when?: string;
  }[];
  viewId: string;
  /** In English, since it is for models. */
  tool: {
    name: string;
    title: string;
    description: string;
    commands: { name: string; description?: string }[];
  };
}

export function readParticipants(manifest: PackageJson): Participant[] {
  const entries = manifest.get(['contributes', 'chatParticipants'], v.optional(v.array(ENTRY), []));
  if (!entries.length) {
    throw new Error('package.json has no participant in contributes.chatParticipants.');
  }
  const participants = entries.map((entry) => toParticipant(entry, manifest));
  for (const [index, { id, name }] of participants.entries()) {
    const earlier = participants.slice(0, index);
    if (earlier.some((other) => other.name === name)) {
      throw new Error(`Two participants are named "${name}". Rename one.`);
    }
    if (earlier.some((other) => other.id === id)) {
      throw new Error(`Two participants have the id "${id}". Change one.`);
    }
  }
  return participants;
}

/** VS Code keeps the names that start with `copilot_` and `vscode_` to itself. */
export const getToolName = (name: string): string =>
  /^(copilot|vscode)(_|$)/.test(name) ? `ask_${name}` : `${name}_ask`;

const toLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

function toParticipant(entry: Entry, manifest: PackageJson): Participant {
  const { id, when } = entry;
  const name = manifest.localize(entry.name);
  if (!/^[\w-]+$/.test(name)) {
    throw new Error(
      `VS Code refuses the name "${name}" of a participant: it may have only letters, digits, "_" and "-".`,
    );
  }
  const toText = (text = ''): Text | undefined => {
    const english = manifest.localize(text).trim();
    return english ? { english, isLocalized: isLocalized(text) } : undefined;
  };
  /** Some sample requests start as they would be typed, with `@name /command`. */
  const toSample = (text: string | undefined, command?: string): Text | undefined => {
    const sample = toText(text);
    let english = `${sample?.english ?? ''} `;
    for (const start of [`@${name} `, `/${command} `]) {
      if (english.startsWith(start)) english = english.slice(start.length).trimStart();
    }
    return sample && { ...sample, english: english.trim() };
  };
  const title = toText(entry.fullName) ?? { english: name, isLocalized: false };
  const commands = entry.commands.map((command) => ({
    name: command.name,
    description: toText(command.description),
    sampleRequest: toSample(command.sampleRequest, command.name),
    isSticky: command.isSticky,
    when: when && command.when ? `(${when}) && (${command.when})` : (when ?? command.when),
  }));
  return {
    id,
    name,
    label: entry.fullName || name,
    title,
    description: toText(entry.description),
    sampleRequest: toSample(entry.sampleRequest),
    when,
    commands,
    viewId: `${id}.chat`,
    tool: {
      name: getToolName(name),
      title: toLine(title.english),
      description:
        findDeclaredDescription(manifest, name) ||
        describeTool(entry, `${toLine(title.english)} (@${name})`, manifest),
      commands: commands.map(({ name, description }) => ({
        name,
        description: description && toLine(description.english),
      })),
    },
  };
}

/** The author may have reworded the entry that an earlier run wrote. */
function findDeclaredDescription(manifest: PackageJson, name: string): string {
  const declared = readDeclaredTools(manifest).find((tool) => tool.name === getToolName(name));
  return declared && isParticipantTool(declared)
    ? manifest.localize(declared.modelDescription ?? '')
    : '';
}

function describeTool(entry: Entry, who: string, manifest: PackageJson): string {
  const toEnglish = (text = '') => toLine(manifest.localize(text));
  const toSentence = (text?: string) => toEnglish(text).replace(/[^.!?。]$/, '$&.');
  const describeUses = (uses: Entry['disambiguation'], lead: string) =>
    uses.flatMap(({ description, examples }) => [
      description && `${lead}: ${toSentence(description)}`,
      examples.length && `Examples: ${examples.map((text) => `"${toEnglish(text)}"`).join(' ')}`,
    ]);
  // VS Code chose a command by itself only if it had a disambiguation. Another may be /deploy.
  const onRequest = entry.commands.flatMap(({ name, disambiguation }) =>
    disambiguation.length ? [] : `"${name}"`,
  );
  return [
    `Asks ${who} and returns its answer.`,
    toSentence(entry.description),
    ...describeUses(entry.disambiguation, 'When to use it'),
    ...entry.commands.flatMap((command) =>
      describeUses(command.disambiguation, `When to use its command "${command.name}"`),
    ),
    onRequest.length &&
      `Set "command" to ${onRequest.join(' or ')} only if the user asks for that command.`,
  ]
    .filter(Boolean)
    .join(' ');
}
