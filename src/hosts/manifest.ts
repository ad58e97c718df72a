import type { AdHocChatTool } from '../tools/tool';
import { getTraits } from '../tools/traits';

/** An item of `contributes.languageModelTools` in an extension's package.json. */
export interface ManifestEntry {
  name: string;
  displayName: string;
  /** The Copilot harness knows a tool by this name, and so must an agent's `tools`. */
  toolReferenceName: string;
  /** Without it, VS Code leaves the tool out of the tool picker and of its agents. */
  canBeReferencedInPrompt: boolean;
  modelDescription: string;
  inputSchema: object;
}

/** The fields that a model is given, which must agree with the code. The rest are the author's. */
const MODEL_FIELDS = ['modelDescription', 'inputSchema'] as const;

/** How a tool is declared. It throws if VS Code would refuse the declaration. */
export function createManifestEntry(tool: AdHocChatTool<object>): ManifestEntry {
  const { name, description } = tool;
  if (!/^(?!copilot_|vscode_)[\w-]+$/.test(name)) {
    throw new TypeError(
      `The tool "${name}" cannot be registered: a name may have only letters, digits, "_" and "-", ` +
        'and may not start with "copilot_" or "vscode_".',
    );
  }
  if (!description) {
    throw new TypeError(`The tool "${name}" cannot be registered: it needs a description.`);
  }
  const { $schema: _dialect, ...schema } = (tool.inputSchema ?? { properties: {} }) as {
    $schema?: string;
  };
  return {
    name,
    displayName: getTraits(tool)?.title || name,
    // The same name everywhere, so that a description or a result can speak of it.
    toolReferenceName: name,
    canBeReferencedInPrompt: true,
    modelDescription: description,
    // The harness passes on no tool whose schema is not that of an object.
    inputSchema: JSON.parse(JSON.stringify({ type: 'object', ...schema })) as object,
  };
}

/** The fields in which a declaration tells a model something else than the code does. */
export function findDifferences(
  expected: ManifestEntry,
  declared: { modelDescription?: unknown; inputSchema?: unknown },
): string[] {
  const all = { inputSchema: { type: 'object', properties: {} }, ...withoutUndefined(declared) };
  return MODEL_FIELDS.filter(
    (field) => toSortedJson(expected[field]) !== toSortedJson(Reflect.get(all, field)),
  );
}

const withoutUndefined = (object: object): object => JSON.parse(JSON.stringify(object)) as object;

const toSortedJson = (value: unknown): string =>
  JSON.stringify(value, (_key, item: unknown) =>
    item && typeof item === 'object' && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );
