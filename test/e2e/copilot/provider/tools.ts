import { demand, repeated } from './Refusal';

const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];

/** What all three services ask of tools. Only OpenAI's demand `items`, and only Anthropic's plain keys. */
export function checkTools({ tools, forced }, { needsItems = false, plainKeys = false }) {
  const names = tools.map(({ name }) => name);
  demand(tools.length <= 128, "Invalid 'tools': array too long. The maximum length is 128.");
  demand(!repeated(names), 'tools: Tool names must be unique.');
  demand(!forced || names.includes(forced), `tool_choice: no tool is named '${forced}'.`);
  for (const { name, schema } of tools) {
    demand(/^[\w-]{1,64}$/.test(name), `Invalid tool name '${name}': it must match ^[\\w-]{1,64}$`);
    if (!schema) continue;
    const must = (holds, why) =>
      demand(holds, `Invalid schema for function '${name}': ${why}`, 'invalid_function_parameters');
    must(schema.type === 'object', "the schema must have the type 'object'.");
    for (const key of ['oneOf', 'anyOf', 'allOf', 'enum', 'not']) {
      must(!(key in schema), `'${key}' is not supported at the top level.`);
    }
    for (const key of plainKeys ? Object.keys(schema.properties ?? {}) : []) {
      must(/^[\w.-]{1,64}$/.test(key), `the key '${key}' must match ^[a-zA-Z0-9_.-]{1,64}$`);
    }
    for (const node of nodesOf(schema)) {
      const types = [node.type ?? []].flat();
      for (const type of types) must(TYPES.includes(type), `'${type}' is not a valid type.`);
      must(!Array.isArray(node.items), "items is not of type 'object', 'boolean'.");
      must(
        !needsItems || !types.includes('array') || 'items' in node,
        'array schema missing items.',
      );
      for (const key of ['exclusiveMinimum', 'exclusiveMaximum']) {
        must(typeof node[key] !== 'boolean', `${key} is not of type 'number'.`);
      }
      must(Array.isArray(node.required ?? []), "required is not of type 'array'.");
      must(!node.$ref || resolves(schema, node.$ref), `the reference ${node.$ref} leads nowhere.`);
    }
  }
}

function nodesOf(node) {
  if (!node || typeof node !== 'object') return [];
  const named = [node.properties, node.$defs, node.definitions].flatMap((map) =>
    Object.values(map ?? {}),
  );
  const { items, prefixItems, additionalProperties, oneOf, anyOf, allOf, not } = node;
  const others = [items, prefixItems, additionalProperties, oneOf, anyOf, allOf, not].flat();
  return [node, ...[...named, ...others].flatMap(nodesOf)];
}

const resolves = (root, ref) =>
  ref.startsWith('#') &&
  ref
    .split('/')
    .slice(1)
    .reduce((node, key) => node?.[decodeURIComponent(key)], root) !== undefined;
