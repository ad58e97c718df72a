import type { Transition } from '../../machines/transitions';
import type { FaultKind } from '../providers/faults';

export const OUTCOMES = [
  'answered',
  'roundLimit',
  'ended',
  'paused',
  'cancelled',
  'interrupted',
  'failed',
] as const;

export const LIMITS = ['rounds', 'calls', 'tokens', 'ms'] as const;

/** The values of {@link CallStatus}. */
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
  'waiting',
  'unknown',
] as const;

/**
 * How a call ended.
 *
 * - `ok`: the tool returned. So it is if the user skips VS Code's confirmation, which gives a
 *   text.
 * - `error`: the tool threw, or marked its result as an error.
 * - `timeout`: it outlasted `toolTimeoutMs`, and its token fired.
 * - `declined`: the user refused it in a dialog, or a registered tool returned nothing.
 * - `invalid`: its input broke the schema, and could not be repaired.
 * - `unavailable`: the turn has no such tool.
 * - `rejected`: a state refused it, it lacked approval, or it was one equal call too many.
 * - `answered`: a state gave the result, and the tool didn't run.
 * - `skipped`: the turn went on or ended without it.
 * - `cancelled`: Stop was pressed, or the time was up. It had started if it has a `duration`.
 * - `waiting`: the turn paused before it. The next response says what became of it.
 * - `unknown`: it may have run. The window closed while it did, or another window started it.
 */
export type CallStatus = (typeof CALL_STATUSES)[number];

/**
 * What a turn did, as stored in `ChatResult.metadata.turnRecord`. It is plain JSON. Whatever came
 * from a model, a tool or a custom state is inside a string, as VS Code interprets `$mid` keys.
 */
export interface TurnRecord {
  /** `getTurnRecord` upgrades a record of an earlier version. */
  version: 2;
  /**
   * `ended` means that a custom state ended the turn, `paused` that it waits for the next request,
   * and `interrupted` that its window was closed, or its handler threw, while it ran.
   */
  outcome: (typeof OUTCOMES)[number];
  /** Every move from one state to the next. A `step` is an index into this list. */
  transitions: Transition[];
  /** One for each response of the model, and one for the message of a state that ends the turn. */
  rounds: RecordedRound[];
  /** What custom states decided, in order. */
  decisions?: RecordedDecision[];
  /** What the turn had to leave out or work around. */
  notes?: string[];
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
  paused?: {
    state: string;
    choices: string[];
    /** Any text is an answer. */
    text?: true;
    checkpoint: string;
  };
  /** This is the next piece of the turn in the response before it. */
  resumed?: {
    /** What the user answered to a pause, or else `Continue` or `Retry`. */
    choice: string;
  };
  /** Calls that waited in earlier turns, which never went on, with the runs that each has had. */
  dropped?: DroppedCall[];
  /** What the last request had of each attachment. */
  attachments?: RecordedAttachment[];
  /** The last request had the newest `sent` history entries, and lacked `leftOut` whole turns. */
  history?: {
    /** Counted in entries, of which a turn has two. */
    sent: number;
    /** Counted in turns. */
    leftOut: number;
  };
  /** Stands for all the history before this turn, but for its newest `except` entries. */
  summary?: {
    text: string;
    /** The number of newest entries that it does not cover. */
    except: number;
  };
  /** The tools that `find_tools` has found in this chat, the latest first. */
  found?: string[];
  /** The turns that custom states ran with `ask`. */
  asides?: {
    /** The index of the transition into the state that asked. */
    step: number;
    record: TurnRecord;
  }[];
}

/** A call that waited in a turn which never went on. */
export interface DroppedCall {
  /** The first word of its turn's `checkpoint`. */
  pause: string;
  id: string;
  /** Empty if it is known not to have run. */
  runs: RunStatus[];
}

