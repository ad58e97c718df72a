import { asList, asObject, getTypes, refResolver, type Schema } from '../../providers/schemaRefs';
import { isObject, parseJson, toJson } from '../../util/json';
import type { Problem } from '../tool';
import { expandSchemas, getDeclarations, getPartSchemas } from './subschemas';

/**
 * Repairs a model's mistakes, in the parts of an input that have a problem: JSON in a string where no
 * string is allowed, and `null` for a field that may be left out. What could be read in two ways
 * stays as it is.
 *
 * @param addsDefaults Whether a required field that is missing gets its default.
 * @returns A repaired copy, or the input itself if nothing can be repaired.
 */
export function repairToolInput(
  input: unknown,
  root: Schema,
  problems: readonly Problem[],
  addsDefaults: boolean,
): unknown {
  if (!problems.length) return input;
  const resolve = refResolver(root);
  const refused = new Set(problems.map(({ path }) => toJson(path)));
  const allow = (schemas: unknown[], value: unknown): boolean =>
    schemas.some((schema) => allowsTypeOf(value, schema, resolve));

  function repair(given: unknown, schemas: unknown[], path: string[], inRefused: boolean): unknown {
    const isRefused = inRefused || refused.has(toJson(path));
    const mayBeJson = isRefused && typeof given === 'string' && !allow(schemas, given);
    const parsed = mayBeJson ? parseQuoted(given) : undefined;
    const value = parsed !== undefined && allow(schemas, parsed) ? parsed : given;
    if (typeof value !== 'object' || !value || !schemas.length) return value;

    const all = expandSchemas(schemas, resolve).filter((schema) => hasTagsOf(schema, value));
    const repairPart = (key: string, part: unknown): unknown =>
      repair(part, getPartSchemas(all, value, key), [...path, key], isRefused);
    if (Array.isArray(value)) return value.map((item, index) => repairPart(String(index), item));

    const required = new Set(all.flatMap((schema) => asList(schema.required).map(String)));
    // What only a branch requires may be left out for another branch.
    const isNeeded = (name: string): boolean =>
      schemas.some((schema) => asList(asObject(schema).required).includes(name));
    const getDefault = (name: string): unknown =>
      expandSchemas(getDeclarations(all, name), resolve).find((one) => 'default' in one)?.default;
    const fields = new Map<string, unknown>();
    for (const [name, field] of Object.entries(value)) {
      const declared = getDeclarations(all, name);
      const meansUnset =
        field === null &&
        (isRefused || refused.has(toJson([...path, name]))) &&
        declared.length > 0 &&
        !allow(declared, null) &&
        (!isNeeded(name) || getDefault(name) !== undefined);
      if (!meansUnset) fields.set(name, repairPart(name, field));
    }
    for (const name of addsDefaults ? required : []) {
      if (!fields.has(name) && getDefault(name) !== undefined) fields.set(name, getDefault(name));
    }
    return Object.fromEntries(fields);
  }

  const repaired = repair(input, [root], [], false);
  return toJson(repaired) === toJson(input) ? input : repaired;
}

const typeOf = (value: unknown): string =>
  value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;

/** Whether a schema takes some value of this one's type. */
function allowsTypeOf(
  value: unknown,
  schema: unknown,
  resolve: (ref: unknown) => unknown,
  outer: unknown[] = [],
): boolean {
  if (!isObject(schema) || outer.includes(schema)) return schema !== false;
  if (value === null && schema.nullable === true) return true;
  const allows = (inner: unknown): boolean =>
    allowsTypeOf(value, inner, resolve, [...outer, schema]);
  const isType = (type: string): boolean =>
    type === typeOf(value) || (type === 'integer' && Number.isInteger(value));
  const choices = 'const' in schema ? [schema.const] : asList(schema.enum);
  return (
    [getTypes(schema), choices.map(typeOf)].every((types) => !types.length || types.some(isType)) &&
    [schema.anyOf, schema.oneOf]
      .map(asList)
      .every((union) => !union.length || union.some(allows)) &&
    [resolve(schema.$ref), ...asList(schema.allOf)].every(allows)
  );
}

/** False for the branch of a union whose tag, such as `kind: 'circle'`, is not the value's. */
const hasTagsOf = ({ properties }: Schema, value: object): boolean =>
  Object.entries(value).every(([name, field]) => {
    const tag = asObject(asObject(properties)[name]).const;
    return typeof tag !== 'string' || typeof field !== 'string' || tag === field;
  });

/** Parses JSON that a model put in a string. Gives nothing for a string, or a number too large to keep. */
function parseQuoted(text: string): unknown {
  if (!/^\s*(?:[[{\d-]|true|false|null)/.test(text)) return undefined;
  return parseJson(text, (_key, value) => {
    const losesDigits = typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    if (losesDigits) throw new RangeError();
    return value;
  });
}

/** What small models wrap a call's input in, after the formats that they were trained on. */
const WRAPPERS = ['arguments', 'args', 'parameters', 'params', 'input', 'properties'];

/** The input inside `{ arguments }`, `{ name, arguments }` or their like, unless the tool asks for that. */
export function unwrapArguments(
  input: Record<string, unknown>,
  toolName: string,
  declared: (name: string) => boolean,
): Record<string, unknown> | undefined {
  const names = Object.keys(input).filter((name) => name !== 'name' || input.name !== toolName);
  const [wrapper = ''] = names;
  if (names.length !== 1 || ![...WRAPPERS, toolName].includes(wrapper) || declared(wrapper)) {
    return undefined;
  }
  const wrapped = input[wrapper];
  const inner = typeof wrapped === 'string' ? parseQuoted(wrapped) : wrapped;
  return isObject(inner) ? inner : undefined;
}
