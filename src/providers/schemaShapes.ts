import { getOrCreate, mapValues } from '../util/collections';
import { isObject, toJson } from '../util/json';
import { asList, asObject, type Schema } from './schemaRefs';

const HOLDS_SCHEMAS =
  /^(items|prefixItems|contains|(additional|unevaluated)(Items|Properties)|propertyNames|not|if|then|else|(all|any|one)Of)$/;
const HOLDS_NAMED =
  /^(properties|patternProperties|\$defs|definitions|dependentSchemas|dependencies)$/;

/** A copy of a schema, with each schema directly in it mapped. Data such as `enum` is left alone. */
export function mapSubschemas(
  schema: Schema,
  map: (inner: unknown, keyword: string) => unknown,
): Schema {
  return mapValues(schema, (value, keyword) => {
    const one = (inner: unknown): unknown => map(inner, keyword);
    if (HOLDS_SCHEMAS.test(keyword)) return Array.isArray(value) ? value.map(one) : one(value);
    return HOLDS_NAMED.test(keyword) && isObject(value) ? mapValues(value, one) : value;
  });
}

const MAX_MERGED = 500;

/**
 * One object's schema for one that has a `$ref`, `allOf` or alternatives at its top. It has the
 * fields of them all, and requires those that every alternative does.
 */
export function flatten(root: Schema, resolve: (ref: unknown) => unknown): Schema {
  const done = new Map<Schema, Schema>();
  const visit = (node: unknown): Schema => {
    if (!isObject(node) || done.size > MAX_MERGED) return {};
    if (done.has(node)) return done.get(node)!;
    done.set(node, {});
    const { $ref, allOf, anyOf, oneOf, ...own } = node;
    // OpenAI refuses these at the top too. They only narrow what the rest allows.
    for (const keyword of ['not', 'enum', 'const', 'if', 'then', 'else']) delete own[keyword];
    const parts = [resolve($ref), ...asList(allOf)].filter(isObject).map(visit);
    const choices = [anyOf, oneOf]
      .map((branches) => asList(branches).map(visit))
      .filter(({ length }) => length);
    const flat = parts.length + choices.length ? merge(own, parts, choices) : own;
    done.set(node, flat);
    return flat;
  };
  return visit(root);
}

const listFields = ({ properties }: Schema) => Object.entries(asObject(properties));

function merge(own: Schema, parts: Schema[], choices: Schema[][]): Schema {
  const all = [...parts, ...choices.map(mergeAlternatives), own];
  const fields = new Map<string, unknown>();
  for (const [name, field] of all.flatMap(listFields)) {
    fields.set(name, { ...asObject(fields.get(name)), ...asObject(field) });
  }
  const required = [...new Set(all.flatMap((one) => asList(one.required)))];
  const description = [...new Set([own, ...all].map((one) => one.description).filter(Boolean))]
    .join(' ')
    .slice(0, 4000);
  // Keywords such as `additionalProperties` carry over only from a part that has all the fields.
  const inherited = all.length === 2 && !own.properties ? parts[0] : undefined;
  return {
    ...inherited,
    ...own,
    ...(description && { description }),
    properties: Object.fromEntries(fields),
    ...(required.length > 0 && { required }),
  };
}

function mergeAlternatives(branches: Schema[]): Schema {
  const fields = new Map<string, Map<string, unknown>>();
  for (const [name, field] of branches.flatMap(listFields)) {
    const forms = getOrCreate(fields, name, () => new Map<string, unknown>());
    const { anyOf, ...beside } = asObject(field);
    for (const form of anyOf && !Object.keys(beside).length ? asList(anyOf) : [field]) {
      forms.set(toJson(form), form);
    }
  }
  const needs = branches.map(({ required }) => asList(required));
  const required = needs[0]!.filter((name) => needs.every((names) => names.includes(name)));
  // The model can no longer see which fields go together, so it is told.
  const sets = branches.map(({ properties }, index) => {
    const names = needs[index]!.map((name) => {
      const field = asObject(asObject(properties)[String(name)]);
      const values = field.const === undefined ? asList(field.enum) : [field.const];
      return values.length === 1 ? `${String(name)} = ${toJson(values[0])}` : String(name);
    });
    return `(${names.join(', ')})`;
  });
  const distinct = [...new Set(sets)];
  return {
    properties: Object.fromEntries(
      [...fields].map(([name, forms]) => [
        name,
        forms.size > 1 ? { anyOf: [...forms.values()] } : [...forms.values()][0],
      ]),
    ),
    required,
    description:
      distinct.length > 1 &&
      !distinct.includes('()') &&
      `Give one of these sets of fields: ${distinct.join(' or ')}.`,
  };
}
