// What `migrate` cannot do for the author.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import type { PackageJson } from '../PackageJson';
import { readDeclaredTools } from '../updateManifest';
import type { Participant } from './participants';
import type { PromptFile } from './promptFiles';

interface Migration {
  folder: string;
  manifest: PackageJson;
  participants: readonly Participant[];
  files: readonly PromptFile[];
  chatOpeners: readonly string[];
}

export function describeManualSteps(migration: Migration): string {
  const steps = [
    ...checkDependency(migration),
    ...checkIgnoreFile(migration),
    ...checkCommands(migration),
    ...checkProposals(migration),
    ...migration.chatOpeners,
  ];
  return steps.length
    ? ['Left for you to do:', ...steps.map((step) => `- ${step}`)].join('\n')
    : '';
}

function checkDependency({ manifest }: Migration): string[] {
  const isInstalled = ['dependencies', 'devDependencies'].some((key) =>
    manifest.get([key, 'chat-turn-machine'], v.unknown()),
  );
  return isInstalled ? [] : ['Run "npm install chat-turn-machine".'];
}

function checkIgnoreFile({ folder, files }: Migration): string[] {
  const path = join(folder, '.vscodeignore');
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split(/\s*\n/) : [];
  return [...new Set(files.map((file) => file.path.split('/')[0]))].flatMap((top) => {
    const hides = new RegExp(`^(\\*\\*/)*(\\*\\*?|\\*\\.md|${top}(/.*)?)$`);
    const pattern = lines.find((line) => hides.test(line));
    if (!pattern || lines.some((line) => line.startsWith(`!${top}`))) return [];
    return [`Add the line "!${top}/**" to .vscodeignore, where "${pattern}" leaves ${top}/ out.`];
  });
}

const WITH_COMMANDS = v.object({
  properties: v.object({ command: v.object({ enum: v.array(v.string()) }) }),
});

/** A command that was added after an earlier run gets its skill, but the tool is the author's by now. */
function checkCommands({ manifest, participants }: Migration): string[] {
  return participants.flatMap(({ tool, commands }) => {
    const declared = readDeclaredTools(manifest).find(({ name }) => name === tool.name);
    if (!declared) return [];
    const schema = declared.inputSchema;
    const known = v.is(WITH_COMMANDS, schema) ? schema.properties.command.enum : [];
    return commands
      .filter(({ name }) => !known.includes(name))
      .map(
        ({ name }) =>
          `Add "${name}" to the commands of ${tool.name} in your code. Then run "manifest" on that ` +
          'file, or delete the tool from package.json and run "migrate" again.',
      );
  });
}

function checkProposals({ manifest }: Migration): string[] {
  return manifest
    .get(['enabledApiProposals'], v.optional(v.array(v.string()), []))
    .filter((name) => /^(chat|defaultChat)Participant/.test(name))
    .map(
      (name) =>
        `Check what the handler uses of the proposal ${name}. The view and the tool give it only the stable API.`,
    );
}
