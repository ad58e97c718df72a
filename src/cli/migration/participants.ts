import * as v from 'valibot';
import type { PackageJson } from '../PackageJson';
import { readDeclaredTools } from '../updateManifest';

const TEXT = v.optional(v.string());
const DISAMBIGUATION = v.optional(
  v.array(v.object({ description: TEXT, examples: v.optional(v.array(v.string()), []) })),
  [],
);
const NAME = v.pipe(
  v.string(),
  v.regex(
    /^[\w-]+$/,
    ({ received }) =>
      `VS Code refuses the name ${received}: it may have only letters, digits, "_" and "-"`,
  ),
);
const COMMAND = v.object({
  name: v.pipe(v.string(), v.regex(/^[^\s/]\S*$/, 'It must be one word, without the slash')),
  description: TEXT,
  when: TEXT,
  disambiguation: DISAMBIGUATION,
});
const ENTRY = v.object({
  id: v.pipe(v.string(), v.nonEmpty('It is empty')),
  name: NAME,
  fullName: TEXT,
  description: TEXT,
  when: TEXT,
  disambiguation: DISAMBIGUATION,
  commands: v.optional(v.array(COMMAND), []),
});

/** An entry of `contributes.chatParticipants` in English, with the names of what it becomes. */
export interface Participant {
  id: string;
  name: string;
  /** Its full name as the manifest has it, which may be a `%key%`. */
  label: string;
  description: string;
  when?: string;
  commands: { name: string; description?: string; when?: string }[];
  viewId: string;
  tool: { name: string; title: string; description: string };
}

export function readParticipants(manifest: PackageJson): Participant[] {
  const entries = manifest.get(['contributes', 'chatParticipants'], v.optional(v.array(ENTRY), []));
  if (!entries.length) {
    throw new Error('package.json has no participant in contributes.chatParticipants.');
  }
  const repeated = entries.find(({ name }, i) => entries.findIndex((e) => e.name === name) < i);
  if (repeated) throw new Error(`Two participants are named "${repeated.name}". Rename one.`);
  return entries.map((entry) => toParticipant(entry, manifest));
}

function toParticipant(entry: v.InferOutput<typeof ENTRY>, manifest: PackageJson): Participant {
  const { id, name, when } = entry;
  const toLine = (text = '') => manifest.localize(text).replace(/\s+/g, ' ').trim();
  const toSentence = (text?: string) => toLine(text).replace(/[^.!?。]$/, '$&.');
  const label = entry.fullName || name;
  const title = toLine(label);

  const describeUses = (uses: typeof entry.disambiguation, lead: string) =>
    uses.flatMap(({ description, examples }) => [
      description && `${lead}: ${toSentence(description)}`,
      examples.length && `Examples: ${examples.map((text) => `"${toLine(text)}"`).join(' ')}`,
    ]);
  const description = [
    `Asks ${title} (@${name}) and returns its answer.`,
    toSentence(entry.description),
    ...describeUses(entry.disambiguation, 'When to use it'),
    ...entry.commands.flatMap((command) =>
      describeUses(command.disambiguation, `When to use its command "${command.name}"`),
    ),
  ];
  // VS Code keeps the names that start with `copilot_` and `vscode_` to itself.
  const toolName = /^(copilot|vscode)(_|$)/.test(name) ? `ask_${name}` : `${name}_ask`;
  const declared = readDeclaredTools(manifest).find((tool) => tool.name === toolName);

  return {
    id,
    name,
    label,
    description: toLine(entry.description) || `Ask ${title}`,
    when,
    commands: entry.commands.map((command) => ({
      name: command.name,
      description: toLine(command.description) || undefined,
      when: when && command.when ? `(${when}) && (${command.when})` : (when ?? command.when),
    })),
    viewId: `${id}.chat`,
    tool: {
      name: toolName,
      title,
      description:
        manifest.localize(declared?.modelDescription ?? '') ||
        description.filter(Boolean).join(' '),
    },
  };
}
