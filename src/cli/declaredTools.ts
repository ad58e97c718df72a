import * as v from 'valibot';
import type { PackageJson } from './PackageJson';

export const TOOLS_PATH = ['contributes', 'languageModelTools'];

export const DECLARED_TOOLS = v.optional(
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

/** An entry of `contributes.languageModelTools`. */
export type DeclaredTool = v.InferOutput<typeof DECLARED_TOOLS>[number];

const PARTICIPANT_INPUT = v.object({
  properties: v.object({ question: v.object({}), conversation: v.object({}) }),
});

export function readDeclaredTools(manifest: PackageJson): DeclaredTool[] {
  const tools = manifest.get(TOOLS_PATH, DECLARED_TOOLS);
  const repeated = tools.find(({ name }, i) => tools.findIndex((tool) => tool.name === name) < i);
  if (repeated) throw new Error(`package.json declares the tool "${repeated.name}" twice.`);
  return tools;
}

/** The name by which the Copilot harness, and so an agent, knows a tool. */
export const getReferenceName = (tool: DeclaredTool): string => tool.toolReferenceName ?? tool.name;

/** Whether it is the entry of a tool from `defineParticipantTool`. */
export const isParticipantTool = (tool: DeclaredTool): boolean =>
  v.is(PARTICIPANT_INPUT, tool.inputSchema);

/** A new entry is referred to by its name, so no other may have that as its reference name. */
export function checkNameIsFree(declared: readonly DeclaredTool[], name: string): void {
  const other = declared.find((tool) => getReferenceName(tool) === name);
  if (!other) return;
  throw new Error(
    `In package.json, the tool "${other.name}" already has the toolReferenceName "${name}". Change that.`,
  );
}
