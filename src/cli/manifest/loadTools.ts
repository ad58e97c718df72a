import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { types } from 'node:util';
import type { AdHocChatTool } from '../../tools/tool';
import { getErrorMessage } from '../../util/errors';
import { isObject } from '../../util/json';
import type { PackageJson } from '../PackageJson';
import { withInertApi } from './inertApi';
import { loadModule } from './loadModule';

type Tool = AdHocChatTool<object>;

/** Runs the author's modules, and returns the tools that they export. */
export async function loadTools(
  manifest: PackageJson,
  modules: readonly string[],
): Promise<Tool[]> {
  const byName = new Map<string, Tool>();
  for (const name of modules) {
    const path = resolve(manifest.folder, name);
    if (!existsSync(path)) throw new Error(`There is no file ${name}.`);
    const exported = await withInertApi(() => loadModule(manifest, path)).catch(
      (cause: unknown) => {
        const [message] = getErrorMessage(cause).split('\nRequire stack:');
        throw new Error(`${name} could not be loaded: ${message}`, { cause });
      },
    );
    const tools = findTools(exported);
    if (!tools.length) {
      throw new Error(
        `${name} exports no tool. Export what defineTool, defineAgentTool or defineParticipantTool returns.`,
      );
    }
    for (const tool of tools) {
      if (byName.has(tool.name) && byName.get(tool.name) !== tool) {
        throw new Error(`Two different tools are named "${tool.name}".`);
      }
      byName.set(tool.name, tool);
    }
  }
  return [...byName.values()];
}

/** An export may be a tool, or hold tools in arrays, maps, sets and plain objects, at any depth. */
function findTools(value: unknown, seen = new Set<unknown>()): Tool[] {
  if (typeof value !== 'object' || !value || seen.has(value)) return [];
  seen.add(value);
  const { name, invoke } = value as Partial<Tool>;
  if (typeof name === 'string' && typeof invoke === 'function') return [value as Tool];
  return listItems(value).flatMap((item) => findTools(item, seen));
}

function listItems(value: object): unknown[] {
  if (Array.isArray(value) || types.isMap(value) || types.isSet(value)) return [...value.values()];
  const prototype: unknown = Object.getPrototypeOf(value);
  // An instance of a class, such as a client or a schema, leads to much that isn't the author's.
  if (isObject(prototype) && prototype !== Object.prototype) return [];
  // A compiled module's exports are getters. Any other may need the extension to be active.
  if ('__esModule' in value) return Object.values(value);
  return Object.values(Object.getOwnPropertyDescriptors(value)).map((one) => one.value as unknown);
}
