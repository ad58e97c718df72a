import { asObject, type Schema } from '../../providers/schemaRefs';
import { getErrorMessage } from '../../util/errors';
import { isObject, toJson } from '../../util/json';
import { getStandardSchema } from '../defineTool';
import { parseWith, type StandardSchema } from '../standardSchema';
import { InvalidInputError, type Problem, type Tool } from '../tool';
import { addDefaults } from './defaults';
import { describeIssues } from './describeIssues';
import { toIssues, type Issue } from './issues';
import { repairToolInput, unwrapArguments } from './repairToolInput';
import { SchemaValidator } from './SchemaValidator';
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

interface Checked {
  value: unknown;
  problems: Problem[];
  /** What kept the check from being complete. */
  skipped?: string;
}

/** A repair can bring more slips to light, such as a number in a string in a list in a string. */
const MAX_REPAIR_PASSES = 8;

/** A call whose JSON was cut short reaches us as `{}`. */
const MAYBE_CUT_OFF =
  '\nThe arguments arrived empty. They may have been cut off at the output limit: if they were long, send less in one call.';

/**
 * Checks a call's input against the tool's schema, which VS Code doesn't, and repairs a model's
 * slips. It never rejects, and validating its own output changes nothing.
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
    // It is not JSON, or the author's own check threw, as it would again when the tool ran.
    return refuse([{ path: [], message: `Could not be checked: ${getErrorMessage(error)}` }]);
  }
}

async function checkOrUnwrap(tool: Tool, input: Record<string, unknown>): Promise<Checked> {
  // Whatever a schema says of its root, the model was told that it is an object.
  const root: Schema = { ...asObject(tool.inputSchema), type: 'object' };
  const standard = getStandardSchema(tool);
  const checked = standard
    ? await checkByStandardSchema(tool, root, input, standard)
    : checkByJsonSchema(tool, root, input);

  const declared = (name: string): boolean =>
    getDeclarations(expandSchemas([root], root), name).length > 0;
  const inner = unwrapArguments(input, tool.name, declared);
  if (!inner) return checked;
  // A schema with no required field accepts the wrapper too, and the tool would ignore all of it.
  const takesAnyName = root.additionalProperties || root.patternProperties;
  if (!takesAnyName && Object.keys(inner).some(declared)) return checkOrUnwrap(tool, inner);
  if (!checked.problems.length) return checked;
  const unwrapped = await checkOrUnwrap(tool, inner);
  return unwrapped.problems.length ? checked : unwrapped;
}

function checkByJsonSchema(
  tool: Tool,
  root: Schema,
  input: unknown,
  mayRepair: (issue: Issue) => boolean = () => true,
): Checked {
  if (!isObject(tool.inputSchema)) return { value: input, problems: [] };
  let checked: Checked | undefined;
  try {
    const validator = getValidator(tool, root);
    validator.reset();
    for (let value = input, pass = 0; pass <= MAX_REPAIR_PASSES; pass++) {
      const issues = toIssues(validator.validate(value), value, validator.schema, STRICT in tool);
      const skipped = [...validator.skipped].slice(0, 3).join(' and ');
      checked = {
        value,
        problems: describeIssues(issues),
        skipped: skipped && `${skipped.slice(0, 300)} cannot be used`,
      };
      value = repairToolInput(value, issues.filter(mayRepair));
      if (value === checked.value) break;
    }
    return checked!;
  } catch (error) {
    // A repair that could not be checked lets nothing through.
    return (
      checked ?? { ...checkTopLevel(root, input), skipped: getErrorMessage(error).slice(0, 300) }
    );
  }
}

/** The types of the input's own fields can be checked whatever else its schema holds. */
function checkTopLevel({ properties, required }: Schema, input: unknown): Checked {
  const fields = Object.entries(asObject(properties)).map(([name, field]) => {
    // A `$ref` may lead to a default, so its field may be missing too.
    const { type, nullable, $ref, default: fallback = $ref } = asObject(field);
    return [name, { type, nullable, default: fallback }];
  });
  const shallow = toJson({ properties: Object.fromEntries(fields) as Schema, required });
  const validator = new SchemaValidator(shallow, false);
  validator.reset();
  const issues = toIssues(validator.validate(input), input, validator.schema, false);
  return { value: input, problems: describeIssues(issues) };
}

/** The JSON Schema only suggests repairs here, as it cannot tell what `coerce` or `refine` accept. */
async function checkByStandardSchema(
  tool: Tool,
  root: Schema,
  input: unknown,
  schema: StandardSchema<unknown>,
): Promise<Checked> {
  let value = input;
  let parsed = await parseWith(schema, value);
  if (parsed.problems) {
    const refused = new Set(parsed.problems.map(({ path }) => toJson(path)));
    const isRefused = ({ path, branches = [] }: Issue): boolean =>
      [[], ...path.map((_, end) => path.slice(0, end + 1))].some((part) =>
        refused.has(toJson(part)),
      ) || branches.flat().some(isRefused);
    ({ value } = checkByJsonSchema(tool, root, input, isRefused));
    if (value !== input) parsed = await parseWith(schema, value);
  }
  if (parsed.problems) return { value, problems: parsed.problems };
  return { value: await addDefaults(value, parsed.value, schema, root), problems: [] };
}

const validators = new WeakMap<object, { json: string; validator: SchemaValidator }>();

/** A validator is kept for as long as its schema lives and stays the same. */
function getValidator(tool: Tool, root: Schema): SchemaValidator {
  const [json, trusted] = [JSON.stringify(root), STRICT in tool];
  const kept = validators.get(tool.inputSchema!);
  if (kept?.json === json && kept.validator.trusted === trusted) return kept.validator;
  const validator = new SchemaValidator(json, trusted);
  validators.set(tool.inputSchema!, { json, validator });
  return validator;
}
