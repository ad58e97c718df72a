import { unlessThrown } from '../util/errors';
import { isObject } from '../util/json';

export type Schema = Record<string, unknown>;

/** Finds what a `$ref` names within `root`: a JSON pointer, an `$anchor` or an `$id`. */
export function refResolver(root: Schema): (ref: unknown) => unknown {
  let named: Map<string, Schema> | undefined;
  const findNamed = (name: string): unknown => (named ??= listNamed(root)).get(name);
  return (ref) => {
    if (typeof ref !== 'string') return undefined;
    const [base = '', fragment = ''] = ref.split('#');
    if (fragment && !fragment.startsWith('/')) return findNamed(`#${fragment}`);
    let target = base ? findNamed(base) : root;
    for (const key of splitPointer(fragment)) {
      if (typeof target !== 'object' || !target || !Object.hasOwn(target, key)) return undefined;
      target = (target as Schema)[key];
    }
    return target;
  };
}

/** The keys in a JSON pointer, which may be written as a URI's fragment. */
export const splitPointer = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((part) => unlessThrown(() => decodeURIComponent(part)) ?? part)
    .map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));

function listNamed(root: Schema): Map<string, Schema> {
  const named = new Map<string, Schema>();
  const found = new Set<object>([root]);
  for (const node of found as Set<Schema>) {
    if (typeof node.$id === 'string') named.set(node.$id.replace(/#$/, ''), node);
    if (typeof node.$anchor === 'string') named.set(`#${node.$anchor}`, node);
    for (const child of Object.values(node)) {
      if (child && typeof child === 'object') found.add(child);
    }
  }
  return named;
}

/** A keyword's value as a list, or an object, whatever the schema's author put there. */
export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const asObject = (value: unknown): Schema => (isObject(value) ? value : {});

/** The schemas of a tuple's items, and of those after them, in the words of any draft. */
export function getItemSchemas(schema: Schema): [unknown[], unknown] {
  const { items, prefixItems, additionalItems } = schema;
  return Array.isArray(items) ? [items, additionalItems] : [asList(prefixItems), items];
}

const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];

/** The types that a schema allows, which Gemini's schemas write in capitals. Empty for any. */
export function getTypes({ type }: Schema): string[] {
  const listed = Array.isArray(type) ? type.slice(0, 20) : [type];
  const types = listed.map((one) => String(one).toLowerCase());
  // An unknown type, such as `any`, restricts nothing.
  return types.every((one) => TYPES.includes(one)) ? types : [];
}

/** In draft 4 these are flags on `minimum` and `maximum`. Anthropic and the validator take only numbers. */
export function updateExclusiveBounds(schema: Schema): void {
  const bounds = { exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' };
  for (const [exclusive, bound] of Object.entries(bounds)) {
    if (schema[exclusive] === true && bound in schema) {
      schema[exclusive] = schema[bound];
      delete schema[bound];
    } else if (typeof schema[exclusive] === 'boolean') delete schema[exclusive];
  }
}
