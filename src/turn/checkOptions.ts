import type * as vscode from 'vscode';
import { checkCustomStates } from '../states/defineState';
import { cutMiddle } from '../text/cut';
import { isObject, toJson } from '../text/json';
import type { ChatHandlerOptions, OptionsFor } from './options';

/** A test of a value, and the words for what passes it. */
export type Rule = [test: (value: unknown) => boolean, expected: string];

const isFunction = (value: unknown): boolean => typeof value === 'function';
const has = (value: unknown, method: string): boolean =>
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
const atLeast = (min: number): Rule => [
  (value) => (Number.isInteger(value) || value === Infinity) && (value as number) >= min,
  `a whole number, ${min} or more`,
];

const OPTIONS: Record<keyof ChatHandlerOptions, Rule> = {
  prompt: [
    (value) => typeof value === 'string' || has(value, 'promptElement'),
    'a string, or { promptElement, props }',
  ],
  model: MODEL,
  tools: TOOLS,
  requestJustification: STRING,
  responseStreamOptions: [
    (value) => isObject(value) && isObject(value.stream),
    "an object with the participant's stream as its stream",
  ],
  extensionMode: [Number.isInteger, 'a vscode.ExtensionMode'],
  maxRounds: atLeast(1),
  states: [Array.isArray, 'an array of states made by defineState'],
  inspect: [(value) => isFunction(value) || isObject(value), 'a function, or an observer'],
  errorMode: [
    (value) => value === 'auto' || value === 'throw' || value === 'result',
    '"auto", "throw" or "result"',
  ],
  retries: atLeast(0),
  toolTimeoutMs: [(value) => typeof value === 'number' && value > 0, 'a number above 0'],
  toolConcurrency: atLeast(1),
  maxRecordBytes: atLeast(1),
  instructions: [(value) => value === false || typeof value === 'string', 'a string, or false'],
  modelOptions: OBJECT,
};

export function check(name: string, value: unknown, [test, expected]: Rule): void {
  if (test(value)) return;
  const shown =
    typeof value === 'object' || typeof value === 'string' ? toJson(value) : String(value);
  throw new TypeError(`${name} must be ${expected}, but is ${cutMiddle(shown, 120, ' ')}.`);
}

/** Throws an error that names the first wrong argument or option. `null` counts as not given. */
export function checkArguments<Props>(
  request: vscode.ChatRequest,
  options: OptionsFor<Props>,
  token: vscode.CancellationToken,
): ChatHandlerOptions {
  check('"request.prompt"', request?.prompt, STRING);
  check('"options"', options, OBJECT);
  check('"token"', token, [
    (value) => has(value, 'onCancellationRequested'),
    'a CancellationToken',
  ]);

  const given: Record<string, unknown> = {};
  for (const [name, rule] of Object.entries(OPTIONS)) {
    const value = options[name as keyof ChatHandlerOptions];
    if (value === undefined || value === null) continue;
    check(`The option "${name}"`, value, rule);
    given[name] = value;
  }
  if (!options.model) check('Without the option "model", "request.model"', request.model, MODEL);
  checkCustomStates(options.states ?? []);
  return given;
}
