import { Validator, type OutputUnit, type SchemaDraft } from '@cfworker/json-schema';
import { isObject } from '../text/json';
import { InvalidInputError } from './tool';

const validators = new WeakMap<object, Validator>();

/** What is wrong with a tool's input, if anything. VS Code doesn't check it against the schema. */
export function checkInput(input: unknown, schema: object): InvalidInputError | undefined {
  if (!isObject(input)) return new InvalidInputError([{ path: '', message: 'Must be an object.' }]);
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
      path: decodeURI(instanceLocation).slice(2).replaceAll('/', '.'),
      message: keyword === 'false' ? 'Not allowed here.' : error,
    })),
  );
}

const SUMMARIES = ['properties', 'items', 'prefixItems', 'additionalProperties', '$ref', 'allOf'];

function createValidator(schema: object): Validator {
  // The validator edits its schema, so it gets a copy. `format` is only a hint to the model:
  // enforced, it would refuse a relative path as a `uri`.
  const json = JSON.stringify(schema, (key, value: unknown) =>
    key === 'format' && typeof value === 'string' ? undefined : value,
  );
  const draft: SchemaDraft = /"exclusiveM(in|ax)imum":(true|false)/.test(json) ? '4' : '2020-12';
  return new Validator(JSON.parse(json) as object, draft, false);
}
