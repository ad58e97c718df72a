import type * as vscode from 'vscode';
import { getOrCreate } from '../util/collections';
import { charBoundary } from '../util/cut';
import { isObject, parseObject, toJson, wellFormedJson } from '../util/json';
import { toGeminiSchema } from './geminiSchema';
import {
  asList,
  asObject,
  getItemSchemas,
  getTypes,
  refResolver,
  updateExclusiveBounds,
  type Schema,
} from './schemaRefs';
import { flatten, mapSubschemas } from './schemaShapes';

type Model = Pick<vscode.LanguageModelChat, 'vendor' | 'family'>;

const MAX_GPT4_DESCRIPTION = 1024;
const MAX_DEPTH = 100;

export const isGemini = ({ vendor, family }: Model): boolean =>
  /gemini/i.test(`${vendor} ${family}`);

/** A description as the model's provider takes it. Those of GPT-4 refuse a long one. */
export function portableDescription(text: string, model: Model): string {
  const whole = text.toWellFormed();
  if (!/^gpt-4/i.test(model.family) || whole.length <= MAX_GPT4_DESCRIPTION) return whole;
  return `${whole.slice(0, charBoundary(whole, MAX_GPT4_DESCRIPTION - 1))}…`;
}

/**
 * A tool's schema in a form that providers take, as plain JSON. Copilot repairs schemas for its own
 * requests, but not for an extension's. This one may allow more than the author's, against which
 * input is still checked. A schema that needs no repair comes out as it is.
 */
export function portableSchema(schema: unknown, model: Model): object {
  const own = parseObject(wellFormedJson(toJson(schema)));
  const resolve = refResolver(own);
  const targets = new Map<unknown, string>();

  /** Only `$defs` and `definitions` stay where they are, so other targets get a place there. */
  const keepRef = (ref: unknown): string | undefined => {
    const target = resolve(ref);
    if (target === undefined) return undefined;
    if (ref === '#' || /^#\/(\$defs|definitions)\/[^/]+$/.test(ref as string)) return ref as string;
    return `#/$defs/${getOrCreate(targets, target, () => `ref.${targets.size + 1}`)}`;
  };

  const repair = (node: unknown, depth: number): unknown => {
    if (!isObject(node)) return node;
    if (depth > MAX_DEPTH) return {};
    const copy = mapSubschemas(node, (inner) => repair(inner, depth + 1));
    const types = getTypes(node);
    setOrDelete(copy, 'type', Array.isArray(node.type) && types.length ? types : types[0]);
    setOrDelete(copy, '$ref', keepRef(node.$ref));
    // Draft 3's `required: true` on a field is no list, and providers refuse it.
    if (!Array.isArray(copy.required)) delete copy.required;
    if (typeof copy.description === 'string') {
      copy.description = portableDescription(copy.description, model);
    }
    tupleToArray(copy, types);
    updateExclusiveBounds(copy);
    return copy;
  };

  // Providers want an object with properties at the top, and no `$ref` or alternatives beside it.
  const root = repair({ ...flatten(own, resolve), type: 'object' }, 0) as Schema;
  root.properties = asObject(root.properties);
  for (const [target, name] of targets) {
    root.$defs = Object.assign(asObject(root.$defs), { [name]: repair(target, 1) });
  }
  const sent = isGemini(model) ? toGeminiSchema(root, model.vendor) : root;
  return dropUndeclaredRequired(sent, true) as object;
}

function setOrDelete(schema: Schema, keyword: string, value: unknown): void {
  if (value === undefined) delete schema[keyword];
  else schema[keyword] = value;
}

/** OpenAI refuses a tuple, and an array with no `items`. */
function tupleToArray(schema: Schema, types: readonly string[]): void {
  const [first, rest] = getItemSchemas(schema);
  if (first.length) {
    const byJson = new Map([...first, rest].filter(isObject).map((one) => [toJson(one), one]));
    const kinds = [...byJson.values()];
    schema.items = kinds.length > 1 ? { anyOf: kinds } : (kinds[0] ?? {});
    if (rest === false) schema.maxItems ??= first.length;
  } else if (!isObject(schema.items) && (types.includes('array') || 'items' in schema)) {
    schema.items = {};
  }
  delete schema.prefixItems;
  delete schema.additionalItems;
}

/** Gemini refuses a `required` name that is not among the properties. */
function dropUndeclaredRequired(node: unknown, isStandalone: boolean): unknown {
  if (!isObject(node)) return node;
  // A branch may require what is declared around it, and a schema what its branches declare.
  const copy = mapSubschemas(node, (inner, keyword) =>
    dropUndeclaredRequired(inner, !/Of$|^(not|if|then|else|dependen\w+)$/.test(keyword)),
  );
  const hasBranches = node.$ref ?? node.allOf ?? node.anyOf ?? node.oneOf;
  if (isStandalone && !hasBranches && copy.required) {
    copy.required = [...new Set(asList(copy.required))].filter((name) =>
      Object.hasOwn(asObject(copy.properties), String(name)),
    );
  }
  return copy;
}
