import { pacer } from './pause';

/** `JSON.parse` gets through this many characters in a few milliseconds. */
const SMALL = 500_000;

/** `JSON.parse` for a text of many megabytes, without holding the thread. It throws as that does. */
export async function parseLargeJson(json: string, small = SMALL): Promise<unknown> {
  const pace = pacer();
  const fail = (at: number): never => {
    throw new SyntaxError(`Unexpected token in JSON at position ${at}`);
  };

  /** The next `,` or closing bracket of this level. `undefined` if none comes before `limit`. */
  function endOfItem(from: number, limit: number): number | undefined {
    for (let at = from, depth = 0; at < Math.min(limit, json.length); at++) {
      const char = json[at];
      if (char === '"') at = endOfString(at);
      else if (char === '[' || char === '{') depth++;
      else if (char === ']' || char === '}' ? depth-- === 0 : char === ',' && !depth) return at;
    }
    return undefined;
  }

  function endOfString(start: number): number {
    for (let at = start; (at = json.indexOf('"', at + 1)) > 0;) {
      let slashes = 0;
      while (json[at - slashes - 1] === '\\') slashes++;
      if (slashes % 2 === 0) return at;
    }
    return fail(start);
  }

  function skipSpace(from: number): number {
    while (' \t\r\n'.includes(json[from] ?? '.')) from++;
    return from;
  }

  /** The next items of a list, as many as are small together, and the position of what follows. */
  function readSmallItems(from: number): [unknown[], number] | undefined {
    let end = endOfItem(from, from + small);
    if (end === undefined) return undefined;
    for (let next; json[end] === ',' && (next = endOfItem(end + 1, from + small));) end = next;
    const items = JSON.parse(`[${json.slice(from, end)}]`) as unknown[];
    return items.length ? [items, end] : fail(from);
  }

  /** A value, and the position of what follows it. Only a large list or object is taken apart. */
  async function read(from: number): Promise<[unknown, number]> {
    let at = skipSpace(from);
    const close = { '[': ']', '{': '}' }[json[at] ?? ''];
    const end = endOfItem(at, close ? at + small : Infinity) ?? (close ? undefined : json.length);
    if (end !== undefined) return [JSON.parse(json.slice(at, end)), end];

    const items: unknown[] = [];
    for (at = skipSpace(at + 1); items.length || json[at] !== close; at = skipSpace(at + 1)) {
      let key: unknown, value: unknown;
      if (close === '}') {
        const keyEnd = json[at] === '"' ? endOfString(at) + 1 : fail(at);
        key = JSON.parse(json.slice(at, keyEnd));
        at = skipSpace(keyEnd);
        if (json[at++] !== ':') fail(at);
      }
      const several = close === ']' && readSmallItems(at);
      if (several) {
        for (value of several[0]) items.push(value);
        at = several[1];
      } else {
        [value, at] = await read(at);
        items.push(close === '}' ? [key, value] : value);
      }
      await pace();
      if (json[at] === close) break;
      if (json[at] !== ',') fail(at);
    }
    return [
      close === '}' ? Object.fromEntries(items as [string, unknown][]) : items,
      skipSpace(at + 1),
    ];
  }

  if (json.length <= small) return JSON.parse(json);
  const [value, end] = await read(0);
  return end === json.length ? value : fail(end);
}
