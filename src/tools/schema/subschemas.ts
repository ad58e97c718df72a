import { asList, asObject, getItemSchemas, type Schema } from '../../providers/schemaRefs';
import { isObject } from '../../util/json';

/** Some schemas, and all those inside them that may apply to the same value. */
export function expandSchemas(
  schemas: readonly unknown[],
  resolve: (ref: unknown) => unknown,
): Schema[] {
  const found = new Set(schemas.filter(isObject));
  for (const { $ref, allOf, anyOf, oneOf, then, else: otherwise } of found) {
    const inner = [resolve($ref), then, otherwise, ...[allOf, anyOf, oneOf].flatMap(asList)];
    for (const schema of inner.filter(isObject)) found.add(schema);
  }
  return [...found];
}

/** The schemas that a field is declared with. */
export const getDeclarations = (schemas: readonly Schema[], name: string): unknown[] =>
  schemas.flatMap(({ properties }) =>
    Object.hasOwn(asObject(properties), name) ? [asObject(properties)[name]] : [],
  );

/** The schemas that may apply to one item of a list, or to one field of an object. */
export function getPartSchemas(schemas: readonly Schema[], value: object, key: string): unknown[] {
  if (Array.isArray(value)) {
    return schemas.map(getItemSchemas).flatMap(([first, rest]) => first[Number(key)] ?? rest ?? []);
  }
  const declared = getDeclarations(schemas, key);
  if (declared.length) return declared;
  return schemas.flatMap(({ additionalProperties = [], patternProperties }) =>
    Object.values(asObject(patternProperties)).concat(additionalProperties),
  );
}
