import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { getErrorMessage } from '../util/errors';
import { isObject } from '../util/json';
import type { AdHocChatTool } from '../tools/tool';

type Tool = AdHocChatTool<object>;

/** Runs the author's modules, and returns the tools that they export. */
export async function loadTools(
  folder: string,
  modules: readonly string[],
  packageType: string | undefined,
): Promise<Tool[]> {
  const byName = new Map<string, Tool>();
  for (const name of modules) {
    const path = resolve(folder, name);
    if (!existsSync(path)) throw new Error(`There is no file ${name}.`);
    const isEsm = /\.m[jt]s$/.test(path) || (packageType === 'module' && !/\.c[jt]s$/.test(path));
    const exported = await loadModule(path, isEsm).catch((cause: unknown) => {
      const [message] = getErrorMessage(cause).split('\nRequire stack:');
      throw new Error(`${name} could not be loaded: ${message}`, { cause });
    });
    const tools = findTools(exported);
    if (!tools.length) {
      throw new Error(
        `${name} exports no tool. Export what defineTool, defineAgentTool or defineParticipantTool returns.`,
      );
    }
    for (const tool of tools) {
      if ((byName.get(tool.name) ?? tool) !== tool) {
        throw new Error(`Two different tools are named "${tool.name}".`);
      }
      byName.set(tool.name, tool);
    }
  }
  return [...byName.values()];
}

/** tsx compiles TypeScript, by the tsconfig.json of the working folder. It is slow to load. */
async function loadModule(path: string, isEsm: boolean): Promise<unknown> {
  const load = createRequire(__filename);
  load('tsx/cjs');
  if (!isEsm) return load(path);
  (await import('tsx/esm/api')).register();
  return import(pathToFileURL(path).href);
}

/** An export may be a tool, or an array or plain object of tools. */
function findTools(value: unknown, depth = 2): Tool[] {
  if (!isObject(value) && !Array.isArray(value)) return [];
  const { name, invoke } = value as Partial<Tool>;
  if (typeof name === 'string' && typeof invoke === 'function') return [value as unknown as Tool];
  return depth ? Object.values(value).flatMap((item) => findTools(item, depth - 1)) : [];
}
