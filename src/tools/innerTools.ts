import type { Tool } from './tool';

/** The key under which a sub-agent lists its own tools. As a symbol, `{ ...tool }` keeps it. */
export const INNER_TOOLS = Symbol('inner tools');

/** The names of some tools, and of their sub-agents' tools at any depth. */
export function listToolNames(tools: readonly Tool[]): string[] {
  const all = new Set(tools);
  for (const tool of all) {
    for (const inner of (tool as { [INNER_TOOLS]?: Tool[] })[INNER_TOOLS] ?? []) all.add(inner);
  }
  return Array.from(all, ({ name }) => name);
}
