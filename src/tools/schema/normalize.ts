import { dereference, type Schema } from '@cfworker/json-schema';
import { asList, asObject, getTypes } from '../../providers/schemaRefs';
import { isObject } from '../../util/json';

/** A schema in the form that the validator takes. */
export interface NormalizedSchema {
  root: Schema;
  /** The root and every schema inside it. */
  nodes: Schema[];
  /** Schemas by URI. */
  lookup: Record<string, Schema | boolean>;
  /** The target of a schema's `$ref`. Empty if there is none. */
  resolveRef(schema: Schema): Schema;
}

const LIST_KEYWORDS = ['required', 'enum', 'anyOf', 'oneOf', 'allOf', 'prefixItems'];

/**
 * Copies a schema of any draft into draft 2020-12. VS Code checks nothing, so tools work with
 * schemas that are not quite valid, and a mistake in a schema must not block its tool.
 */
export function normalizeSchema(json: string): NormalizedSchema {
  const ids = new Set<unknown>();
  // Generators repeat a named schema wherever it is used, and the validator throws on a second `$id`.
  const root = JSON.parse(json, (key, value: unknown) => {
    if (key !== '$id' || typeof value !== 'string') return value;
    return ids.has(value) ? undefined : (ids.add(value), value);
  }) as Schema;
  const lookup = dereference(root);
  const found = new Set(Object.values(lookup).filter((node) => typeof node === 'object'));
  // The validator lists this map of field names as if it were a schema.
  for (const node of found) found.delete(node.dependencies as Schema);
  const nodes = [...found];
  const resolveRef = (schema: Schema): Schema => asObject(lookup[schema.__absolute_ref__ ?? '']);

  nodes.forEach(normalizeKeywords);
  for (const node of nodes) {
    for (const keyword of ['anyOf', 'oneOf'] as const) {
      node[keyword] &&= node[keyword].map((branch) => checkTagsFirst(branch, resolveRef));
    }
  }
  return { root, nodes, lookup, resolveRef };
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
  // In draft 4, these are flags on `minimum` and `maximum`.
  if (typeof node.exclusiveMinimum === 'boolean') {
    node.exclusiveMinimum = node.exclusiveMinimum ? node.minimum : undefined;
  }
  if (typeof node.exclusiveMaximum === 'boolean') {
    node.exclusiveMaximum = node.exclusiveMaximum ? node.maximum : undefined;
  }
}

/**
 * Makes a union's branch look at its tags, such as `kind: 'circle'`, before anything else. The
 * validator would walk the whole value for every branch, which is exponential in a recursive union.
 */
function checkTagsFirst(branch: Schema, resolveRef: NormalizedSchema['resolveRef']): Schema {
  // The error of a bare `false` doesn't say which branch it came from.
  if ((branch as unknown) === false) return { not: {} };
  if (!isObject(branch) || branch.nullable) return branch;
  const fields = Object.entries(asObject(branch.properties ?? resolveRef(branch).properties));
  const tags = fields.filter(([, field]) => isObject(field) && ('const' in field || field.enum));
  if (!tags.length) return branch;
  const hasTags = { properties: Object.fromEntries(tags) } as Schema;
  return { if: hasTags, then: branch, else: hasTags };
}
