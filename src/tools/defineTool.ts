import vscode = require('vscode');
import { textResult } from '../record/original';
import { messageOf } from '../text/errors';
import { InvalidInputError, type AdHocChatTool } from './tool';

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Validation<T> =
  { readonly value: T; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** The part of the Standard Schema interface (standardschema.dev) that is used here. */
interface StandardSchema<T> {
  readonly '~standard': {
    readonly validate: (value: unknown) => Validation<T> | Promise<Validation<T>>;
    readonly types?: { readonly output: T } | undefined;
    readonly jsonSchema?: { readonly input: (options: { target: 'draft-07' }) => object };
  };
}

type Returned = string | vscode.LanguageModelToolResult;

interface ToolDefinition<T> {
  name: string;
  /** Tells the model what the tool does, and when to use it. */
  description: string;
  /** A Standard Schema, such as zod's, from which the type of `input` is inferred. Or JSON Schema. */
  inputSchema?: StandardSchema<T> | { [keyword: string]: unknown; '~standard'?: undefined };
  /** What the model is shown, for a Standard Schema that cannot describe itself as JSON Schema. */
  jsonSchema?: object;
  /** Runs the tool. The token fires when the turn is cancelled, or the call times out. */
  invoke(
    options: vscode.LanguageModelToolInvocationOptions<T>,
    token: vscode.CancellationToken,
  ): Returned | PromiseLike<Returned>;
}

/**
 * An ad hoc tool with typed input, which may return a string.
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
  const { name, description, inputSchema } = definition;
  if (typeof name !== 'string' || !name) {
    throw new TypeError('defineTool: "name" must be a string.');
  }
  if (typeof definition.invoke !== 'function') {
    throw new TypeError(`defineTool: "invoke" of the tool "${name}" must be a function.`);
  }
  const standard = inputSchema?.['~standard'];

  return {
    name,
    description,
    inputSchema: definition.jsonSchema ?? (standard ? describe(name, standard) : inputSchema),
    async invoke(
      options: vscode.LanguageModelToolInvocationOptions<object>,
      token = new vscode.CancellationTokenSource().token,
    ) {
      const parsed = (await standard?.validate(options.input)) ?? { value: options.input as T };
      if (parsed.issues) throw new InvalidInputError(parsed.issues.map(toProblem));
      const returned = await definition.invoke({ ...options, input: parsed.value }, token);
      return typeof returned === 'string' ? textResult(returned) : returned;
    },
  };
}

function describe(name: string, { jsonSchema }: StandardSchema<unknown>['~standard']): object {
  try {
    if (!jsonSchema) throw new Error('its library has no Standard JSON Schema support');
    return jsonSchema.input({ target: 'draft-07' });
  } catch (cause) {
    throw new TypeError(
      `defineTool: the schema of the tool "${name}" cannot be written as JSON Schema ` +
        `(${messageOf(cause)}). Pass "jsonSchema" beside it.`,
      { cause },
    );
  }
}

const toProblem = ({ path = [], message }: Issue): { path: string; message: string } => ({
  path: path.map((part) => String(typeof part === 'object' ? part.key : part)).join('.'),
  message,
});
