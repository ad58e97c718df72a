import vscode = require('vscode');
import { isDataPart } from '../providers/hostParts';
import { fromMcpResult, isMcpResult } from '../record/mcpResult';
import { textResult } from '../record/original';
import { isPromptTsxPart } from '../record/toolOutput';
import { chatApi } from '../util/chatApi';
import { isObject, toJson } from '../util/json';
import { check, checkOptions, FUNCTION, type Rule } from '../util/rules';
import { ledger } from './ApprovalLedger';
import { describeSchema, parseWith, type StandardSchema } from './standardSchema';
import {
  explainInnerRefusal,
  InvalidInputError,
  markRefusal,
  type AdHocChatTool,
  type Tool,
} from './tool';
import { getTraits, splitTraits, TRAITS, type StoredTraits, type ToolTraits } from './traits';

const NAME: Rule = [(name) => typeof name === 'string' && !!name, 'a string that is not empty'];

/** A text, a result, or any other value, which the model gets as JSON. */
type Returned = string | vscode.LanguageModelToolResult | object | number | boolean | null;

/** What a tool's `invoke` is given. */
export interface ToolInvocation<T> extends vscode.LanguageModelToolInvocationOptions<T> {
  /** The call's id in the turn's record. Absent when no turn of this library made the call. */
  callId?: string;
  /** Shows a line of plain text as the call's progress. It does nothing where none can be shown. */
  report(text: string): void;
  /** The chat's stream, if the turn has one. What is written to it is not redacted or recorded. */
  response?: vscode.ChatResponseStream;
}

/** What {@link defineTool} takes. */
interface ToolDefinition<T> extends ToolTraits<NoInfer<T>> {
  /** The name by which a model calls the tool. */
  name: string;
  /** Tells the model what the tool does, and when to use it. */
  description: string;
  /** A Standard Schema, such as zod's, from which the type of `input` is inferred. Or JSON Schema. */
  inputSchema?:
    | StandardSchema<T>
    | {
        [keyword: string]: unknown;
        /** @hidden */
        '~standard'?: undefined;
      };
  /** What the model is shown, for a Standard Schema that cannot describe itself as JSON Schema. */
  jsonSchema?: object;
  /**
   * Runs the tool. The token fires when the turn is cancelled, or the call times out. It may also
   * return an MCP client's result. A part whose `audience` is the user alone is not sent to the
   * model, but VS Code drops that mark from a registered tool's text.
   */
  invoke(
    options: ToolInvocation<T>,
    token: vscode.CancellationToken,
  ): Returned | PromiseLike<Returned>;
}

/**
 * A tool with typed input, which may return a string or any JSON value. Pass it to a turn, or to
 * `registerTools`. What it says of its title, progress and approval holds in both.
 *
 * @example
 * const add = defineTool({
 *   name: 'add',
 *   description: 'Adds two numbers.',
 *   inputSchema: z.object({ a: z.number(), b: z.number() }),
 *   invoke: ({ input }) => String(input.a + input.b),
 * });
 */
export function defineTool<T = Record<string, unknown>>(
  definition: ToolDefinition<T>,
): AdHocChatTool<object> {
  checkOptions('defineTool', definition, { name: NAME }, ['name']);
  const { name, description, inputSchema } = definition;
  check(`defineTool: "invoke" of the tool "${name}"`, definition.invoke, FUNCTION);
  const standard = inputSchema?.['~standard'] && (inputSchema as StandardSchema<T>);
  const subject = `defineTool: the schema of the tool "${name}"`;
  const described =
    definition.jsonSchema ??
    (inputSchema && describeSchema(inputSchema, subject, ' Pass "jsonSchema" beside it.'));
  const [traits] = splitTraits<T, typeof definition>(definition);
  const parse = async (input: object): Promise<T> => {
    const parsed = standard ? await parseWith(standard, input) : { value: input as T };
    if (parsed.problems) throw new InvalidInputError(parsed.problems);
    return parsed.value;
  };

  const tool: AdHocChatTool<object> & { [TRAITS]: StoredTraits } = {
    name,
    description,
    inputSchema: described,
    [TRAITS]: { ...(traits as ToolTraits<unknown>), parse, standard, described },
    async invoke(
      options: vscode.LanguageModelToolInvocationOptions<object>,
      token = new vscode.CancellationTokenSource().token,
    ) {
      const refuse = (error: Error): never => {
        throw markRefusal(error, name, options.input);
      };
      const input = await parse(options.input).catch(refuse);
      await ledger.admit(tool, options).catch(refuse);
      // A dialog stays open after Stop or a timeout, and a late Allow must run nothing.
      if (traits.needsApproval && token.isCancellationRequested) {
        throw new vscode.CancellationError();
      }
      try {
        return toResult(await definition.invoke({ report() {}, ...options, input }, token));
      } catch (error) {
        throw explainInnerRefusal(error);
      }
    },
  };
  return tool;
}

/** The Standard Schema that checks a tool's input, unless a wrapper gave it another schema. */
export function getStandardSchema(tool: Tool): StandardSchema<unknown> | undefined {
  const traits = getTraits(tool);
  return traits?.described === tool.inputSchema ? traits?.standard : undefined;
}

function toResult(returned: Returned | undefined): vscode.LanguageModelToolResult {
  if (typeof returned === 'string') return textResult(returned);
  if (returned === undefined) return new chatApi.LanguageModelToolResult([]);
  if (isMcpResult(returned)) return fromMcpResult(returned);
  if (isResult(returned)) return returned;
  return isPart(returned)
    ? new chatApi.LanguageModelToolResult([returned as vscode.LanguageModelTextPart])
    : textResult(toJson(returned));
}

/** TypeScript accepts a plain `{ content: [part] }` as a result, so tools return those too. */
function isResult(value: unknown): value is vscode.LanguageModelToolResult {
  if (value instanceof chatApi.LanguageModelToolResult) return true;
  if (!isObject(value) || !Array.isArray(value.content)) return false;
  const { content } = value;
  return (
    content.some(isPart) ||
    (Object.keys(value).length === 1 && content.length > 0 && content.every(isPlainText))
  );
}

const isPlainText = (part: unknown): boolean =>
  isObject(part) && typeof part.value === 'string' && Object.keys(part).length === 1;

const isPart = (part: unknown): boolean =>
  part instanceof chatApi.LanguageModelTextPart ||
  (isPromptTsxPart(part) &&
    (part instanceof chatApi.LanguageModelPromptTsxPart ||
      'ctor' in (part.value.node as object))) ||
  (isDataPart(part) && part.data instanceof Uint8Array);
