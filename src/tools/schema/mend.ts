import { itemsOf, listOf, mapOf, type Schema } from '../../providers/schemaRefs';
import { isObject, toJson } from '../../text/json';
import type { Problem } from '../tool';
import type { Checker } from './Checker';

const MAX_DEPTH = 200;

/** The paths below a value at which it may be mended, or `undefined` for all. */
type Faults = (readonly string[])[] | undefined;

/**
 * Mends a model's slips: JSON in a string where a string is refused, and `null` for a field that
 * may be left out. What the schema accepts, or could read in two ways, stays as it is.
 *
 * @param refused Where another judge found fault. If given, nothing elsewhere is touched.
 * @returns The input itself if nothing was mended.
 */
export function mend(input: unknown, checker: Checker, refused?: readonly Problem[]): unknown {
  return new Mender(checker).mend(
    input,
    checker.root,
    refused?.map(({ path }) => path),
  );
}

class Mender {
  /** Alternatives share their parts, which would else be mended once for each path to them. */
  private readonly memo = new Map<Schema, Map<unknown, unknown>>();
  private depth = 0;

  constructor(private readonly checker: Checker) {}

  mend(value: unknown, schema: unknown, faults: Faults, outer = schema): unknown {
    const { checker } = this;
    checker.steps += 2;
    if (!isObject(schema) || faults?.length === 0 || this.depth > MAX_DEPTH || checker.tired) {
      return value;
    }
    if (this.accepts(value, schema, outer)) return value;
    const known = this.memo.get(schema) ?? new Map<unknown, unknown>();
    this.memo.set(schema, known);
    if (known.has(value)) return known.get(value);
    known.set(value, value);

    this.depth++;
    const mended =
      typeof value === 'string'
        ? this.mendString(value, schema, outer)
        : this.mendBranches(this.mendParts(value, schema, faults, outer), schema, faults, outer);
    this.depth--;
    known.set(value, mended);
    return mended;
  }

  private accepts(value: unknown, schema: unknown, outer = schema): boolean {
    return this.checker.check(value, schema, outer).holds !== false;
  }

  private mendString(text: string, schema: Schema, outer: unknown): unknown {
    this.checker.steps += 5 + (text.length >> 7);
    const parsed = readJson(text);
    if (parsed === undefined) return text;
    const mended = this.mend(parsed, schema, undefined, outer);
    return this.accepts(mended, schema, outer) ? mended : text;
  }

  private mendParts(value: unknown, schema: Schema, faults: Faults, outer: unknown): unknown {
    if (typeof value !== 'object' || value === null) return value;
    const [first, rest] = itemsOf(schema);
    const parts: [string, unknown][] = [];
    let changed = false;
    for (const [key, part] of Object.entries(value)) {
      this.checker.steps += 1 + (faults?.length ?? 0) / 8;
      if (this.checker.tired) return value;
      const within = faultsWithin(faults, key);
      if (part === null && within?.length !== 0 && this.isNeedless(key, schema, outer)) {
        changed = true;
        continue;
      }
      const schemas = Array.isArray(value)
        ? [first[Number(key)] ?? rest]
        : this.checker.schemasOfField(schema, key);
      const mended = schemas.reduce((next, one) => this.mend(next, one, within), part);
      changed ||= mended !== part;
      parts.push([key, mended]);
    }
    if (!changed) return value;
    return Array.isArray(value) ? parts.map(([, part]) => part) : Object.fromEntries(parts);
  }

  /** Whether a field may not be null, but may be left out. */
  private isNeedless(key: string, schema: Schema, outer: unknown): boolean {
    const properties = mapOf(schema.properties);
    if (!Object.hasOwn(properties, key) || this.accepts(null, properties[key])) return false;
    return !listOf(schema.required).includes(key) || this.checker.excuses(key, schema, outer);
  }

  private mendBranches(value: unknown, schema: Schema, faults: Faults, outer: unknown): unknown {
    for (const branch of [this.checker.resolve(schema.$ref), ...listOf(schema.allOf)]) {
      value = this.mend(value, branch, faults, outer);
    }
    for (const branches of [schema.anyOf, schema.oneOf].map(listOf)) {
      if (branches.some((branch) => this.accepts(value, branch, outer))) continue;
      const readings = branches.flatMap((branch) => {
        const reading = this.mend(value, branch, faults, outer);
        return this.accepts(reading, branch, outer) ? [reading] : [];
      });
      // A check that gave up may have missed a second reading.
      if (!this.checker.tired && readings.length && this.areAlike(readings)) [value] = readings;
    }
    if (schema.if === undefined) return value;
    const { holds } = this.checker.check(value, schema.if, outer);
    return holds === undefined
      ? value
      : this.mend(value, holds ? schema.then : schema.else, faults, outer);
  }

  private areAlike([first, ...others]: unknown[]): boolean {
    return others.every((other) => {
      const json = toJson(other);
      this.checker.steps += json.length >> 3;
      return !this.checker.tired && json === toJson(first);
    });
  }
}

const faultsWithin = (faults: Faults, key: string): Faults =>
  !faults || faults.some((path) => !path.length)
    ? undefined
    : faults.filter(([first]) => first === key).map((path) => path.slice(1));

/** The value that a text spells in JSON, unless that is a text again, or a number would change. */
function readJson(text: string): unknown {
  if (!/^\s*(?:[[{\d-]|true|false|null)/.test(text)) return undefined;
  try {
    return JSON.parse(text, (_key, value: unknown) => {
      if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
        throw new RangeError();
      }
      return value;
    });
  } catch {
    return undefined;
  }
}
