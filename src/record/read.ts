import * as v from 'valibot';
import { array, object, optional } from 'valibot';
import type * as vscode from 'vscode';
import type { Transition } from '../../machines/transitions';
import {
  CALL_STATUSES,
  LIMITS,
  OUTCOMES,
  type RecordedAttachment,
  type RecordedCall,
  type RecordedDecision,
  type RecordedFault,
  type RecordedRound,
  type TurnRecord,
  type Usage,
} from './format';
import { upgradeRecord } from './upgrade';

/** The schema of one of the record's types. The compiler asks for a line for each of its fields. */
const fields = <T>(entries: Record<keyof T, v.GenericSchema>): v.GenericSchema => v.object(entries);

const string = v.string();
const number = v.pipe(v.number(), v.finite());
const strings = array(string);
const flag = optional(v.literal(true));
const runs = array(v.picklist(['ok', 'error', 'unknown']));
const innerRecord = v.lazy(() => turnRecord);

const usage = optional(
  fields<Usage>({ input: number, output: number, cached: optional(number), estimated: flag }),
);

const fault = fields<RecordedFault>({
  step: number,
  kind: string,
  message: string,
  model: string,
  vendor: optional(string),
  retry: flag,
  repair: optional(string),
  window: optional(number),
  written: optional(number),
  omitted: optional(strings),
  usage,
});

const call = fields<RecordedCall>({
  id: string,
  name: string,
  status: v.picklist(CALL_STATUSES),
  input: string,
  originalInput: optional(string),
  result: string,
  images: optional(array(object({ mimeType: string, data: string }))),
  duration: optional(number),
  allowed: flag,
  earlierRuns: optional(runs),
  record: optional(innerRecord),
});

const round = fields<RecordedRound>({
  step: number,
  text: string,
  calls: array(call),
  model: optional(string),
  usage,
  carried: flag,
});

const decision = fields<RecordedDecision>({
  state: string,
  step: number,
  allow: optional(strings),
  reject: optional(strings),
  edit: optional(strings),
  answer: optional(strings),
  rewrite: optional(strings),
  feedback: optional(string),
  model: optional(string),
  tools: optional(strings),
  goto: optional(string),
  end: flag,
  pause: optional(strings),
  text: flag,
  require: optional(string),
  summary: flag,
  note: optional(string),
  data: optional(string),
});

const attachment = fields<RecordedAttachment>({
  index: number,
  id: optional(string),
  hash: optional(string),
  text: optional(string),
  sent: v.picklist(['whole', 'cut', 'note', 'leftOut']),
  reason: optional(string),
  amount: optional(object({ sent: number, of: number, unit: v.picklist(['line', 'character']) })),
});

const transition = fields<Transition>({
  from: v.nullable(string),
  to: string,
  event: string,
  guard: optional(string),
  at: number,
});

const turnRecord: v.GenericSchema = fields<TurnRecord>({
  version: v.literal(2),
  outcome: v.picklist(OUTCOMES),
  transitions: array(transition),
  rounds: array(round),
  decisions: optional(array(decision)),
  notes: optional(strings),
  error: optional(string),
  limit: optional(v.picklist(LIMITS)),
  faults: optional(array(fault)),
  usage,
  paused: optional(object({ state: string, choices: strings, text: flag, checkpoint: string })),
  resumed: optional(object({ choice: string })),
  dropped: optional(array(object({ pause: string, id: string, runs }))),
  attachments: optional(array(attachment)),
  history: optional(object({ sent: number, leftOut: number })),
  summary: optional(object({ text: string, except: number })),
  found: optional(strings),
  asides: optional(array(object({ step: number, record: innerRecord }))),
});

/** Returns a record that came from outside, or says why it cannot be used. */
export function requireRecord(value: unknown, caller: string): TurnRecord {
  const record = upgradeRecord(value);
  const [issue] = v.safeParse(turnRecord, record, { abortEarly: true }).issues ?? [];
  if (!issue) return record as TurnRecord;
  const path = v.getDotPath(issue);
  throw new TypeError(
    `${caller} needs a turn record, as getTurnRecord(result) returns. ` +
      `This one is missing, damaged or newer.${path ? ` See its field "${path}".` : ''}`,
  );
}

/**
 * The record of a turn, in the newest version of the format, or `undefined` if the result has none,
 * or a damaged or newer one. It never throws.
 *
 * @example
 * const record = getTurnRecord(await sendChatParticipantRequest(request, context, {}, token).result);
 * const path = record?.transitions.map((transition) => transition.to);
 */
export function getTurnRecord(result: vscode.ChatResult | undefined): TurnRecord | undefined {
  try {
    const record = upgradeRecord(result?.metadata?.turnRecord);
    return v.is(turnRecord, record) ? (record as TurnRecord) : undefined;
  } catch {
    return undefined;
  }
}

/** A field of a result's record, unchecked. A look costs nothing, and a check reads all of it. */
export const peekRecordField = (
  result: vscode.ChatResult | undefined,
  field: keyof TurnRecord,
): unknown => (result?.metadata?.turnRecord as Partial<TurnRecord> | undefined)?.[field];
