import type * as vscode from 'vscode';
import { checkCustomStates } from '../customStates/defineState';
import { isObject } from '../text/json';
import { didYouMean, warnOnce } from '../text/warnings';
import type { ChatHandlerOptions, OptionsFor } from './options';
import {
  atLeast,
  check,
  has,
  isFunction,
  MODEL,
  OBJECT,
  STRING,
  TOOLS,
  type Rule,
} from '../text/rules';

const ABOVE_ZERO: Rule = [(value) => typeof value === 'number' && value > 0, 'a number above 0'];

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
  participant: [
    (value) => typeof value === 'string' && /^[^\s@]+$/.test(value),
    'the name that is typed after "@"',
  ],
  maxRounds: atLeast(1),
  states: [Array.isArray, 'an array of states made by defineState'],
  inspect: [(value) => isFunction(value) || isObject(value), 'a function, or an observer'],
  errorMode: [
    (value) => value === 'auto' || value === 'throw' || value === 'result',
    '"auto", "throw" or "result"',
  ],
  retries: atLeast(0),
  stallTimeoutMs: ABOVE_ZERO,
  maxInputTokens: ABOVE_ZERO,
  budget: [
    (value) =>
      isObject(value) &&
      Object.entries(value).every(
        ([key, limit]) =>
          ['calls', 'tokens', 'ms'].includes(key) &&
          (limit === undefined || (typeof limit === 'number' && limit >= 0)),
      ),
    '{ calls?, tokens?, ms? }, each a number, 0 or more',
  ],
  builtInTools: [(value) => typeof value === 'boolean', 'true or false'],
  transformText: [isFunction, 'a function'],
  tracer: [(value) => has(value, 'startSpan'), 'an OpenTelemetry Tracer'],
  toolTimeoutMs: ABOVE_ZERO,
  toolConcurrency: atLeast(1),
  maxRecordBytes: atLeast(1),
  instructions: [(value) => value === false || typeof value === 'string', 'a string, or false'],
  modelOptions: OBJECT,
};

/** Throws an error that names the first wrong argument or option. `null` counts as not given. */
export function checkArguments<Props>(
  request: Partial<vscode.ChatRequest>,
  options: OptionsFor<Props>,
  token: vscode.CancellationToken,
): ChatHandlerOptions {
  check('"request.prompt"', request?.prompt, STRING);
  check('"options"', options, OBJECT);
  check('"token"', token, [
    (value) => has(value, 'onCancellationRequested'),
    'a CancellationToken',
  ]);
  const given = checkOptions(options);
  if (!given.model) check('Without the option "model", "request.model"', request.model, MODEL);
  return given;
}

export function checkOptions<Props>(options: OptionsFor<Props>): ChatHandlerOptions {
  const given: Record<string, unknown> = {};
  for (const [name, rule] of Object.entries(OPTIONS)) {
    const value = options[name as keyof ChatHandlerOptions];
    if (value === undefined || value === null) continue;
    check(`The option "${name}"`, value, rule);
    given[name] = value;
  }
  warnOfUnknown(options);
  checkCustomStates(options.states ?? []);
  return given;
}

/** An unknown option is not refused, since programs that pass one have always run. */
function warnOfUnknown(options: object): void {
  for (const name of Object.keys(options)) {
    if (Object.hasOwn(OPTIONS, name)) continue;
    const hint =
      name === 'output' ? ' It belongs to runTurn.' : didYouMean(name, Object.keys(OPTIONS));
    warnOnce(`The option "${name}" is unknown, and ignored.${hint}`);
  }
}
