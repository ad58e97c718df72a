import type * as vscode from 'vscode';
import { isObject } from '../text/json';
import { CALL_STATUSES, LIMITS, OUTCOMES, type TurnRecord } from './format';

type Check = (value: unknown) => boolean;

const string: Check = (value) => typeof value === 'string';
const number: Check = Number.isFinite;
const oneOf =
  (...values: unknown[]): Check =>
  (value) =>
    values.includes(value);
const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.findIndex((item) => !check(item)) < 0;
const shape = (fields: Record<string, Check>): Check => {
  const entries = Object.entries(fields);
  return (value) => isObject(value) && entries.every(([key, check]) => check(value[key]));
};

const flag = optional(oneOf(true));
const nested: Check = (value) => version1(value);
const usage = optional(
  shape({ input: number, output: number, cached: optional(number), estimated: flag }),
);

const fault = shape({
  step: number,
  kind: string,
  message: string,
  model: string,
  vendor: optional(string),
  retry: flag,
  repair: optional(string),
  window: optional(number),
  written: optional(number),
  usage,
});

const call = shape({
  id: string,
  name: string,
  status: oneOf(...CALL_STATUSES),
  input: string,
  originalInput: optional(string),
  result: string,
  images: optional(listOf(shape({ mimeType: string, data: string }))),
  duration: optional(number),
  allowed: flag,
  record: optional(nested),
});

const decision = shape({
  state: string,
  step: number,
  reject: optional(listOf(string)),
  edit: optional(listOf(string)),
  answer: optional(listOf(string)),
  rewrite: optional(listOf(string)),
  feedback: optional(string),
  model: optional(string),
  tools: optional(listOf(string)),
  goto: optional(string),
  end: flag,
  allow: optional(listOf(string)),
  pause: optional(listOf(string)),
  require: optional(string),
  summary: flag,
  note: optional(string),
  data: optional(string),
});

const transition = shape({
  from: (value) => value === null || string(value),
  to: string,
  event: string,
  guard: optional(string),
  at: number,
});

const version1: Check = shape({
  version: oneOf(1),
  outcome: oneOf(...OUTCOMES),
  transitions: listOf(transition),
  rounds: listOf(
    shape({
      step: number,
      text: string,
      calls: listOf(call),
      model: optional(string),
      usage,
      carried: flag,
    }),
  ),
  decisions: optional(listOf(decision)),
  notes: optional(listOf(string)),
  error: optional(string),
  limit: optional(oneOf(...LIMITS)),
  faults: optional(listOf(fault)),
  usage,
  paused: optional(shape({ state: string, choices: listOf(string), checkpoint: string })),
  resumed: optional(shape({ choice: string })),
  history: optional(shape({ sent: number, leftOut: number })),
  summary: optional(shape({ text: string, except: number })),
  found: optional(listOf(string)),
  asides: optional(listOf(shape({ step: number, record: nested }))),
});

/** Returns a record that came from outside, or says why it cannot be used. */
export function requireRecord(value: unknown, caller: string): TurnRecord {
  if (version1(value)) return value as TurnRecord;
  throw new TypeError(
    `${caller} needs a turn record of version 1, as getTurnRecord(result) returns. ` +
      'This one is missing, damaged or newer.',
  );
}

/**
 * The record of a turn, or `undefined` if the result has none, or a damaged or newer one. It never
 * throws.
 *
 * @example
 * const record = getTurnRecord(await sendChatParticipantRequest(request, context, {}, token).result);
 * const path = record?.transitions.map((transition) => transition.to);
 */
export function getTurnRecord(result: vscode.ChatResult | undefined): TurnRecord | undefined {
  try {
    const record: unknown = result?.metadata?.turnRecord;
    return version1(record) ? (record as TurnRecord) : undefined;
  } catch {
    return undefined;
  }
}

/** A field of a result's record, unchecked. A look costs nothing, and a check reads all of it. */
export const peek = (result: vscode.ChatResult | undefined, field: keyof TurnRecord): unknown =>
  (result?.metadata?.turnRecord as Partial<TurnRecord> | undefined)?.[field];
