import type { Transition } from '../../machines/transitions';

export const OUTCOMES = ['answered', 'roundLimit', 'ended', 'cancelled', 'failed'] as const;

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
  /** `ended` means that a custom state ended the turn. */
  outcome: (typeof OUTCOMES)[number];
  transitions: Transition[];
  /** One for each response of the model, and one for the message of a state that ends the turn. */
  rounds: RecordedRound[];
  decisions?: RecordedDecision[];
  /** What the turn had to leave out or work around. */
  notes?: string[];
  /** Why the turn failed. */
  error?: string;
}

/** A response of the model, with the results of its calls. */
export interface RecordedRound {
  /** The index of the transition into the state that made this round. */
  step: number;
  text: string;
  calls: RecordedCall[];
}

/** A tool call and its result. */
export interface RecordedCall {
  /** Unique in the turn. It is the model's own id where that is valid and unique. */
  id: string;
  name: string;
  status: CallStatus;
  /** The input, as JSON. */
  input: string;
  /** What the model asked for, as JSON, if a custom state edited it. */
  originalInput?: string;
  /** The text of the result, or the reason why there is none. */
  result: string;
  images?: StoredImage[];
  /** Milliseconds that the tool ran. Absent if it never started. */
  duration?: number;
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
  /** As JSON. */
  data?: string;
}

/** What was decided, by kind, without the fields that say where. */
export const decided = (decision: RecordedDecision): [kind: string, value: unknown][] =>
  Object.entries(decision).filter(([key]) => key !== 'state' && key !== 'step');
