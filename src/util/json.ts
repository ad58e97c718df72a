import { cutMiddle } from './cut';

/** JSON for any value: a BigInt becomes its digits, and a cycle the text `[circular]`. */
export function toJson(value: unknown): string {
  try {
    return JSON.stringify(value) ?? 'null';
  } catch {
    return toJsonSlowly(value);
  }
}

function toJsonSlowly(value: unknown): string {
  const ancestors: unknown[] = [];
  function replace(this: unknown, _key: string, item: unknown): unknown {
    if (typeof item === 'bigint') return item.toString();
    if (typeof item !== 'object' || item === null) return item;
    ancestors.length = ancestors.indexOf(this) + 1;
    if (ancestors.includes(item)) return '[circular]';
    ancestors.push(item);
    return item;
  }
  try {
    return JSON.stringify(value, replace) ?? 'null';
  } catch {
    return '"[not serializable]"';
  }
}

/** JSON for an object, shortened to about `keep` characters and still JSON for an object. */
export function cutJson(json: string, keep: number): string {
  if (json.length <= keep) return json;
  const cut = JSON.stringify({ shortened: cutMiddle(json, keep, ' ') });
  return cut.length < json.length ? cut : json;
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The value in a JSON text, or `undefined` if it is not one. */
export function parseJson(
  json: string,
  reviver?: (key: string, value: unknown) => unknown,
): unknown {
  try {
    return JSON.parse(json, reviver);
  } catch {
    return undefined;
  }
}

/** The object in a JSON text, or an empty one if it holds anything else. */
export function parseObject(json: string): Record<string, unknown> {
  const value = parseJson(json);
  return isObject(value) ? value : {};
}

/** Replaces lone surrogates, which `JSON.stringify` writes as escapes, and providers refuse. */
export const wellFormedJson = (json: string): string =>
  json.replace(/\\(?:\\|ud[89a-f][\da-f]{2})/g, (escape) =>
    escape.length > 2 ? '\ufffd' : escape,
  );
