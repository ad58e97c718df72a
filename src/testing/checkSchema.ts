import { asList, asObject, refResolver, getTypes, type Schema } from '../providers/schemaRefs';
import { mapSubschemas } from '../providers/schemaShapes';
import { isObject } from '../util/json';

const NOT_AT_THE_TOP = ['oneOf', 'anyOf', 'allOf', 'not', 'enum', '$ref'];

/** What in a tool's schema some provider answers with a 400. */
export function schemaFaults(root: Schema): string[] {
  const faults = new Set(
    NOT_AT_THE_TOP.filter((key) => key in root).map((key) => `has "${key}" at the top`),
  );
  for (const name of asList(root.required)) {
    if (!Object.hasOwn(asObject(root.properties), String(name))) {
      faults.add(`requires "${String(name)}", which it doesn't declare`);
    }
  }
  const resolve = refResolver(root);
  const schemas = new Set([root]);
  for (const schema of schemas) {
    const { type, items, prefixItems, $ref } = schema;
    if (type !== undefined && String(type) !== String(getTypes(schema))) {
      faults.add(`has the unknown type "${String(type)}"`);
    }
    if (
      [schema.exclusiveMinimum, schema.exclusiveMaximum].some((one) => typeof one === 'boolean')
    ) {
      faults.add('has an exclusive bound that is no number');
    }
    if (Array.isArray(items) || prefixItems) faults.add('has a tuple');
    else if (getTypes(schema).includes('array') && !items) {
      faults.add('has an array with no "items"');
    }
    if ($ref !== undefined && resolve($ref) === undefined) {
      faults.add(`refers to "${String($ref)}", which it doesn't hold`);
    }
    mapSubschemas(schema, (inner) => isObject(inner) && schemas.add(inner));
  }
  return [...faults];
}
