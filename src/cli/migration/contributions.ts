// What `migrate` adds to package.json. An entry that is there already stays as it is.
import { posix } from 'node:path';
import * as v from 'valibot';
import { defineParticipantTool } from '../../hosts/defineParticipantTool';
import { createManifestEntry, findDifferences, type ManifestEntry } from '../../hosts/manifest';
import {
  checkNameIsFree,
  isParticipantTool,
  readDeclaredTools,
  TOOLS_PATH,
} from '../declaredTools';
import type { PackageJson } from '../PackageJson';
import type { Participant } from './participants';
import type { PromptFile } from './promptFiles';

export const GENERIC_ICON = '$(comment-discussion)';

const TEXT = v.optional(v.string());
const ITEMS = v.array(v.object({ id: v.string(), type: TEXT, icon: v.optional(v.unknown()) }));
const BY_LOCATION = v.optional(v.record(v.string(), ITEMS), {});
const PATHS = v.optional(v.array(v.object({ path: v.string() })), []);
const COMMANDS = v.optional(v.array(v.object({ command: v.string() })), []);

/**
 * Declares the views in the extension's own container, or else in one new container for all.
 *
 * @param icons The participants' icons, where their code has one that the manifest can name.
 * @returns Whether that left the activity bar with a generic icon.
 */
export function addViews(
  manifest: PackageJson,
  participants: readonly Participant[],
  icons: readonly (string | undefined)[],
): boolean {
  const views = Object.values(manifest.get(['contributes', 'views'], BY_LOCATION)).flat();
  let isGeneric = false;
  for (const [index, participant] of participants.entries()) {
    const { viewId, label, when } = participant;
    const declared = views.find(({ id }) => id === viewId);
    if (declared?.type === 'webview') continue;
    if (declared) {
      throw new Error(
        `In package.json, the view "${viewId}" must have "type": "webview". Add that, or change its id.`,
      );
    }
    const containers = manifest.get(['contributes', 'viewsContainers'], BY_LOCATION);
    let container = containers.activitybar?.[0] ?? containers.secondarySidebar?.[0];
    if (!container) {
      const icon = icons.find(Boolean);
      container = addContainer(manifest, participants, icon ?? GENERIC_ICON);
      isGeneric = !icon;
    }
    const icon = icons[index] ?? container.icon;
    const view = { type: 'webview', id: viewId, name: label, icon, when };
    manifest.append(['contributes', 'views', container.id], view);
    addViewCommands(manifest, participant);
  }
  return isGeneric;
}

function addContainer(manifest: PackageJson, participants: readonly Participant[], icon: string) {
  const [first, second] = participants as [Participant, Participant?];
  const title = (second && manifest.get(['displayName'], TEXT)) || first.label;
  // VS Code allows no dot in a container's id.
  const container = { id: first.viewId.replace(/[^\w-]/g, '-'), title, icon };
  manifest.append(['contributes', 'viewsContainers', 'activitybar'], container);
  return container;
}

/** The view registers these itself. Declared, they are in the Command Palette. */
function addViewCommands(manifest: PackageJson, { viewId, label, when }: Participant): void {
  const path = ['contributes', 'commands'];
  // VS Code also takes a single command in place of the list.
  const declared = manifest.get(path, v.unknown());
  if (v.is(v.object({ command: v.string() }), declared)) manifest.set(path, [declared]);
  const known = manifest.get(path, COMMANDS).map(({ command }) => command);
  for (const [name, title, icon] of [
    ['newChat', 'New Chat', '$(add)'],
    ['showChats', 'Show Past Chats', '$(history)'],
  ]) {
    const command = `${viewId}.${name}`;
    if (known.includes(command)) continue;
    manifest.append(path, { command, title, category: label, icon, enablement: when });
  }
}

const createToolEntry = ({ tool }: Participant): ManifestEntry =>
  createManifestEntry(defineParticipantTool({ ...tool, handler() {} }));

export function addTool(manifest: PackageJson, participant: Participant): void {
  const { name, tool, label, when } = participant;
  const tools = readDeclaredTools(manifest);
  const declared = tools.find((one) => one.name === tool.name);
  if (declared && isParticipantTool(declared)) return;
  if (declared) {
    throw new Error(
      `The tool of @${name} would be "${tool.name}", but package.json has another tool of that name. Rename that one, or pass --no-tool.`,
    );
  }
  checkNameIsFree(tools, tool.name);
  manifest.append(TOOLS_PATH, { ...createToolEntry(participant), displayName: label, when });
}

/** Whether the tool's entry has another schema than the participant's commands now give it. */
export function isToolEdited(manifest: PackageJson, participant: Participant): boolean {
  const declared = readDeclaredTools(manifest).find(({ name }) => name === participant.tool.name);
  return (
    !!declared && findDifferences(createToolEntry(participant), declared).includes('inputSchema')
  );
}

export function addPromptFile(
  manifest: PackageJson,
  { contribution, path, when }: PromptFile,
): void {
  const listed = manifest.get(['contributes', contribution], PATHS);
  if (listed.some((entry) => posix.normalize(entry.path) === path)) return;
  manifest.append(['contributes', contribution], { path: `./${path}`, when });

  // With a list of `files`, vsce packs nothing else.
  const packed = manifest.get(['files'], v.optional(v.array(v.string())));
  const [top] = path.split('/');
  const covers = (pattern: string) => pattern.replace(/^\.\/|\/(\*\*(\/\*)?)?$/g, '') === top;
  if (packed && !packed.some(covers)) manifest.append(['files'], `${top}/**`);
}
