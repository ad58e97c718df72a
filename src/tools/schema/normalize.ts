import { dereference, type Schema } from '@cfworker/json-schema';
import { asList, asObject, getTypes, updateExclusiveBounds } from '../../providers/schemaRefs';
import { unlessThrown } from '../../util/errors';
import { isObject } from '../../util/json';

/** A schema in the form that the validator takes. */
export interface NormalizedSchema {
  root: Schema;
  /** Schemas by URI. */
  lookup: Record<string, Schema | boolean>;
  /** The broken patterns and references, which were left out. */
  unusable: string[];
}

type Resolve = (schema: Schema) => Schema;

const LIST_KEYWORDS = ['required', 'enum', 'anyOf', 'oneOf', 'allOf', 'prefixItems'];

/**
 * Copies a schema of any draft into draft 2020-12. VS Code checks nothing, so tools work with
 * schemas that are not quite valid, and a mistake in a schema must not block its tool.
 *
 * @param strict Unless set, a required field may be missing if it has a default or is not declared.
 */
export function normalizeSchema(json: string, strict: boolean): NormalizedSchema {
  const ids = new Set<unknown>();
  const root = JSON.parse(json, function (this: Schema, key, value: unknown) {
    const isInSchema = /^(object|array|string|number|integer|boolean)$/.test(String(this.type));
    // The validator takes OpenAPI's `example` for a schema, and an `id` in it for that schema's.
    if (key === 'example' && isInSchema) return undefined;
    // Generators repeat a named schema wherever it is used, and the validator throws on a second `$id`.
    const isId = key === '$id' || (key === 'id' && isInSchema);
    if (!isId || typeof value !== 'string') return value;
    return ids.has(value) ? undefined : (ids.add(value), value);
  }) as Schema;
  const lookup = dereference(root);
  const nodes = new Set(Object.values(lookup).filter((node) => typeof node === 'object'));
  // The validator lists this map of field names as if it were a schema.
  for (const node of nodes) nodes.delete(node.dependencies as Schema);
  const resolve: Resolve = (schema) => asObject(lookup[schema.__absolute_ref__ ?? '']);

  nodes.forEach(normalizeKeywords);
  const unusable = [...nodes].flatMap((node) => removeUnusable(node, lookup));
  if (!strict) relaxRequired([...nodes], resolve);
  for (const node of nodes) {
    // Under these keywords, a part that was left out could make good input fail.
    if (unusable.length) {
      node.anyOf ??= node.oneOf;
      node.oneOf = node.not = node.if = undefined;
    }
    node.anyOf &&= node.anyOf.map((branch) => checkTagsFirst(branch, resolve));
    node.oneOf &&= node.oneOf.map((branch) => checkTagsFirst(branch, resolve));
  }
  for (const node of nodes) if (node.nullable === true) allowNull(node);
  return { root, lookup, unusable };
}

function normalizeKeywords(node: Record<string, unknown>): void {
  for (const [keyword, value] of Object.entries(node)) {
    const isMalformed = LIST_KEYWORDS.includes(keyword)
      ? !asList(value).length
      : value === null && keyword !== 'const' && keyword !== 'default';
    if (isMalformed) delete node[keyword];
  }
  const types = getTypes(node);
  node.type = types.length ? types : undefined;
  // A format is a hint to the model. Enforced, `uri` would refuse a relative path.
  delete node.format;
  updateExclusiveBounds(node);
}

/** Removes what the validator would throw on, and names it. */
function removeUnusable(node: Schema, lookup: NormalizedSchema['lookup']): string[] {
  const unusable: string[] = [];
  if (node.$ref !== undefined && !((node.__absolute_ref__ ?? '') in lookup)) {
    unusable.push(`the $ref ${node.$ref}`);
    delete node.$ref;
  }
  if (node.pattern !== undefined) {
    const source = String(node.pattern);
    node.pattern = toUnicodePattern(source);
    if (node.pattern === undefined) unusable.push(`the pattern ${source}`);
  }
  for (const [source, field] of Object.entries(asObject(node.patternProperties))) {
    const pattern = toUnicodePattern(source);
    delete node.patternProperties![source];
    if (pattern !== undefined) node.patternProperties![pattern] = field as Schema;
    else {
      unusable.push(`the pattern ${source}`);
      node.additionalProperties = node.unevaluatedProperties = undefined;
    }
  }
  return unusable;
}

/** What is valid as it stands; an escaped sign; a dash beside a class such as `\w`; or a bare brace. */
const PATTERN_TOKEN =
  /\\[pu]\{\w[\w=]{0,40}\}|\{\d+,?\d*\}|\\[a-z\d]|\\([ -~])|((?<=\\[wds])-|-(?=\\[wds])|[{}])/gi;

/** The validator compiles with the `u` flag, which refuses habits such as `\-` and `[\w-.]`. */
function toUnicodePattern(source: string): string | undefined {
  const escaped = source
    .replace(PATTERN_TOKEN, (token, sign?: string, bare?: string) => {
      const literal = sign ?? bare;
      return literal ? `\\x${literal.charCodeAt(0).toString(16)}` : token;
    })
    // A bracket that closes no class.
    .replace(/(\[[^\]]*\]?)|\]/g, (_token, set?: string) => set ?? '\\]');
  return [source, escaped].find((pattern) => unlessThrown(() => RegExp(pattern, 'u')));
}

function relaxRequired(nodes: Schema[], resolve: Resolve): void {
  const declared = new Set(nodes.flatMap(({ properties }) => Object.keys(asObject(properties))));
  for (const node of nodes.filter(({ properties }) => properties)) {
    node.required &&= node.required.filter((name) => {
      const field = asObject(node.properties![name]);
      const hasDefault = field.default !== undefined || resolve(field).default !== undefined;
      return declared.has(name) && !hasDefault;
    });
  }
}

/**
 * Makes a union's branch look at its tags, such as `kind: 'circle'`, before anything else. The
 * validator would walk the whole value for every branch, which is exponential in a recursive union.
 */
function checkTagsFirst(branch: Schema, resolve: Resolve): Schema {
  if (!isObject(branch) || branch.nullable) return branch;
  const tags = Object.entries(asObject(branch.properties ?? resolve(branch).properties))
    .map(([name, field]) => [name, asObject(field)] as const)
    .filter(([, field]) => ('const' in field || field.enum) && !field.nullable)
    .map(([name, field]) => [name, { const: field.const, enum: field.enum }]);
  if (!tags.length) return branch;
  const hasTags = { properties: Object.fromEntries(tags) } as Schema;
  return { if: hasTags, then: branch, else: hasTags };
}

/** `nullable` is OpenAPI's way to allow null, and the validator doesn't know it. */
function allowNull(node: Schema): void {
  // The target of a `$ref` is kept in a hidden property.
  const otherwise = Object.defineProperties({}, Object.getOwnPropertyDescriptors(node));
  for (const keyword of Object.keys(node)) delete node[keyword];
  Object.assign(node, { if: { not: { type: 'null' } }, then: otherwise });
}
