import { asObject, refResolver, type Schema } from '../../providers/schemaRefs';
import { isObject, toJson } from '../../util/json';
import { parseWith, type StandardSchema } from '../standardSchema';
import { expandSchemas, getDeclarations, getPartSchemas } from './subschemas';

/** A field that parsing added. */
interface Added {
  path: string[];
  /** What it became, as JSON. */
  output: string;
  /** The inputs that may lead to that, as JSON. The first is tried next. */
  candidates: string[];
}

const MAX_DEPTH = 100;

/**
 * The input, with the defaults written in that a Standard Schema gave it, so that the user is shown
 * them and a random one is drawn once. The tool parses this input again, so a default is written
 * only where that gives the same value: one that a transform would change a second time is not.
 *
 * @param root The schema as JSON Schema, which tells a default from a transform's own field.
 */
export async function addDefaults(
  input: unknown,
  output: unknown,
  schema: StandardSchema<unknown>,
  root: Schema,
): Promise<unknown> {
  let added = [...findAdded(input, output, [root], [], refResolver(root))];
  for (let tries = 0; tries < 4 && added.length; tries++) {
    const filled: unknown = JSON.parse(JSON.stringify(input));
    for (const { path, candidates } of added) setAtPath(filled, path, JSON.parse(candidates[0]!));
    const again = await parseWith(schema, filled).catch(() => ({ problems: [] }));
    let wrong: Added[];
    if (again.problems) {
      const refused = new Set(
        again.problems.flatMap(({ path }) => path.map((_, end) => toJson(path.slice(0, end + 1)))),
      );
      wrong = added.filter(({ path }) => refused.has(toJson(path)));
      if (!wrong.length) wrong = added;
    } else {
      wrong = added.filter(({ path, output }) => toJson(getAtPath(again.value, path)) !== output);
      if (!wrong.length) {
        if (toJson(again.value) === toJson(output)) return filled;
        // Something else changed: by itself, as a timestamp does, or because the fields were given.
        const plain = await parseWith(schema, input);
        return !plain.problems && toJson(plain.value) === toJson(output) ? input : filled;
      }
    }
    for (const { candidates } of wrong) candidates.shift();
    added = added.filter(({ candidates }) => candidates.length);
  }
  return input;
}

function* findAdded(
  input: unknown,
  output: unknown,
  schemas: unknown[],
  path: string[],
  resolve: (ref: unknown) => unknown,
): Generator<Added> {
  if (typeof input !== 'object' || path.length > MAX_DEPTH) return;
  const all = expandSchemas(schemas, resolve);
  if (Array.isArray(input) && Array.isArray(output) && input.length === output.length) {
    for (const [index, item] of input.entries()) {
      const inner = getPartSchemas(all, input, String(index));
      yield* findAdded(item, output[index], inner, [...path, String(index)], resolve);
    }
  }
  if (!isObject(input) || !isObject(output)) return;
  const described = all.some(({ properties }) => Object.keys(asObject(properties)).length);
  for (const [key, value] of Object.entries(output)) {
    const declared = getDeclarations(all, key);
    if (Object.hasOwn(input, key)) {
      yield* findAdded(input[key], value, getPartSchemas(all, input, key), [...path, key], resolve);
      continue;
    }
    if (value === undefined || (described && !declared.length)) continue;
    const defaults = declared
      .map((one) => asObject(one).default)
      .filter((one) => one !== undefined);
    const candidates = [...new Set([value, ...defaults.slice(0, 1)].map(toJson))];
    yield { path: [...path, key], output: toJson(value), candidates };
  }
}

const getAtPath = (value: unknown, path: readonly string[]): unknown =>
  path.reduce((outer, key) => (outer as Record<string, unknown> | undefined)?.[key], value);

/** An assignment would mishandle `__proto__`. */
function setAtPath(root: unknown, path: readonly string[], value: unknown): void {
  const field = { value, enumerable: true, writable: true, configurable: true };
  Object.defineProperty(getAtPath(root, path.slice(0, -1)), path.at(-1)!, field);
}
