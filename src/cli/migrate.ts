// The command `migrate`. It only ever adds: what the manifest or the disk already has stays.
import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as v from 'valibot';
import { defineParticipantTool } from '../hosts/defineParticipantTool';
import { createManifestEntry } from '../hosts/manifest';
import { formatDiff, writeChanges, type Change } from './changes';
import { describeCode } from './migration/describeCode';
import { describeManualSteps } from './migration/describeManualSteps';
import { findChatOpeners } from './migration/findChatOpeners';
import { readParticipants, type Participant } from './migration/participants';
import { createAgent, createSkills, type PromptFile } from './migration/promptFiles';
import { readSources } from './migration/sources';
import { PackageJson } from './PackageJson';
import { readDeclaredTools, TOOLS_PATH } from './updateManifest';

export interface MigrateOptions {
  dryRun?: boolean;
  view: boolean;
  tool: boolean;
  agent: boolean;
  skills: boolean;
}

const ICON = '$(comment-discussion)';
const BY_LOCATION = v.optional(v.record(v.string(), v.array(v.object({ id: v.string() }))), {});
const PATHS = v.optional(v.array(v.object({ path: v.string() })), []);

export function migrate(
  folder: string,
  options: MigrateOptions,
  print: (text: string) => void,
): void {
  const manifest = new PackageJson(folder);
  const participants = readParticipants(manifest);
  const files: PromptFile[] = [];
  for (const participant of participants) {
    if (options.view) addView(manifest, participant);
    if (options.tool) addTool(manifest, participant);
    const tool = readDeclaredTools(manifest).find(({ name }) => name === participant.tool.name);
    if (!tool) continue;
    const toolName = tool.toolReferenceName ?? tool.name;
    if (options.agent) files.push(createAgent(participant, toolName));
    if (options.skills) files.push(...createSkills(participant, toolName));
  }
  checkDistinct(files);
  for (const file of files) addPromptFile(manifest, file);

  const isNew = ({ path }: PromptFile) => !existsSync(join(folder, path));
  const edited = files.filter(
    (file) =>
      !isNew(file) &&
      readFileSync(join(folder, file.path), 'utf8').replaceAll('\r\n', '\n') !== file.text,
  );
  // The manifest goes last, so that it never names a file that could not be written.
  const changes: Change[] = [
    ...files.filter(isNew).map(({ path, text }) => ({ path, after: text })),
    ...manifest.changes,
  ];
  const sources = readSources(folder);
  const chatOpeners = findChatOpeners(participants, sources, options.view);
  const advice = [
    describeCode(participants, sources, { ...options, asksInView: chatOpeners.length > 0 }),
    describeManualSteps({ folder, manifest, participants, files, chatOpeners }),
  ];

  if (!options.dryRun) writeChanges(folder, changes);
  for (const change of changes) {
    const verb = change.before === undefined ? 'Created' : 'Updated';
    print(options.dryRun ? formatDiff(change) : `${verb} ${change.path}`);
  }
  for (const { path } of edited) print(`Kept your ${path}. Delete it to have it written anew.`);
  if (!changes.length) print('No file needs to change.');
  else if (options.dryRun) print('This was a dry run, so no file was changed.');
  for (const text of advice.filter(Boolean)) print(`\n${text}`);
}

function addView(manifest: PackageJson, { viewId, label, when }: Participant): void {
  const listIds = (key: string) =>
    Object.values(manifest.get(['contributes', key], BY_LOCATION)).flatMap((items) =>
      items.map(({ id }) => id),
    );
  if (listIds('views').includes(viewId)) return;
  // VS Code allows no dot in a container's id.
  const id = viewId.replace(/[^\w-]/g, '-');
  if (!listIds('viewsContainers').includes(id)) {
    const container = { id, title: label, icon: ICON };
    manifest.append(['contributes', 'viewsContainers', 'activitybar'], container);
  }
  const view = { type: 'webview', id: viewId, name: 'Chat', icon: ICON, when };
  manifest.append(['contributes', 'views', id], view);
}

function addTool(manifest: PackageJson, { tool, commands, label, when }: Participant): void {
  if (readDeclaredTools(manifest).some(({ name }) => name === tool.name)) return;
  const entry = createManifestEntry(defineParticipantTool({ ...tool, commands, handler() {} }));
  manifest.append(TOOLS_PATH, { ...entry, displayName: label, when });
}

function addPromptFile(manifest: PackageJson, { contribution, path, when }: PromptFile): void {
  const listed = manifest.get(['contributes', contribution], PATHS);
  if (listed.some((entry) => posix.normalize(entry.path) === path)) return;
  manifest.append(['contributes', contribution], { path: `./${path}`, when });

  // With a list of `files`, vsce packs nothing else.
  const packed = manifest.get(['files'], v.optional(v.array(v.string())));
  const [top] = path.split('/');
  const covers = (pattern: string) => pattern.replace(/^\.\/|\/(\*\*(\/\*)?)?$/g, '') === top;
  if (packed && !packed.some(covers)) manifest.append(['files'], `${top}/**`);
}

function checkDistinct(files: readonly PromptFile[]): void {
  for (const file of files) {
    const first = files.find(({ path }) => path === file.path)!;
    if (first === file) continue;
    throw new Error(`${first.origin} and ${file.origin} would both be ${file.path}. Rename one.`);
  }
}
