import { validate, type OutputUnit } from '@cfworker/json-schema';
import { asObject, splitPointer, type Schema } from '../../providers/schemaRefs';
import { getErrorMessage } from '../../util/errors';
import { isAdHocTool, type Problem, type Tool } from '../tool';
import { normalizeSchema, type NormalizedSchema } from './normalize';
import { repairToolInput } from './repairToolInput';

export interface Checked {
  /** The input, with the model's mistakes repaired. */
  value: unknown;
  problems: Problem[];
  /** What kept the check from being complete. */
  skipped?: string;
}

/** With these keywords, a short schema and a short input can take years to check. */
const COSTLY_KEYWORD = /"(pattern|patternProperties|\$ref|\$recursiveRef|uniqueItems)":/;
/** Without them, the work grows with the length of the schema times that of the input. */
const MAX_CHEAP_WORK = 10_000_000;
const TIME_LIMIT_MS = 1000;

/** By a tool's `inputSchema`. The JSON shows whether that object has been changed since. */
const cache = new WeakMap<object, { json: string; schema?: NormalizedSchema; failure?: string }>();

/**
 * Checks and repairs an input so that no other extension's schema can hang the host. A check that may
 * be costly gets a time limit. A web worker has none to give, and runs it only for the author's own
 * tools. If there is no full check, the types of the input's own fields are still checked.
 *
 * @throws If a `pattern` of the author's own might go unchecked.
 */
export function checkJsonSchema(
  tool: Tool,
  root: Schema,
  input: unknown,
  strict: boolean,
): Checked {
  const json = JSON.stringify(root);
  let cached = cache.get(tool.inputSchema!);
  if (cached?.json !== `${strict} ${json}`) cached = { json: `${strict} ${json}` };
  cache.set(tool.inputSchema!, cached);
  const work = (): Checked =>
    checkAndRepair((cached.schema ??= normalizeSchema(json, strict)), root, input, strict);

  try {
    const size = json.length * JSON.stringify(input).length;
    if (size <= MAX_CHEAP_WORK && !COSTLY_KEYWORD.test(json)) return work();
    if (cached.failure) throw new Error(cached.failure);
    const vm = globalThis.process?.getBuiltinModule?.('vm');
    if (vm) return vm.runInNewContext('work()', { work }, { timeout: TIME_LIMIT_MS }) as Checked;
    if (isAdHocTool(tool)) return work();
    throw new Error('that could take too long');
  } catch (error) {
    const timedOut = (error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    const skipped = timedOut ? 'that takes too long' : getErrorMessage(error).slice(0, 300);
    if (isAdHocTool(tool) && json.includes('"pattern')) throw new Error(skipped, { cause: error });
    // Another extension's schema may hold the host up once, and not at every call.
    if (timedOut && !isAdHocTool(tool)) cached.failure = skipped;
    const shallow = keepTopLevel(root);
    const schema = normalizeSchema(JSON.stringify(shallow), false);
    return { ...checkAndRepair(schema, shallow, input, false), skipped };
  }
}

function keepTopLevel({ properties, required }: Schema): Schema {
  const fields = Object.entries(asObject(properties)).map(([name, field]) => {
    // A `$ref` may lead to a default, so its field may be missing too.
    const { type, nullable, $ref, default: fallback = $ref } = asObject(field);
    return [name, { type, nullable, default: fallback === undefined ? undefined : null }];
  });
  return { properties: Object.fromEntries(fields), required };
}

function checkAndRepair(
  { root, lookup, unusable }: NormalizedSchema,
  asWritten: Schema,
  input: unknown,
  strict: boolean,
): Checked {
  const check = (value: unknown) =>
    toProblems(validate(value, root, '2020-12', lookup, false).errors);
  const skipped = unusable.length ? `${unusable.join(' and ').slice(0, 300)} cannot be used` : '';
  const problems = check(input);
  const value = repairToolInput(input, asWritten, problems, strict);
  return { value, problems: value === input ? problems : check(value), skipped };
}

/** An error of these keywords only says that a part is wrong. The part's own errors follow it. */
const SUMMARIES =
  /^(\$ref|\$recursiveRef|allOf|if|dependentSchemas|propertyNames|(pattern|additional|unevaluated|prefix)?([pP]roperties|[iI]tems))$/;

/** For the keywords where the validator's own words would not help a model. */
const MESSAGES: Record<string, string> = {
  false: 'Not allowed here.',
  maxProperties: 'Has too many fields.',
  anyOf: 'Must match one of the alternatives under "anyOf". It is enough to fix that one.',
  oneOf: 'Must match exactly one of the alternatives under "oneOf".',
};

/** Captures a union's location, and `then` if the branch has the value's tags. See `checkTagsFirst`. */
const IN_TAGGED_BRANCH = /^(.*\/(?:anyOf|oneOf))\/\d+\/(then|else)\//;

function toProblems(errors: OutputUnit[]): Problem[] {
  const found = errors.map((error) => {
    const [, union, branch] = IN_TAGGED_BRANCH.exec(error.keywordLocation) ?? [];
    return { ...error, union, branch };
  });
  // If the model meant one branch of a union, the others' tags are of no help.
  const meant = new Set(found.flatMap(({ union, branch }) => (branch === 'then' ? union : [])));
  return found
    .filter(
      ({ keyword, keywordLocation }) => !SUMMARIES.test(keyword) && !meant.has(keywordLocation),
    )
    .filter(({ union, branch }) => branch !== 'else' || !meant.has(union))
    .map(({ keyword, instanceLocation, error }) => ({
      path: splitPointer(instanceLocation),
      message: MESSAGES[keyword] ?? error,
    }));
}
