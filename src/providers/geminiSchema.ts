import { getOrCreate, mapValues } from '../util/collections';
import { isObject, toJson } from '../util/json';
import { asList, asObject, getTypes, refResolver, type Schema } from './schemaRefs';
import { flatten, mapSubschemas } from './schemaShapes';

/** The characters that references may add. Each is written out, so they could grow without end. */
const MAX_INLINED = 40_000;
/** How often a recursive schema is written out within itself. */
const MAX_RECURSION = 2;
const MAX_DEPTH = 100;
/** Gemini knows none of these. They could also hold references, and `$defs` is not sent. */
const UNKNOWN_KEYWORD =
  /^(\$defs|definitions|not|if|then|else|contains|patternProperties|propertyNames|dependencies|dependentSchemas)$/;

/**
 * A schema for Gemini, which knows neither `$ref` nor `const`, and wants each schema to have one
 * type or else only alternatives. So references are written out, and a list of types is an `anyOf`.
 *
 * @param vendor Copilot's own provider for Gemini drops `nullable`, but makes it from an `anyOf`.
 */
export function toGeminiSchema(root: Schema, vendor: string): Schema {
  const resolve = refResolver(root);
  const sizes = new Map<unknown, number>();
  let room = MAX_INLINED;

  const convert = (node: unknown, within: readonly unknown[]): Schema => {
    if (within.length > MAX_DEPTH) return { type: 'object' };
    const { $ref, ...schema } = asObject(node);
    for (const keyword in schema) if (UNKNOWN_KEYWORD.test(keyword)) delete schema[keyword];
    const target = resolve($ref);
    if (isObject(target)) {
      const measure = () => toJson({ ...target, $defs: 0, definitions: 0 }).length;
      const size = getOrCreate(sizes, target, measure);
      const fits = size <= room && within.filter((one) => one === target).length < MAX_RECURSION;
      if (fits) room -= size;
      const inlined = fits ? target : { type: target.type ?? 'object' };
      return convert({ ...inlined, ...schema }, [...within, target]);
    }
    const inner = (one: unknown): Schema => convert(one, [...within, undefined]);
    const { allOf, anyOf, oneOf, const: only, ...own } = schema;

    let result: Schema = own;
    if (own.properties) result.properties = mapValues(asObject(own.properties), inner);
    if (own.items !== undefined) result.items = inner(own.items);
    if (isObject(own.additionalProperties) && Object.keys(own.additionalProperties).length) {
      result.additionalProperties = inner(own.additionalProperties);
    }
    if (only !== undefined) result.enum = [only];

    const parts = asList(allOf).map(inner);
    const all = asList(anyOf ?? oneOf);
    const branches = all.filter((one) => asObject(one).type !== 'null').map(inner);
    if (branches.length < all.length) result.nullable = true;
    if (branches.length === 1) parts.push(branches.pop()!);
    if (parts.length && (own.properties ?? parts.some((one) => one.properties))) {
      result = flatten({ ...result, allOf: parts }, () => undefined);
    } else result = Object.assign({}, ...parts, result) as Schema;
    const types = getTypes(result);
    if (types.includes('null')) result.nullable = true;
    if (branches.length && !result.properties) return toUnion(result, branches);
    const others = types.filter((type) => type !== 'null');
    if (others.length < 2) return withOneType(result);
    const alternatives = others.map((type) => withOneType(narrowToType(result, type)));
    return toUnion(result, alternatives);
  };
  const converted = convert(root, [root]);
  return vendor === 'gemini' ? (nullableToUnion(converted) as Schema) : converted;
}

function toUnion({ description, nullable }: Schema, branches: Schema[]): Schema {
  return {
    ...(description !== undefined && { description }),
    anyOf: branches.flatMap((one) => (one.anyOf ? asList(one.anyOf) : [one])),
    ...((nullable || branches.some((one) => one.nullable)) && { nullable: true }),
  };
}

/** The part of a schema with several types that is about one of them. */
function narrowToType(schema: Schema, type: string): Schema {
  const { properties, required, items } = schema;
  const isOfType = (value: unknown) => typeof value === (type === 'integer' ? 'number' : type);
  const values = asList(schema.enum).filter(isOfType);
  return {
    type,
    ...(values.length > 0 && { enum: values }),
    ...(type === 'object' && !!properties && { properties, required: asList(required) }),
    ...(type === 'array' && !!items && { items }),
  };
}

function nullableToUnion(node: unknown): unknown {
  if (!isObject(node)) return node;
  const schema = mapSubschemas(node, nullableToUnion);
  const { nullable, description, ...rest } = schema;
  return nullable ? toUnion({ description }, [rest, { type: 'null' }]) : schema;
}

function withOneType(schema: Schema): Schema {
  const types = getTypes(schema);
  const values = asList(schema.enum).filter((value) => value !== null);
  if (values.length < asList(schema.enum).length) schema.nullable = true;
  // A schema that allows anything becomes a string. Checking the input parses any JSON in that.
  const valueType = /number|boolean/.test(typeof values[0]) ? typeof values[0] : 'string';
  const implied = schema.properties ? 'object' : schema.items ? 'array' : valueType;
  schema.type = types.find((type) => type !== 'null') ?? implied;
  if (schema.type === 'array') schema.items ??= { type: 'string' };
  if (!schema.enum) return schema;
  // Its `enum` holds only strings.
  if (values.length && values.every((value) => typeof value === 'string')) {
    return { ...schema, enum: values };
  }
  const allowed = `One of: ${asList(schema.enum).map(toJson).join(', ')}.`;
  delete schema.enum;
  return { ...schema, description: [schema.description, allowed].filter(Boolean).join(' ') };
}
