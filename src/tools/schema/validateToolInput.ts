import { asObject, refResolver, type Schema } from '../../providers/schemaRefs';
import { getErrorMessage } from '../../util/errors';
import { isObject } from '../../util/json';
import { getStandardSchema } from '../defineTool';
import { parseWith, type StandardSchema } from '../standardSchema';
import { InvalidInputError, type Problem, type Tool } from '../tool';
import { checkJsonSchema, type Checked } from './checkJsonSchema';
import { addDefaults } from './defaults';
import { repairToolInput, unwrapArguments } from './repairToolInput';
import { expandSchemas, getDeclarations } from './subschemas';

export interface ValidatedInput {
  /** The JSON to run. It is the very string that was given, if nothing was repaired or it is refused. */
  input: string;
  /** Why the call must not run, in words for the model. */
  problem?: string;
  /** The call may run, but a part of its input could not be checked. For the record. */
  warning?: string;
}

/**
 * Marks a tool whose input the author's code receives as checked, which is how typed output works.
 * Every required field must then be there, and input that cannot be checked in full is refused.
 */
export const STRICT = Symbol.for('chat-turn-machine.strictInput');

/** A call whose JSON was cut short reaches us as `{}`. */
const MAYBE_CUT_OFF =
  '\nThe arguments arrived empty. They may have been cut off at the output limit: if they were long, send less in one call.';

/**
 * Checks a call's input against the tool's schema, which VS Code doesn't, and repairs a model's
 * mistakes. It never rejects, and validating its own output changes nothing.
 *
 * @param input JSON, as the model gave it.
 */
export async function validateToolInput(tool: Tool, input: string): Promise<ValidatedInput> {
  const refuse = (problems: Problem[]): ValidatedInput => ({
    input,
    problem: new InvalidInputError(problems).message + (input === '{}' ? MAYBE_CUT_OFF : ''),
  });
  try {
    const given: unknown = JSON.parse(input);
    // Some providers hand the arguments over encoded twice.
    const object: unknown =
      typeof given === 'string' && /^\s*\{/.test(given) ? JSON.parse(given) : given;
    if (!isObject(object)) return refuse([{ path: [], message: 'Must be an object.' }]);

    const { value, problems, skipped } = await checkOrUnwrap(tool, object);
    if (problems.length) return refuse(problems);
    if (skipped && STRICT in tool) throw new Error(skipped);
    return {
      input: value === given ? input : JSON.stringify(value),
      ...(skipped && {
        warning: `The input of the tool "${tool.name}" could not be checked in full: ${skipped}.`,
      }),
    };
  } catch (error) {
    // It is not JSON, or the author's own check threw or ran out of time.
    return refuse([{ path: [], message: `Could not be checked: ${getErrorMessage(error)}` }]);
  }
}

async function checkOrUnwrap(tool: Tool, input: Record<string, unknown>): Promise<Checked> {
  // Whatever a schema says of its root, the model was told that it is an object.
  const root: Schema = { ...asObject(tool.inputSchema), type: 'object' };
  const standard = getStandardSchema(tool);
  let checked: Checked = { value: input, problems: [] };
  if (standard) checked = await checkStandardSchema(standard, root, input, STRICT in tool);
  else if (isObject(tool.inputSchema)) checked = checkJsonSchema(tool, root, input, STRICT in tool);

  const declared = (name: string): boolean =>
    getDeclarations(expandSchemas([root], refResolver(root)), name).length > 0;
  const inner = unwrapArguments(input, tool.name, declared);
  if (!inner) return checked;
  // A schema with no required field accepts the wrapper too, and the tool would ignore all of it.
  const takesAnyName = root.additionalProperties || root.patternProperties;
  if (!takesAnyName && Object.keys(inner).some(declared)) return checkOrUnwrap(tool, inner);
  if (!checked.problems.length) return checked;
  const unwrapped = await checkOrUnwrap(tool, inner);
  return unwrapped.problems.length ? checked : unwrapped;
}

/** The JSON Schema only suggests repairs here, as it cannot tell what `coerce` or `refine` accept. */
async function checkStandardSchema(
  schema: StandardSchema<unknown>,
  root: Schema,
  input: unknown,
  strict: boolean,
): Promise<Checked> {
  let parsed = await parseWith(schema, input);
  const value = repairToolInput(input, root, parsed.problems ?? [], strict);
  if (value !== input) parsed = await parseWith(schema, value);
  if (parsed.problems) return { value, problems: parsed.problems };
  return { value: await addDefaults(value, parsed.value, schema, root), problems: [] };
}
