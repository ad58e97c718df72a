import { isDeepStrictEqual } from 'node:util';

/** A rule that a conversation broke. Chai would take most of a long run's time. */
export class Broken extends Error {
  constructor(
    readonly rule,
    details,
  ) {
    super(details === undefined ? rule : `${rule}: ${JSON.stringify(details).slice(0, 3000)}`);
  }
}

export function must(holds, rule, details = undefined) {
  if (!holds) throw new Broken(rule, details);
}

export function mustEqual(actual, expected, rule) {
  if (!isDeepStrictEqual(actual, expected)) throw new Broken(rule, differing(actual, expected));
}

/** The first place in which two values differ. */
function differing(actual, expected, path = '') {
  if (typeof actual === 'string' && typeof expected === 'string') {
    let same = 0;
    while (actual[same] === expected[same]) same++;
    const near = (text) => text.slice(Math.max(0, same - 100), same + 200);
    return { path, actual: near(actual), expected: near(expected) };
  }
  if (actual && expected && typeof actual === 'object' && typeof expected === 'object') {
    const keys = Object.keys({ ...actual, ...expected });
    const key = keys.find((one) => !isDeepStrictEqual(actual[one], expected[one]));
    if (key) return differing(actual[key], expected[key], `${path}/${key}`);
  }
  return { path, actual, expected };
}
