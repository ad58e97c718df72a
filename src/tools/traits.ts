import { getErrorMessage } from '../util/errors';
import { BOOLEAN, check, FUNCTION, STRING, type Rule } from '../util/rules';
import { warnOnce } from '../util/warnings';
import type { StandardSchema } from './standardSchema';
import { isAdHocTool, type AdHocChatTool, type Tool } from './tool';

/** What an approval shows of a call: a line of plain text, or code such as SQL or a diff. */
export type CallDescription =
  | string
  | {
      /** A language id for highlighting, such as `sql` or `diff`. */
      language: string;
      /** Shown with any invisible characters spelled out. */
      code: string;
    };

/** What a tool says about its calls once, for every place where it can run. */
export interface ToolTraits<T = Record<string, unknown>> {
  /** The tool's name as a person reads it, in progress lines and approvals. Default: `name`. */
  title?: string;
  /** The line of plain text that is shown while a call runs. Default: "Running", and the title. */
  progress?: (input: T) => string;
  /**
   * Whether a person must allow a call before it runs. They are asked by the turn's `approveTools`
   * state if there is one, by VS Code if the tool is called as a registered one, and otherwise in a
   * dialog, even when other code calls `invoke` itself. A test that throws counts as true.
   * Default: false.
   */
  needsApproval?: boolean | ((input: T) => boolean);
  /**
   * What an approval shows of a call: a line of plain text, or code. The fields of the input that the
   * code doesn't show are listed below it. If the description has changed by the time of
   * the person's Allow, they are asked again. If it throws, the input is shown alone.
   */
  describe?: (input: T) => CallDescription | undefined | PromiseLike<CallDescription | undefined>;
  /**
   * A call waits for the earlier calls of the same response, and the later ones wait for it.
   * Default: true if the call needs approval.
   */
  sequential?: boolean;
}

/** A tool's traits, as they apply to one call. */
export interface CallTraits {
  title?: string;
  progress?: string;
  /** Absent if the tool doesn't say. */
  needsApproval?: boolean;
  sequential?: boolean;
  /** It may read the workspace, so it is called only when somebody is to see it. It never rejects. */
  describe(): Promise<CallDescription | undefined>;
}

/** An enumerable symbol, so that `{ ...tool }` keeps it and JSON doesn't. */
export const TRAITS = Symbol.for('chat-turn-machine.traits');

export interface StoredTraits extends ToolTraits<unknown> {
  /** Gives the value that the tool's functions take, or rejects if its schema refuses the input. */
  parse(input: object): Promise<unknown>;
  /** Its Standard Schema if it has one, and the JSON Schema that it was defined with. */
  standard?: StandardSchema<unknown>;
  described?: object;
}

/** The tools that this extension has registered with VS Code, by name. */
export const registeredTools = new Map<string, AdHocChatTool<object>>();

/** The tool itself, or what this extension registered for an entry of `vscode.lm.tools`. */
export const findImplementation = (tool: Tool): AdHocChatTool<object> | undefined =>
  isAdHocTool(tool) ? tool : registeredTools.get(tool.name);

export function getTraits(tool: Tool): StoredTraits | undefined {
  const found = findImplementation(tool) as ToolTraits<unknown> & { [TRAITS]?: StoredTraits };
  const { [TRAITS]: traits, needsApproval } = found ?? {};
  // The field belongs in `defineTool`. To ignore it on any other tool would run the call unasked.
  return needsApproval ? { parse: async (input) => input, ...traits, needsApproval } : traits;
}

/** Marks a tool that runs a participant's handler. As a symbol, `{ ...tool }` keeps it. */
export const RUNS_HANDLER = Symbol.for('chat-turn-machine.runsHandler');

/**
 * Whether an entry of `vscode.lm.tools` runs one of this extension's own handlers. When VS Code calls
 * a handler as a participant, its turn cannot tell which handler it is in, so it offers none of them.
 */
export const isOwnParticipantTool = (tool: Tool): boolean =>
  !isAdHocTool(tool) && RUNS_HANDLER in (registeredTools.get(tool.name) ?? {});

/** Never rejects. When the tool's own code throws, the call needs approval if any call might. */
export async function getCallTraits(tool: Tool, input: object): Promise<CallTraits> {
  const traits = getTraits(tool);
  const { title, sequential, needsApproval, progress, describe } = traits ?? {};
  const apply = async <R>(use: (value: unknown) => R) => use(await traits!.parse(input));
  const warnAbout = (field: string) => (error: unknown) =>
    void warnOnce(`"${field}" of the tool "${tool.name}" failed: ${getErrorMessage(error)}`);
  return {
    title,
    sequential,
    needsApproval:
      typeof needsApproval === 'function'
        ? await apply(needsApproval).then(Boolean, () => true)
        : needsApproval,
    progress: progress && (await apply(progress).then(String, warnAbout('progress'))),
    describe: async () => describe && apply(describe).catch(warnAbout('describe')),
  };
}

const RULES: Record<keyof ToolTraits, Rule> = {
  title: STRING,
  progress: FUNCTION,
  needsApproval: [(value) => /boolean|function/.test(typeof value), 'a boolean or a function'],
  describe: FUNCTION,
  sequential: BOOLEAN,
};

/** Splits a definition into its traits and the rest. It throws if a trait has the wrong type. */
export function splitTraits<T, Definition extends { name: string }>(
  definition: Definition & ToolTraits<T>,
): [traits: ToolTraits<T>, rest: Omit<Definition, keyof ToolTraits>] {
  for (const [key, rule] of Object.entries(RULES)) {
    const value = definition[key as keyof ToolTraits];
    if (value !== undefined) check(`"${key}" of the tool "${definition.name}"`, value, rule);
  }
  const { title, progress, needsApproval, describe, sequential, ...rest } = definition;
  return [{ title, progress, needsApproval, describe, sequential }, rest];
}