/** Something that the user attached, as the model got it. */
export interface RecordedAttachment {
  /** Its place in the request's references. */
  index: number;
  id?: string;
  /** Tells whether a file has changed since. Absent if it could not be read. */
  hash?: string;
  /** Its text, if no file has it: that of a selection, an unsaved editor, or problems. */
  text?: string;
  /** With `note`, the model got only a note. With `leftOut`, it got nothing. */
  sent: 'whole' | 'cut' | 'note' | 'leftOut';
  /** Why it got no more, as the model was told. */
  reason?: string;
  /** How much the model got of a text that was cut. */
  amount?: {
    /** The lines or characters that it got. */
    sent: number;
    /** Those of the whole. */
    of: number;
    unit: 'line' | 'character';
  };
}

/** Tokens, as the provider counted them. */
export interface Usage {
  /** The tokens of the prompt. A request that failed before it gave anything counts as none. */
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
  model: string;
  vendor?: string;
  /** It may pass, so it was retried if a retry was left. */
  retry?: true;
  /** How the next request was changed, such as `window` or `noImages`. Any version may add names. */
  repair?: string;
  /** For the repair `window`, the new size in tokens. */
  window?: number;
  /** The length of the round's text so far, if there was any. */
  written?: number;
  /** Hashes of the images or PDFs that were replaced by notes in the next request. */
  omitted?: string[];
  /** The tokens of a response that broke off or was empty. */
  usage?: Usage;
}

/** A response of the model, with the results of its calls. */
export interface RecordedRound {
  /** The index of the transition into the state that made this round. */
  step: number;
  /** Its text. A response that broke off and went on is one round. */
  text: string;
  /** In the order in which the model made them. */
  calls: RecordedCall[];
  model?: string;
  /** The tokens of its request and response. */
  usage?: Usage;
  /** It is the round in which the turn paused, and holds only what has changed since. */
  carried?: true;
}

/** A tool call and its result. */
export interface RecordedCall {
  /** Unique in the turn. It is the model's own id where that is valid and unique. */
  id: string;
  /** The tool's name, as the author gave it. */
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
  /** How each earlier run of the same call ended, if the user went back to it, as with Retry. */
  earlierRuns?: RunStatus[];
  /**
   * The turn that this call ran, if it is a sub-agent's. If the outer turn rewrote or withheld
   * the result, it keeps only names and statuses.
   */
  record?: TurnRecord;
}

/** How a run of a call ended. `unknown` means that it may have run, in whole or in part. */
export type RunStatus = 'ok' | 'error' | 'unknown';

/** How a call ended. */
export type CallEnd = Pick<RecordedCall, 'status' | 'result' | 'images'>;

/** An image in a result. */
export interface StoredImage {
  /** PNG, JPEG, GIF or WebP. */
  mimeType: string;
  /** In base64. */
  data: string;
}

/** What a custom state decided. */
export interface RecordedDecision {
  state: string;
  /** The index of the transition into the state. */
  step: number;
  /** The ids of the calls that it allowed. */
  allow?: string[];
  /** The ids of the calls that it refused. The reason is each call's `result`. */
  reject?: string[];
  /** The ids of the calls whose input it changed. */
  edit?: string[];
  /** The ids of the calls that it answered itself. */
  answer?: string[];
  /** The ids of the calls whose results it replaced. */
  rewrite?: string[];
  /** The message that it added for the model. */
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
export const getDecisionEntries = (decision: RecordedDecision): [kind: string, value: unknown][] =>
  Object.entries(decision).filter(([key]) => key !== 'state' && key !== 'step');

/** Without its `undefined` fields, so that it is the same after JSON. */
export function omitUndefined<T extends object>(object: T): T {
  const kept: Partial<T> = {};
  for (const key in object) if (object[key] !== undefined) kept[key] = object[key];
  return kept as T;
}

/** A list for an optional field, which is left out when it is empty. */
export const nonEmpty = <T>(list: readonly T[]): T[] | undefined =>
  list.length ? [...list] : undefined;
