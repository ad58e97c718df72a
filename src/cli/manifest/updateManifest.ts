// The command `manifest`.
import { createManifestEntry, findDifferences, type ManifestEntry } from '../../hosts/manifest';
import { getTraits } from '../../tools/traits';
import { isObject } from '../../util/json';
import { formatDiff, writeChanges } from '../changes';
import { checkNameIsFree, readDeclaredTools, TOOLS_PATH } from '../declaredTools';
import { isLocalized, PackageJson } from '../PackageJson';
import { loadTools } from './loadTools';

export async function updateManifest(
  folder: string,
  modules: readonly string[],
  check: boolean,
  print: (text: string) => void,
): Promise<void> {
  const manifest = new PackageJson(folder);
  const declared = readDeclaredTools(manifest);
  const tools = await loadTools(manifest, modules);

  const summary: string[] = [];
  for (const tool of tools) {
    const entry = createManifestEntry(tool);
    const index = declared.findIndex(({ name }) => name === entry.name);
    const old = declared[index];
    if (!old) {
      checkNameIsFree(declared, entry.name);
      manifest.append(TOOLS_PATH, entry);
      summary.push(`Added ${entry.name}.`);
      continue;
    }
    // Without a title in the code, the name that people see is the author's to write.
    if (old.displayName && !getTraits(tool)?.title) entry.displayName = old.displayName;
    const updated = keepLocalized(entry, old, (key, text) => {
      if (manifest.localize(key) === text) return;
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
