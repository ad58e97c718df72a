import { mapOf } from '../../providers/schemaRefs';
import { messageOf } from '../../text/errors';
import { isObject } from '../../text/json';
import { standardSchemaOf } from '../defineTool';
import { Checker } from './Checker';
import { withDefaults } from './defaults';
import { mend } from './mend';
import { parseWith, type StandardSchema } from '../standardSchema';
import { InvalidInputError, type Problem, type Tool } from '../tool';

type Judged = { value: unknown; problems?: undefined } | { problems: Problem[] };

/**
 * Checks a call's input against the tool's own schema, which VS Code doesn't, and mends a model's
 * slips. It never rejects, and vetting its own output changes nothing.
 *
 * @param input JSON, as the model gave it.
 * @returns The JSON that will run, which is the same string if nothing changed. If it must not run,
 * that is the model's own, and `problem` tells the model why.
 */
export async function validateToolInput(
  tool: Tool,
  input: string,
): Promise<{ input: string; problem?: string; warning?: string }> {
  const refuse = (problems: Problem[]) => ({
    input,
    problem: new InvalidInputError(problems).message,
  });
  try {
    const given: unknown = JSON.parse(input);
    // Some providers hand the arguments over encoded twice.
    const value: unknown =
      typeof given === 'string' && /^\s*\{/.test(given) ? JSON.parse(given) : given;
    if (!isObject(value)) return refuse([{ path: [], message: 'Must be an object.' }]);

    // Whatever a schema says of its root, the model was told that it is an object.
    const root = { ...mapOf(tool.inputSchema), type: 'object' };
    const standard = standardSchemaOf(tool);
    const judged = standard
      ? await byStandard(value, standard, new Checker(root))
      : byJsonSchema(value, root);
    if (judged.problems) return refuse(judged.problems);
    return { input: judged.value === given ? input : JSON.stringify(judged.value) };
  } catch (error) {
    // It is not JSON, or the author's own check threw, as it would again when the tool ran.
    return refuse([{ path: [], message: `Could not be checked: ${messageOf(error)}` }]);
  }
}

function byJsonSchema(given: unknown, root: Checker['root']): Judged {
  const checker = new Checker(root);
  const found = checker.problems(given);
  if (!found.length) return { value: given };
  const value = mend(given, checker);
  if (value === given) return { problems: found };
  // With steps of its own, so that a check which mending wore out lets nothing through.
  const problems = new Checker(root).problems(value);
  return problems.length ? { problems } : { value };
}

/** The JSON Schema only suggests mends here. It cannot tell what `coerce` or `refine` accept. */
async function byStandard(
  given: unknown,
  schema: StandardSchema<unknown>,
  checker: Checker,
): Promise<Judged> {
  let value = given;
  let parsed = await parseWith(schema, value);
  if (parsed.problems) {
    value = mend(given, checker, parsed.problems);
    if (value !== given) parsed = await parseWith(schema, value);
  }
  if (parsed.problems) return parsed;
  return { value: await withDefaults(value, parsed.value, schema, new Checker(checker.root)) };
}
