import * as v from 'valibot';
import type * as vscode from 'vscode';
import { checkCustomStates } from '../states/defineState';
import { isObject } from '../util/json';
import { didYouMean, warnOnce } from '../util/warnings';
import type { ChatHandlerOptions, OptionsFor } from './options';
import {
  ABOVE_ZERO,
  atLeast,
  BOOLEAN,
  check,
  FUNCTION,
  MODEL,
  OBJECT,
  STRING,
  TOKEN,
  TOOLS,
  withMethod,
  type Rule,
} from '../util/rules';

const object = v.custom(isObject);
const limit = v.optional(v.pipe(v.number(), v.minValue(0)));

const OPTIONS: Record<keyof ChatHandlerOptions | 'onEvent' | 'log', Rule> = {
  prompt: [
    v.union([v.string(), withMethod('promptElement')]),
    'a string, or { promptElement, props }',
  ],
  model: MODEL,
  tools: TOOLS,
  requestJustification: STRING,
  responseStreamOptions: [
    v.object({ stream: object }),
    "an object with the participant's stream as its stream",
  ],
  extensionMode: [v.pipe(v.number(), v.integer()), 'a vscode.ExtensionMode'],
  participant: [v.pipe(v.string(), v.regex(/^[^\s@]+$/)), 'the name that is typed after "@"'],
  maxRounds: atLeast(1),
  states: [v.array(v.unknown()), 'an array of states made by defineState'],
  inspect: [v.union([v.function(), object]), 'a function, or an observer'],
  onEvent: FUNCTION,
  log: [withMethod('info'), 'a LogOutputChannel, or another object with an info method'],
  errorMode: [v.picklist(['auto', 'throw', 'result']), '"auto", "throw" or "result"'],
  retries: atLeast(0),
  stallTimeoutMs: ABOVE_ZERO,
  maxInputTokens: ABOVE_ZERO,
  budget: [
    v.pipe(v.custom<object>(isObject), v.strictObject({ calls: limit, tokens: limit, ms: limit })),
    '{ calls?, tokens?, ms? }, each a number, 0 or more',
  ],
  builtInTools: BOOLEAN,
  transformText: FUNCTION,
  tracer: [withMethod('startSpan'), 'an OpenTelemetry Tracer'],
  toolTimeoutMs: ABOVE_ZERO,
  toolConcurrency: atLeast(1),
  maxRecordBytes: atLeast(1),
  instructions: [v.union([v.string(), v.literal(false)]), 'a string, or false'],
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
  check('"token"', token, TOKEN);
  const given = checkOptions(options);
  if (!given.model) check('Without the option "model", "request.model"', request.model, MODEL);
  return given;
}

/** The options that were given, checked. None is required, not even `model`. */
export function checkOptions<Props>(options: OptionsFor<Props>): ChatHandlerOptions {
  const given: Record<string, unknown> = {};
  for (const [name, rule] of Object.entries(OPTIONS)) {
    const value = options[name as keyof ChatHandlerOptions];
    if (value === undefined || value === null) continue;
    check(`The option "${name}"`, value, rule);
    given[name] = value;
  }
  warnAboutUnknown(options);
  checkCustomStates(options.states ?? []);
  return given;
}

/** An unknown option is not refused, since programs that pass one have always run. */
function warnAboutUnknown(options: object): void {
  for (const name of Object.keys(options)) {
    if (Object.hasOwn(OPTIONS, name)) continue;
    const hint =
      name === 'output' ? ' It belongs to runTurn.' : didYouMean(name, Object.keys(OPTIONS));
    warnOnce(`The option "${name}" is unknown, and ignored.${hint}`);
  }
}
