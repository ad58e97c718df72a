import type * as vscode from 'vscode';
import { cutMiddle } from './cut';
import { isObject, toJson } from './json';

/** A test of a value, and the words for what passes it. */
export type Rule = [test: (value: unknown) => boolean, expected: string];

export const isFunction = (value: unknown): boolean => typeof value === 'function';
export const has = (value: unknown, method: string): boolean =>
  isObject(value) && isFunction(value[method]);

export const STRING: Rule = [(value) => typeof value === 'string', 'a string'];
export const OBJECT: Rule = [isObject, 'an object'];
export const MODEL: Rule = [
  (value) =>
    has(value, 'sendRequest') && Number((value as vscode.LanguageModelChat).maxInputTokens) > 0,
  'a LanguageModelChat, with a maxInputTokens above 0',
];
export const TOOLS: Rule = [
  (value) =>
    Array.isArray(value) &&
    value.every(
      (tool) =>
        isObject(tool) &&
        typeof tool.name === 'string' &&
        (tool.invoke === undefined || isFunction(tool.invoke)),
    ),
  'an array of tools, each with a name, and with a function as its invoke if it has one',
];
export const atLeast = (min: number): Rule => [
  (value) => (Number.isInteger(value) || value === Infinity) && (value as number) >= min,
  `a whole number, ${min} or more`,
];

/** Throws an error that names a value, what it must be, and what it is. */
export function check(name: string, value: unknown, [test, expected]: Rule): void {
  if (test(value)) return;
  const shown =
    typeof value === 'object' || typeof value === 'string' ? toJson(value) : String(value);
  throw new TypeError(`${name} must be ${expected}, but is ${cutMiddle(shown, 120, ' ')}.`);
}
