/** The built-in states that a custom state can stand before, or redirect to. */
export const ANCHORS = ['render', 'request', 'invokeTools', 'rerender', 'done'] as const;

/** A built-in state that a custom state can stand before, or redirect to. */
export type Anchor = (typeof ANCHORS)[number];

/** The final states of a turn that doesn't reach `done`. */
export const EXITS: readonly string[] = ['failed', 'cancelled'];

export const isFinal = (state: string): boolean => state === 'done' || EXITS.includes(state);

/** `start` is there only when the first state depends on a custom state's `when`. */
export const BUILT_IN_STATES: readonly string[] = [
  ...ANCHORS,
  ...EXITS,
  'start',
  'stream',
  'backoff',
];

export interface Limits {
  maxRounds: number;
  retries: number;
}

export const DEFAULT_LIMITS: Limits = { maxRounds: 25, retries: 2 };

/**
 * All that the chart needs to choose a transition. Inspectors copy context, inputs, outputs and
 * errors into their messages, so none of these holds text from a user, a model or a tool.
 */
export interface TurnContext extends Limits {
  /** Rounds of tool calls, and redirects, so far. */
  rounds: number;
  /** Retries of the present request. */
  attempts: number;
  /** How the turn will have ended if it reaches `done`. */
  ending: 'answered' | 'roundLimit' | 'ended';
}

export interface StepInput {
  /** The round limit is reached, so the next request is the last. */
  last: boolean;
}

/** What a state's actor tells the chart when it succeeds. */
export interface StepOutput {
  calls?: number;
  goto?: Anchor;
  end?: boolean;
}

/** What a state's actor rejects with. */
export interface StepFailure {
  retryable: boolean;
  /** The cause is gone, so the request may be tried even with no retries left. */
  repaired?: boolean;
}

/** The work behind the chart, by the name of the state. */
export interface TurnWork {
  run(state: string, input: StepInput): Promise<StepOutput>;
  /** Whether a custom state's `when` holds. It must not throw: XState would bypass `onError`. */
  applies(state: string): boolean;
  /** The wait before a retry, in milliseconds. The first retry is attempt 1. */
  retryDelay(attempt: number): number;
}
