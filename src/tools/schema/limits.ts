import { typesOf, type Schema } from '../../providers/schemaRefs';
import { isObject } from '../../text/json';

const typeOf = (value: unknown): string =>
  value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;

/** What is wrong with a value's type, if anything. */
export function wrongType(value: unknown, schema: Schema): string | undefined {
  const types = typesOf(schema);
  const type = typeOf(value);
  if (!types.length || types.includes(type)) return undefined;
  if (types.includes('integer') && Number.isInteger(value)) return undefined;
  return `Must be of type "${types.join('" or "')}", not "${type}".`;
}

/** The limit on its size or magnitude that a value breaks, if any. */
export function brokenLimit(value: unknown, schema: Schema): string | undefined {
  if (typeof value === 'number') return outOfRange(value, schema);
  if (Array.isArray(value)) {
    return wrongSize(value.length, schema.minItems, schema.maxItems, 'items');
  }
  const { minLength, maxLength, minProperties, maxProperties } = schema;
  if (typeof value === 'string' && (minLength ?? maxLength) !== undefined) {
    // Lengths are in code points. They need counting only if that could change the verdict.
    const near = [minLength, maxLength].some(
      (limit) => Number(limit) <= value.length && Number(limit) >= value.length / 2,
    );
    const length = near ? value.replace(/[^\0-\uffff]/gu, '.').length : value.length;
    return wrongSize(length, minLength, maxLength, 'characters');
  }
  if (!isObject(value) || (minProperties ?? maxProperties) === undefined) return undefined;
  return wrongSize(Object.keys(value).length, minProperties, maxProperties, 'fields');
}

export function wrongSize(
  size: number,
  min: unknown,
  max: unknown,
  unit: string,
): string | undefined {
  if (typeof min === 'number' && size < min) return `Must have at least ${min} ${unit}.`;
  if (typeof max === 'number' && size > max) return `Must have at most ${max} ${unit}.`;
  return undefined;
}

function outOfRange(value: number, schema: Schema): string | undefined {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  // In draft 4, these two are flags on the other two.
  const above = exclusiveMinimum === true ? minimum : exclusiveMinimum;
  const below = exclusiveMaximum === true ? maximum : exclusiveMaximum;
  if (typeof above === 'number' && value <= above) return `Must be more than ${above}.`;
  if (typeof below === 'number' && value >= below) return `Must be less than ${below}.`;
  if (typeof minimum === 'number' && value < minimum) return `Must be at least ${minimum}.`;
  if (typeof maximum === 'number' && value > maximum) return `Must be at most ${maximum}.`;
  if (typeof multipleOf !== 'number' || multipleOf <= 0) return undefined;
  // In binary, 0.3 is not quite three times 0.1.
  const times = value / multipleOf;
  const off = Math.abs(times - Math.round(times)) > 1e-9 + Math.abs(times) * 4 * Number.EPSILON;
  return off ? `Must be a multiple of ${multipleOf}.` : undefined;
}
