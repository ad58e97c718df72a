// The command `migrate`. It only ever adds to package.json, and only reads the author's code.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { formatDiff, writeChanges, type Change } from '../changes';
import { getReferenceName, isParticipantTool, readDeclaredTools } from '../declaredTools';
import { PackageJson } from '../PackageJson';
import { loadTypeScript } from '../typeScript';
import { addPromptFile, addTool, addViews, isToolEdited } from './contributions';
import { describeGeneralSteps, GENERAL_NOTES } from './generalSteps';
import type { MigrateOptions, Migration, Step } from './Migration';
import { findLibrary, listManifestNotes } from './notes';
import { readParticipants, type Participant } from './participants';
import { createAgent, createSkills, type PromptFile } from './promptFiles';
import { findManifestIcon, findRegistration } from './source/findRegistration';
import { planCodeChanges } from './source/planCodeChanges';
import { Project } from './source/Project';

const ICON_NOTE =
  'The activity bar has a generic icon for the view. Set "icon" of its container in package.json to ' +
  'a codicon, or to an SVG file in one colour.';

export function migrate(
  folder: string,
  options: MigrateOptions,
  print: (text: string) => void,
): void {
  const manifest = new PackageJson(folder);
  const participants = readParticipants(manifest);
  const ts = loadTypeScript(folder);
  const project = ts && new Project(ts, folder);
  const registrations = participants.map(
    (one) => project && findRegistration(project, one, participants.length === 1),
  );

  const icons = registrations.map((one) => one && findManifestIcon(project!, one));
  const hasGenericIcon = options.view && addViews(manifest, participants, icons);
  if (options.tool) for (const participant of participants) addTool(manifest, participant);
  const files = participants.flatMap((one) => createPromptFiles(manifest, one, options));
  checkDistinct(files);
  for (const file of files) addPromptFile(manifest, file);

  const folders = [...new Set(files.map(({ path }) => path.split('/')[0]!))];
  const migration = { manifest, participants, options, folders, library: findLibrary(manifest) };
  const code = project?.files.length
    ? planCodeChanges(migration, project, registrations)
    : planWithoutSource(migration, !ts);
  const steps = [...code.steps, ...listPackingSteps(migration)];
  const notes = [
    ...code.notes,
    ...(hasGenericIcon ? [ICON_NOTE] : []),
    ...listManifestNotes(migration),
  ];
  const kept = listKept(migration, files);

  // The manifest goes last, so that it never names a file that could not be written.
  const changes: Change[] = [
    ...files
      .filter(({ path }) => !existsSync(join(folder, path)))
      .map(({ path, text }) => ({ path, after: text })),
    ...manifest.changes,
  ];
  if (!options.dryRun) writeChanges(folder, changes);

  for (const text of project?.warnings ?? []) print(`warning: ${text}`);
  for (const change of changes) {
    const verb = change.before === undefined ? 'Created' : 'Updated';
    print(options.dryRun ? formatDiff(change) : `${verb} ${change.path}`);
  }
  for (const line of kept) print(line);
  if (!changes.length) print('No file needs to change.');
  else if (options.dryRun) print('This was a dry run, so no file was changed.');
  if (notes.length) print(`\nFor you to decide:\n${notes.map((note) => `- ${note}`).join('\n')}`);
  print('\nNow take these steps. Keep to their order, so that the numbers of the lines hold.');
  for (const [index, step] of steps.entries()) print(`\n${index + 1}. ${formatStep(step)}`);
}

/** The code is fenced and not indented, so that it can be pasted as it is. */
function formatStep({ text, code }: Step): string {
  if (code === undefined) return text;
  const longest = Math.max(2, ...(code.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = '`'.repeat(longest + 1);
  return `${text}\n${fence}\n${code}\n${fence}`;
}

function createPromptFiles(
  manifest: PackageJson,
  participant: Participant,
  options: MigrateOptions,
): PromptFile[] {
  const tool = readDeclaredTools(manifest).find(({ name }) => name === participant.tool.name);
  if (!tool || !isParticipantTool(tool)) return [];
  return [
    ...(options.agent ? [createAgent(participant, getReferenceName(tool))] : []),
    ...(options.skills ? createSkills(participant, getReferenceName(tool)) : []),
  ];
}

function checkDistinct(files: readonly PromptFile[]): void {
  for (const file of files) {
    const first = files.find(({ path }) => path === file.path)!;
    if (first === file) continue;
    throw new Error(`${first.origin} and ${file.origin} would both be ${file.path}. Rename one.`);
  }
}

function planWithoutSource(
  migration: Migration,
  lacksParser: boolean,
): { steps: Step[]; notes: string[] } {
  const { participants, options } = migration;
  const wanted = options.view || options.tool ? participants : [];
  return {
    steps: wanted.flatMap((one) => describeGeneralSteps(migration, one, options)),
    notes: lacksParser ? GENERAL_NOTES : [],
  };
}

/** Only the VSIX shows what the ignore file and the build let through, so neither is interpreted. */
function listPackingSteps({ manifest, folders }: Migration): Step[] {
  const path = join(manifest.folder, '.vscodeignore');
  const text = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  // In that file, a line with `!` wins over all others.
  const lines = folders
    .map((folder) => `!${folder}/**`)
    .filter((line) => text?.includes(line) === false);
  const [name = 'NAME', version = 'VERSION'] = ['name', 'version'].map((key) =>
    manifest.get([key], v.optional(v.string())),
  );
  const include = folders.length
    ? `, with ${folders.map((folder) => `${folder}/`).join(' and ')} in it`
    : '';
  return [
    ...(lines.length
      ? [{ text: 'In .vscodeignore, add at the end:', code: lines.join('\n') }]
      : []),
    {
      text: `Build the VSIX as you do for a release${include}. Then check it:`,
      code: `npx chat-turn-machine check ${name}-${version}.vsix`,
    },
  ];
}

/** A line for each file or entry that differs from what would be written now. */
function listKept(
  { manifest, participants, options }: Migration,
  files: readonly PromptFile[],
): string[] {
  const isEdited = ({ path, text }: PromptFile): boolean => {
    const file = join(manifest.folder, path);
    return existsSync(file) && readFileSync(file, 'utf8').replace(/^\uFEFF|\r/g, '') !== text;
  };
  return [
    ...files
      .filter(isEdited)
      .map(({ path }) => `Kept your ${path}. Delete it to have it written anew.`),
    ...participants
      .filter((one) => options.tool && isToolEdited(manifest, one))
      .map(
        ({ name, tool }) =>
          `Kept your entry for ${tool.name}, whose schema is not that of the commands of @${name}. To have it ` +
          'written anew, delete it from package.json, and give defineParticipantTool the same commands.',
      ),
  ];
}
