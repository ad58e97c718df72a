import type { Taken } from './transitions';

/** The built-in states that a custom state can stand before, or redirect to. */
export const ANCHORS = ['render', 'request', 'invokeTools', 'rerender', 'done'] as const;

/** A built-in state that a custom state can stand before, or redirect to. */
export type Anchor = (typeof ANCHORS)[number];

export const isAnchor = (name: string): name is Anchor => ANCHORS.includes(name as Anchor);

/** Where a custom state can stand: before an anchor, or before `failed` for a model's fault. */
export type Place = Anchor | 'failed';

/** The final states of a turn that doesn't reach `done`. */
export const EXITS: readonly string[] = ['failed', 'cancelled'];

export const isFinal = (state: string): boolean =>
  state === 'done' || state === '$paused' || EXITS.includes(state);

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

/** How often states before `failed` may redirect in one turn. */
export const MAX_FALLBACKS = 10;

export const DEFAULT_LIMITS: Limits = { maxRounds: 25, retries: 2 };

/**
 * All that the chart needs to choose a transition. Inspectors copy context, inputs, outputs and
 * errors into their messages, so none of these holds text from a user, a model or a tool.
 */
export interface TurnContext extends Limits {
  /** Its methods are inherited, so an inspector sees an empty object. */
  turn: TurnWork;
  /** Rounds of tool calls, and redirects, so far. */
  rounds: number;
  /** Redirects away from `failed` so far. They are no rounds. */
  fallbacks: number;
  /** Retries of the present request. */
  attempts: number;
  /** Milliseconds before the present retry. */
  waitMs: number;
  /** The budget of calls or tokens is used up. */
  spent: boolean;
  /** How the turn will have ended if it reaches `done`. */
  ending: 'answered' | 'roundLimit' | 'ended';
}

export interface ActorInput {
  /** A limit is reached, so the next request is the last. */
  last: boolean;
  /** The present request has a retry left. */
  canRetry: boolean;
}

/** What a state's actor tells the chart when it succeeds. */
export interface ActorOutput {
  calls?: number;
  /** An anchor, or the name of a custom state. */
  goto?: string;
  end?: boolean;
  /** The next request is to answer a question. */
  pause?: boolean;
  /** A person is to answer a question now. */
  ask?: boolean;
  spent?: boolean;
}

/** What a state's actor rejects with. */
export interface ActorFailure {
  /** The same request may well succeed in a moment. */
  retryable?: boolean;
  /** A changed request may succeed at once. */
  repairable?: boolean;
  /** The wait that the provider named. */
  waitMs?: number;
  rateLimited?: boolean;
  /** It is the model's fault, so another model may do better. */
  ofModel?: boolean;
}

/** The work behind the chart. XState lets an error from a guard or an action bypass `onError`. */
export interface TurnWork {
  /** Does the work of the state with this name. */
  run(state: string, input: ActorInput): Promise<ActorOutput | void>;
  /** Told of each transition. It never throws. */
  enter(taken: Taken): void;
  /** Whether a custom state's `when` holds. It changes nothing, and never throws. */
  applies(state: string): boolean;
  /** Told of a custom state that is skipped, as its `when` doesn't hold. It never throws. */
  skip(state: string): void;
  /** Whether something that the prompt depends on has changed since it was rendered. */
  isStale(): boolean;
}

/** Every state waits for ever: a chart with this work is for drawing and walking. */
export const NO_WORK: TurnWork = {
  run: () => new Promise(() => {}),
  applies: () => true,
  skip() {},
  isStale: () => false,
  enter() {},
};

/** The states that build a request. */
export const RENDERING = ['render', 'rerender', '$rebuild'];
