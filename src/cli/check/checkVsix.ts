// The command `check`. It reads the package itself, since only that shows what a build and its
// ignore files have let through.
import * as v from 'valibot';
import { isObject } from '../../util/json';
import { describeCopilotDependencies, EXTENSION_DEPENDENCIES } from '../copilot';
import { DECLARED_TOOLS, isParticipantTool } from '../declaredTools';
import { getToolName } from '../migration/participants';
import { parseObject, readValue } from '../PackageJson';
import { checkAgentTools } from './agentTools';
import { Vsix } from './Vsix';

const TEXT = v.optional(v.string());
const listOf = <T extends v.ObjectEntries>(entries: T) =>
  v.optional(v.array(v.object(entries)), []);
const FILES = listOf({ path: v.string() });
const VIEWS = v.record(v.string(), listOf({ id: v.string(), type: TEXT }));
const MANIFEST = v.object({
  publisher: TEXT,
  name: TEXT,
  main: TEXT,
  browser: TEXT,
  icon: TEXT,
  extensionDependencies: EXTENSION_DEPENDENCIES,
  contributes: v.optional(
    v.looseObject({
      chatParticipants: listOf({ id: v.string(), name: v.string() }),
      chatAgents: FILES,
      chatSkills: FILES,
      chatInstructions: FILES,
      chatPromptFiles: FILES,
      languageModelTools: DECLARED_TOOLS,
      languageModelToolSets: listOf({ name: v.string(), referenceName: TEXT }),
      views: v.optional(VIEWS, {}),
    }),
    {},
  ),
});

type Manifest = v.InferOutput<typeof MANIFEST>;

export function checkVsix(folder: string, name: string): { errors: string[]; warnings: string[] } {
  const vsix = new Vsix(folder, name);
  const json = parseObject('package.json', vsix.read('package.json'), { disallowComments: true });
  const manifest = readValue(json, [], MANIFEST);
  const { chatAgents, languageModelTools, languageModelToolSets } = manifest.contributes;
  const contributed = {
    id: `${manifest.publisher}.${manifest.name}`,
    tools: languageModelTools,
    toolSets: languageModelToolSets.map((set) => set.referenceName ?? set.name),
  };
  const unknownTools = chatAgents
    .filter(({ path }) => vsix.has(path))
    .flatMap(({ path }) => checkAgentTools(path, vsix.read(path), contributed));
  return {
    errors: [...findMissingFiles(manifest, json, vsix), ...unknownTools],
    warnings: [
      ...findLoneParticipants(manifest),
      ...describeCopilotDependencies(manifest.extensionDependencies),
    ],
  };
}

function findMissingFiles(manifest: Manifest, json: Record<string, unknown>, vsix: Vsix): string[] {
  const { main, browser, icon, contributes } = manifest;
  const paths = (files: { path: string }[]) => files.map(({ path }) => path);
  const missing = {
    code: [main, browser].filter(
      (path) => !['.js', '/index.js'].some((ending) => vsix.has(path + ending)),
    ),
    agent: paths(contributes.chatAgents),
    skill: paths(contributes.chatSkills).filter((path) => !vsix.has(`${path}/SKILL.md`)),
    'prompt file': paths([...contributes.chatInstructions, ...contributes.chatPromptFiles]),
    icon: [icon, ...listIcons(json.contributes)],
  };
  return Object.entries(missing).flatMap(([kind, all]) =>
    [...new Set(all)]
      .filter((path) => path && !vsix.has(path))
      .map(
        (path) =>
          `The ${kind} ${path} is not in the package. See .vscodeignore, "files" in package.json, and what your build copies.`,
      ),
  );
}

/** The files under any key `icon` or `fontPath`, alone or as `{ light, dark }`. A codicon is no file. */
function listIcons(value: unknown, isIcon = false): string[] {
  if (typeof value === 'string') return isIcon && /^[^$:]+\.\w+$/.test(value) ? [value] : [];
  if (!isObject(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    // These hold schemas and settings, where `icon` is a name like any other.
    /^(configuration|configurationDefaults|inputSchema|configurationAttributes)$/.test(key)
      ? []
      : listIcons(item, /^(icon|fontPath)$/.test(key) || (isIcon && /^(light|dark)$/.test(key))),
  );
}

/**
 * Only the code knows which handler a view or a tool runs. So one that is named after a participant
 * counts for that participant, and any other chat view or participant tool counts for all.
 */
function findLoneParticipants({ contributes }: Manifest): string[] {
  const { chatParticipants, languageModelTools, views } = contributes;
  const entryPoints = [
    ...Object.values(views)
      .flat()
      .filter(({ id, type }) => type === 'webview' && /chat/i.test(id))
      .map(({ id }) => id),
    ...languageModelTools.filter(isParticipantTool).map(({ name }) => name),
  ];
  const getOwner = (entryPoint: string) =>
    chatParticipants.find(({ id, name }) => [`${id}.chat`, getToolName(name)].includes(entryPoint));
  return chatParticipants
    .filter(
      (participant) => !entryPoints.some((one) => (getOwner(one) ?? participant) === participant),
    )
    .map(
      ({ name }) =>
        `@${name} has no chat view and no tool, so nothing reaches it once VS Code removes ` +
        'participants in February 2027. Run "npx chat-turn-machine migrate".',
    );
}
