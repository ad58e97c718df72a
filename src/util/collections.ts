interface Cache<Key, Value> {
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** The value that a map has for a key. If it has none, one is made and put there. */
export function getOrCreate<Key, Value>(
  map: Cache<Key, Value>,
  key: Key,
  make: () => Value,
): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

export const mapValues = <A, B>(
  object: Readonly<Record<string, A>>,
  map: (value: A, key: string) => B,
): Record<string, B> =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));

/** The items that are there, of a list in which each has a condition. */
export const compact = <T>(...items: (T | false | 0 | '' | undefined)[]): T[] =>
  items.filter(Boolean) as T[];
