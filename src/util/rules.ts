import * as v from 'valibot';
import { cutMiddle } from './cut';
import { isObject, toJson } from './json';

/** What a value must be: as a valibot schema or a predicate, and in words for the error message. */
export type Rule = [test: v.GenericSchema | ((value: unknown) => boolean), expected: string];

/** An object that has a method of this name. */
export const withMethod = (name: string): v.GenericSchema => v.object({ [name]: v.function() });

const positive = v.pipe(v.number(), v.gtValue(0));

export const STRING: Rule = [v.string(), 'a string'];
export const BOOLEAN: Rule = [v.boolean(), 'true or false'];
export const FUNCTION: Rule = [v.function(), 'a function'];
export const OBJECT: Rule = [isObject, 'an object'];
export const ARRAY: Rule = [Array.isArray, 'an array'];
export const ABOVE_ZERO: Rule = [positive, 'a number above 0'];
export const TOKEN: Rule = [withMethod('onCancellationRequested'), 'a CancellationToken'];
export const MODEL: Rule = [
  v.object({
    sendRequest: v.function(),
    maxInputTokens: v.pipe(v.unknown(), v.transform(Number), positive),
  }),
  'a LanguageModelChat, with a maxInputTokens above 0',
];
export const TOOLS: Rule = [
  v.array(v.object({ name: v.string(), invoke: v.optional(v.function()) })),
  'an array of tools, each with a name, and with a function as its invoke if it has one',
];
export const atLeast = (min: number): Rule => [
  v.union([v.pipe(v.number(), v.integer(), v.minValue(min)), v.literal(Infinity)]),
  `a whole number, ${min} or more`,
];

/** Throws an error that names a value, what it must be, and what it is. */
export function check(name: string, value: unknown, [test, expected]: Rule): void {
  if (typeof test === 'function' ? test(value) : v.is(test, value)) return;
  const shown =
    typeof value === 'object' || typeof value === 'string' ? toJson(value) : String(value);
  throw new TypeError(`${name} must be ${expected}, but is ${cutMiddle(shown, 120, ' ')}.`);
}

/** Checks a function's options, each by the rule of its name. Only the `required` must be given. */
export function checkOptions(
  caller: string,
  options: unknown,
  rules: Record<string, Rule>,
  required: readonly string[] = [],
): void {
  check(`${caller}: the options`, options, OBJECT);
  for (const [name, rule] of Object.entries(rules)) {
    const value = (options as Record<string, unknown>)[name];
    if (value !== undefined || required.includes(name)) check(`${caller}: "${name}"`, value, rule);
  }
}
