import { asList, asObject, refResolver, type Schema } from '../../providers/schemaRefs';
import { isObject } from '../../util/json';

/** Some schemas, and all those inside them that may apply to the same value. */
export function expandSchemas(schemas: readonly unknown[], root: Schema): Schema[] {
  const resolve = refResolver(root);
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
