import { getErrorMessage } from '../util/errors';
import type { Problem } from './tool';

/** @hidden */
interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

/** @hidden */
type Validation<T> =
  { readonly value: T; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** The part of the Standard Schema interface (standardschema.dev) that is used here. */
export interface StandardSchema<T> {
  /** @hidden */
  readonly '~standard': {
    readonly validate: (value: unknown) => Validation<T> | Promise<Validation<T>>;
    readonly types?: { readonly output: T } | undefined;
    readonly jsonSchema?: { readonly input: (options: { target: 'draft-07' }) => object };
  };
}

/** A Standard Schema or JSON Schema, as JSON Schema. `subject` names it in the error if that fails. */
export function describeSchema(schema: object, subject: string, advice = ''): object {
  const standard = (schema as Partial<StandardSchema<unknown>>)['~standard'];
  if (!standard) return schema;
  try {
    if (!standard.jsonSchema) throw new Error('its library has no Standard JSON Schema support');
    return standard.jsonSchema.input({ target: 'draft-07' });
  } catch (cause) {
    const problem = `${subject} cannot be written as JSON Schema (${getErrorMessage(cause)}).`;
    throw new TypeError(problem + advice, { cause });
  }
}

/** What a Standard Schema makes of a value, or else its problems. */
export async function parseWith<T>(
  schema: StandardSchema<T>,
  value: unknown,
): Promise<{ value: T; problems?: undefined } | { problems: Problem[] }> {
  const parsed = await schema['~standard'].validate(value);
  if (!parsed.issues) return { value: parsed.value };
  const problems = parsed.issues.map(({ path = [], message }) => ({
    path: Array.from(path, (part) => String(typeof part === 'object' ? part.key : part)),
    message,
  }));
  return { problems };
}
