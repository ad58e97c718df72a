import { Validator, type OutputUnit, type SchemaDraft } from '@cfworker/json-schema';
import { isObject } from '../text/json';
import { InvalidInputError } from './tool';

const validators = new WeakMap<object, Validator>();

/** What is wrong with a tool's input, if anything. VS Code doesn't check it against the schema. */
export function checkInput(input: unknown, schema: object): InvalidInputError | undefined {
  if (!isObject(input)) return new InvalidInputError([{ path: [], message: 'Must be an object.' }]);
  let errors: OutputUnit[];
  try {
    const validator = validators.get(schema) ?? createValidator(schema);
    validators.set(schema, validator);
    errors = validator.validate(input).errors;
  } catch {
    // A bad `$ref` or pattern is the schema's fault, and must not block the tool.
    return undefined;
  }
  if (!errors.length) return undefined;

  // Each error also comes as a summary for every object around it, which says nothing more.
  const specific = errors.filter(({ keyword }) => !SUMMARIES.includes(keyword));
  return new InvalidInputError(
    (specific.length ? specific : errors).map(({ instanceLocation, keyword, error }) => ({
      path: decodeURI(instanceLocation).slice(2).split('/'),
      message: keyword === 'false' ? 'Not allowed here.' : error,
    })),
  );
}

const SUMMARIES = ['properties', 'items', 'prefixItems', 'additionalProperties', '$ref', 'allOf'];

function createValidator(schema: object): Validator {
  const usesDraft4 = /"exclusiveM(in|ax)imum":(true|false)/.test(JSON.stringify(schema));
  const draft: SchemaDraft = usesDraft4 ? '4' : '2020-12';
  return new Validator(enforceable(schema) as object, draft, false);
}

const TYPES: unknown[] = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
const HOLDS_DATA = ['enum', 'const'];
const HOLDS_NAMES = ['properties', 'patternProperties', 'definitions', '$defs'];

/** A copy, since the validator edits its schema, with nothing in it that would refuse good input. */
function enforceable(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(enforceable);
  if (!isObject(schema)) return schema;
  const copy = mapValues(schema, (value, keyword) => {
    if (HOLDS_DATA.includes(keyword)) return value;
    const named = HOLDS_NAMES.includes(keyword) && isObject(value);
    return named ? mapValues(value, enforceable) : enforceable(value);
  });
  // `format` is a hint to the model: enforced, it would refuse a relative path as a `uri`.
  delete copy.format;
  // No value has a type such as `any` or `STRING`. `nullable` is OpenAPI's way to allow null.
  const types = [copy.type].flat();
  if (!types.every((type) => TYPES.includes(type))) delete copy.type;
  else if (copy.nullable === true) copy.type = [...types, 'null'];
  return copy;
}

const mapValues = (
  object: object,
  map: (value: unknown, key: string) => unknown,
): Record<string, unknown> =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));
