import type { Transition } from '../../machines/transitions';
import type { FaultKind, Repair } from '../providers/faults';

export const OUTCOMES = ['answered', 'roundLimit', 'ended', 'cancelled', 'failed'] as const;

export const LIMITS = ['rounds', 'calls', 'tokens', 'ms'] as const;

export const CALL_STATUSES = [
  'ok',
  'error',
  'timeout',
  'declined',
  'invalid',
  'unavailable',
  'rejected',
  'answered',
  'skipped',
  'cancelled',
] as const;

/** How a call ended. `docs/record.md` explains each. */
export type CallStatus = (typeof CALL_STATUSES)[number];

/**
 * What a turn did, as stored in `ChatResult.metadata.turnRecord`. It is plain JSON. Whatever came
 * from a model, a tool or a custom state is inside a string, as VS Code interprets `$mid` keys.
 */
export interface TurnRecord {
  version: 1;
  /** `ended` means that a custom state ended or paused the turn. */
  outcome: (typeof OUTCOMES)[number];
  transitions: Transition[];
  /** One for each response of the model, and one for the message of a state that ends the turn. */
  rounds: RecordedRound[];
  decisions?: RecordedDecision[];
  /** What the turn had to leave out or work around. */
  notes?: string[];
  /** Why the turn failed. */
  error?: string;
  /** Which limit gave the outcome `roundLimit`. */
  limit?: (typeof LIMITS)[number];
  /** Each request that gave no whole response. */
  faults?: RecordedFault[];
  /** The sum for all requests: rounds, faults, sub-agents and the questions of custom states. */
  usage?: Usage;
  /**
   * The turn waits for one of `choices`. With `text`, any next request answers it, and `choices` may
   * be empty. The checkpoint is for this library alone.
   */
  paused?: { state: string; choices: string[]; text?: true; checkpoint: string };
  /** This is the next piece of the turn that the response before it paused. */
  resumed?: { choice: string };
  /** The last request had the newest `sent` history entries, and lacked `leftOut` whole turns. */
  history?: { sent: number; leftOut: number };
  /** Stands for all the history before this turn, but for its newest `except` entries. */
  summary?: { text: string; except: number };
  /** The tools that `find_tools` has found in this chat, the latest first. */
  found?: string[];
  /** The turns that custom states ran with `ask`. */
  asides?: { step: number; record: TurnRecord }[];
}

/** Tokens, as the provider counted them. */
export interface Usage {
  input: number;
  output: number;
  /** The part of `input` that came from the provider's cache. */
  cached?: number;
  /** The provider gave no figures for some of it, so they are ours. */
  estimated?: true;
}

/** A request that failed, broke off or came back empty. */
export interface RecordedFault {
  /** The index of the transition into the state in which it happened. */
  step: number;
  kind: FaultKind;
  message: string;
  /** The model's id, and its vendor. */
  model: string;
  vendor?: string;
  /** It may pass, so it was retried if a retry was left. */
  retry?: true;
  /** How the next request was changed. For `window`, that is the new size. */
  repair?: Repair;
  window?: number;
  /** The length of the round's text so far, if there was any. */
  written?: number;
  /** Hashes of the images or PDFs that were replaced by notes in the next request. */
  omitted?: string[];
  usage?: Usage;
}

/** A response of the model, with the results of its calls. */
export interface RecordedRound {
  /** The index of the transition into the state that made this round. */
  step: number;
  text: string;
  calls: RecordedCall[];
  /** The id of the model that made it. */
  model?: string;
  usage?: Usage;
  /** It is the round in which the turn paused, and holds only what has changed since. */
  carried?: true;
}

/** A tool call and its result. */
export interface RecordedCall {
  /** Unique in the turn. It is the model's own id where that is valid and unique. */
  id: string;
  name: string;
  status: CallStatus;
  /** The input, as JSON. */
  input: string;
  /** What the model asked for, as JSON, if that was repaired or a custom state edited it. */
  originalInput?: string;
  /** The text of the result, or the reason why there is none. */
  result: string;
  images?: StoredImage[];
  /** Milliseconds that the tool ran. Absent if it never started. */
  duration?: number;
  /** A state that asks for approval allowed it. */
  allowed?: true;
  /** The turn that this call ran, if it is a sub-agent's. */
  record?: TurnRecord;
}

/** How a call ended. */
export type CallEnd = Pick<RecordedCall, 'status' | 'result' | 'images'>;

export interface StoredImage {
  mimeType: string;
  /** In base64. */
  data: string;
}

/** What a custom state decided. */
export interface RecordedDecision {
  state: string;
  /** The index of the transition into the state. */
  step: number;
  /** Ids of calls. The reason, input or result is stored with the call. */
  allow?: string[];
  reject?: string[];
  edit?: string[];
  answer?: string[];
  rewrite?: string[];
  feedback?: string;
  /** The id of the model used from here on. */
  model?: string;
  /** The names of the tools offered from here on. */
  tools?: string[];
  goto?: string;
  /** The message is the last round. */
  end?: true;
  /** The choices. The message is the last round, unless it was asked in a dialog. */
  pause?: string[];
  /** The pause takes free text. `pause` may then be absent. */
  text?: true;
  /** The tool that the next request had to call. */
  require?: string;
  /** The text is the record's `summary`. */
  summary?: true;
  /** It is among the record's `notes` too. */
  note?: string;
  /** As JSON. */
  data?: string;
}

/** What was decided, by kind, without the fields that say where. */
export const decided = (decision: RecordedDecision): [kind: string, value: unknown][] =>
  Object.entries(decision).filter(([key]) => key !== 'state' && key !== 'step');

/** Without its `undefined` fields, so that it is the same after JSON. */
export function defined<T extends object>(object: T): T {
  const kept: Partial<T> = {};
  for (const key in object) if (object[key] !== undefined) kept[key] = object[key];
  return kept as T;
}

/** A list for an optional field, which is left out when it is empty. */
export const some = <T>(list: readonly T[]): T[] | undefined =>
  list.length ? [...list] : undefined;
