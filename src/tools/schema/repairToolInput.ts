import { isObject, toJson } from '../../util/json';
import { getJsonType } from './describeIssues';
import { setAtPath, type Issue } from './issues';

/** A new value for a part of the input. `undefined` removes it. */
interface Edit {
  path: string[];
  value: unknown;
}

/**
 * Repairs a model's slips: JSON in a string where a string is refused, `null` for a field that may
 * be left out, and a missing field that has a default. What could be read in two ways stays as it is.
 *
 * @returns A repaired copy, or the input itself if no issue can be repaired.
 */
export function repairToolInput(input: unknown, issues: readonly Issue[]): unknown {
  const edits = issues.flatMap((issue) => findEdits(issue) ?? []);
  if (!edits.length) return input;
  const repaired: unknown = JSON.parse(JSON.stringify(input));
  for (const { path, value } of edits) setAtPath(repaired, path, value);
  return repaired;
}

function findEdits(issue: Issue): Edit[] | undefined {
  const { path, value, optional, missing, branches } = issue;
  if (value === null && optional) return [{ path, value: undefined }];
  if (missing?.default !== undefined) {
    return [{ path: [...path, missing.name], value: structuredClone(missing.default) }];
  }
  if (branches) {
    const readings = branches
      .map((issues) => issues.map(findEdits))
      .filter((edits) => edits.every((edit) => edit !== undefined))
      .map((edits) => edits.flat());
    const distinct = new Set(readings.map((edits) => [...new Set(edits.map(toJson))].join()));
    return distinct.size === 1 ? readings[0] : undefined;
  }
  const parsed = typeof value === 'string' ? parseJson(value) : undefined;
  return parsed !== undefined && isWanted(parsed, issue) ? [{ path, value: parsed }] : undefined;
}

function isWanted(value: unknown, { keyword, schema }: Issue): boolean {
  if (keyword === 'const') return toJson(schema.const) === toJson(value);
  if (keyword === 'enum') return schema.enum!.map(toJson).includes(toJson(value));
  if (keyword !== 'type') return false;
  const types: unknown[] = [schema.type].flat();
  return (
    types.includes(getJsonType(value)) || (types.includes('integer') && Number.isInteger(value))
  );
}

/** The value that a text spells in JSON, unless that is a text again, or a number would change. */
function parseJson(text: string): unknown {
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

/** What small models wrap a call's input in, after the formats that they were trained on. */
const WRAPPERS = ['arguments', 'args', 'parameters', 'params', 'input', 'properties'];

/** The input inside `{ arguments }`, `{ name, arguments }` or their like, unless the tool asks for that. */
export function unwrapArguments(
  input: Record<string, unknown>,
  toolName: string,
  declared: (name: string) => boolean,
): Record<string, unknown> | undefined {
  const names = Object.keys(input).filter((name) => name !== 'name' || input.name !== toolName);
  const [wrapper = ''] = names;
  if (names.length !== 1 || ![...WRAPPERS, toolName].includes(wrapper) || declared(wrapper)) {
    return undefined;
  }
  const wrapped = input[wrapper];
  const inner = typeof wrapped === 'string' ? parseJson(wrapped) : wrapped;
  return isObject(inner) ? inner : undefined;
}
