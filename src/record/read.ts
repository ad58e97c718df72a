import type * as vscode from 'vscode';
import { isObject } from '../text/json';
import { CALL_STATUSES, OUTCOMES, type TurnRecord } from './format';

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

const call = shape({
  id: string,
  name: string,
  status: oneOf(...CALL_STATUSES),
  input: string,
  originalInput: optional(string),
  result: string,
  images: optional(listOf(shape({ mimeType: string, data: string }))),
  duration: optional(number),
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
  end: optional(oneOf(true)),
  data: optional(string),
});

const transition = shape({
  from: (value) => value === null || string(value),
  to: string,
  event: string,
  guard: optional(string),
  at: number,
});

const version1 = shape({
  version: oneOf(1),
  outcome: oneOf(...OUTCOMES),
  transitions: listOf(transition),
  rounds: listOf(shape({ step: number, text: string, calls: listOf(call) })),
  decisions: optional(listOf(decision)),
  notes: optional(listOf(string)),
  error: optional(string),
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
