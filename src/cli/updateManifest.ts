// The command `manifest`.
import * as v from 'valibot';
import { createManifestEntry, findDifferences, type ManifestEntry } from '../hosts/manifest';
import { isObject } from '../util/json';
import { getTraits } from '../tools/traits';
import { formatDiff, writeChanges } from './changes';
import { loadTools } from './loadTools';
import { isLocalized, PackageJson } from './PackageJson';

export const TOOLS_PATH = ['contributes', 'languageModelTools'];

const DECLARED_TOOLS = v.optional(
  v.array(
    v.looseObject({
      name: v.string(),
      displayName: v.optional(v.string()),
      toolReferenceName: v.optional(v.string()),
      modelDescription: v.optional(v.string()),
    }),
  ),
  [],
);

type DeclaredTool = v.InferOutput<typeof DECLARED_TOOLS>[number];

export const readDeclaredTools = (manifest: PackageJson): DeclaredTool[] =>
  manifest.get(TOOLS_PATH, DECLARED_TOOLS);

export async function updateManifest(
  folder: string,
  modules: readonly string[],
  check: boolean,
  print: (text: string) => void,
): Promise<void> {
  const manifest = new PackageJson(folder);
  const declared = readDeclaredTools(manifest);
  const tools = await loadTools(folder, modules, manifest.get(['type'], v.optional(v.string())));

  const summary: string[] = [];
  for (const tool of tools) {
    const entry = createManifestEntry(tool);
    const index = declared.findIndex(({ name }) => name === entry.name);
    const old = declared[index];
    if (!old) {
      manifest.append(TOOLS_PATH, entry);
      summary.push(`Added ${entry.name}.`);
      continue;
    }
    // Without a title in the code, the name that people see is the author's to write.
    if (old.displayName && !getTraits(tool)?.title) entry.displayName = old.displayName;
    const updated = keepLocalized(entry, old, (key, text) => {
      if ([key, text].includes(manifest.localize(key))) return;
      print(`warning: ${entry.name}: ${key} in package.nls.json is not ${JSON.stringify(text)}.`);
    }) as ManifestEntry;
    const fields = findDifferences(updated, old) as (keyof ManifestEntry)[];
    if (updated.displayName !== old.displayName) fields.unshift('displayName');
    for (const field of fields) manifest.set([...TOOLS_PATH, index, field], updated[field]);
    if (fields.length) summary.push(`Updated ${entry.name}: ${fields.join(', ')}.`);
  }

  const { changes } = manifest;
  if (!changes.length) return print('package.json is up to date.');
  if (check) {
    print(changes.map(formatDiff).join(''));
    throw new Error(
      `package.json is out of date. Run "npx chat-turn-machine manifest ${modules.join(' ')}".`,
    );
  }
  writeChanges(folder, changes);
  print(summary.join('\n'));
}

/** The new value, but with each `%key%` that the old one has in place of a text. */
function keepLocalized(
  value: unknown,
  old: unknown,
  onKept: (key: string, text: string) => void,
): unknown {
  if (typeof value === 'string' && isLocalized(old) && value !== old) {
    onKept(old, value);
    return old;
  }
  if (Array.isArray(value)) {
    return value.map((item, i) => keepLocalized(item, Array.isArray(old) && old[i], onKept));
  }
  if (!isObject(value) || !isObject(old)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, keepLocalized(item, old[key], onKept)]),
  );
}
