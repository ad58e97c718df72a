import type { PromptPiece } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { AnyStateMachine } from 'xstate';
import { createChart } from '../../machines/chart';
import type { Anchor, Place } from '../../machines/context';
import { checkStates } from '../../machines/customStates';
import type { FaultKind } from '../providers/faults';
import type { CallStatus, RecordedDecision, RunStatus } from '../record/format';
import type { StoreSource } from '../util/store/Store';

/** Marks a state from `approveTools`, and holds its `store`. */
export const APPROVAL_STORE = Symbol('the store of the approval ledger');

/** A call that the model made. */
export interface TurnCall {
  /** Unique in the turn. */
  readonly id: string;
  /** The tool's name, as the author gave it. */
  readonly name: string;
  /** What will run: the model's input, repaired and with its defaults, or as a state edited it. */
  readonly input: Readonly<Record<string, unknown>>;
  /** How it ended, or `pending`. */
  readonly status: CallStatus | 'pending';
  /** The text of the result. Empty while the call is pending. */
  readonly result: string;
  /** Why a pending call cannot run as it is: its tool is unknown, or its input is not valid. */
  readonly problem?: string;
  /** What the tool's `needsApproval` says of this pending call. Absent if the tool has no such field. */
  readonly needsApproval?: boolean;
  /** A state has allowed this pending call, with exactly this input. */
  readonly allowed?: true;
  /** How each earlier run of this pending call ended, if it has had any, as after a Retry. */
  readonly earlierRuns?: readonly RunStatus[];
  /** The tool is one of this library's, which need no approval. */
  readonly builtIn?: true;
}

/** An earlier turn for which the window has no room. */
export interface LeftOutTurn {
  readonly question: string;
  readonly rounds: readonly {
    readonly text: string;
    readonly calls: readonly Pick<TurnCall, 'name' | 'input' | 'result'>[];
  }[];
}

/** What a custom state sees of the turn. It is frozen: a state acts by returning a decision. */
export interface TurnView<Data = unknown> {
  /** The model's responses so far. Before `done`, the last is the answer. */
  readonly rounds: readonly {
    readonly text: string;
    readonly calls: readonly TurnCall[];
  }[];
  /** The calls of the latest round that have no result yet, but for those of the library's own tools. */
  readonly pendingCalls: readonly TurnCall[];
  /** Those that have one, until the next prompt is rendered with them. */
  readonly results: readonly TurnCall[];
  /** What custom states have decided in this turn. */
  readonly decisions: readonly Readonly<RecordedDecision>[];
  readonly model: vscode.LanguageModelChat;
  /** The tokens that a request to the model may have. */
  readonly window: number;
  /** The tools on offer, as the author gave them. */
  readonly tools: readonly vscode.LanguageModelChatTool[];
  /** The `data` that this state kept most recently, in this turn or an earlier one. */
  readonly data: Data;
  /**
   * The same for another state, with the type of its `initialData`. It is a copy: only that state's
   * own decision changes it.
   */
  readonly dataOf: <Other>(state: CustomState<Anchor, Other>) => Other;
  /** Before `failed`, the model's fault that nothing has cured. */
  readonly fault?: {
    readonly kind: FaultKind;
    readonly message: string;
  };
  /** The summary that stands for the oldest turns of the chat. */
  readonly summary?: string;
  /** The turns that the latest prompt lacks and the summary doesn't cover, the oldest first. */
  readonly leftOut: readonly LeftOutTurn[];
}

/** The options of a state's `ask`. */
export interface AskOptions {
  /** Default: the turn's. */
  model?: vscode.LanguageModelChat;
  /** Instructions. */
  prompt?: string;
  /** Text to send with the question, which is cut if it doesn't fit. */
  attachments?: readonly string[];
  /** A progress line to show meanwhile. */
  progress?: string;
}

/** The argument of a state's `run` function, or the input of its actor logic. */
export interface StateInput<Data = unknown> {
  readonly turn: TurnView<Data>;
  /** The request that began the turn, also after a pause. */
  readonly request: vscode.ChatRequest;
  /** The participant's stream, if `responseStreamOptions` gave one. */
  readonly response: vscode.ChatResponseStream | undefined;
  /** Fires when the turn is cancelled. */
  readonly token: vscode.CancellationToken;
  /** Aborts when the turn is cancelled. */
  readonly signal: AbortSignal;
  /** What the user picked or typed, when the turn goes on in the state that paused it. */
  readonly choice?: string;
  /** False with `runTurn`, in a sub-agent and behind a tool, where a `pause` is asked in a dialog. */
  readonly canPause: boolean;
  /** Asks a model on the side, with no tools. The request is retried, recorded, and stopped by Stop. */
  readonly ask: (question: string, options?: AskOptions) => Promise<string>;
  /**
   * Counts a text for a model, by default the turn's. It uses the turn's cache and `stallTimeoutMs`,
   * and gives the UTF-8 length if the model cannot count.
   */
  readonly countTokens: (text: string, model?: vscode.LanguageModelChat) => Promise<number>;
  /**
   * The tokens that an `ask` to a model, by default the turn's, may have. Attachments beyond that are
   * cut. It can be below the model's `maxInputTokens`, and falls when an `ask` is refused as too long.
   */
  readonly getWindow: (model?: vscode.LanguageModelChat) => number;
}

type ByCallId<T> = Readonly<Record<string, T>>;

/** What a custom state wants done. Every field is optional, and they can be combined. */
export interface Decision<Redirect extends string = never, Data = unknown> {
  /** The ids of pending calls that the user has approved, each for one run with its present input. */
  allow?: readonly string[];
  /** Pending calls not to run, each with the reason that the model is given. */
  reject?: ByCallId<string>;
  /** Pending calls to run with other input. */
  edit?: ByCallId<object>;
  /** Pending calls to answer without running their tools. */
  answer?: ByCallId<string | vscode.LanguageModelToolResult>;
  /** Results to replace. The state must declare `rewritesResults`. */
  rewrite?: ByCallId<string | vscode.LanguageModelToolResult>;
  /**
   * A user message to add to the next request: text, JSX, or an element with its props. It stays
   * in history. An element may fill a quarter of the window.
   */
  feedback?:
    | string
    | PromptPiece
    | {
        promptElement: new (props: never, ...args: never[]) => object;
        props?: object;
      };
  /** The model to use from now on. */
  model?: vscode.LanguageModelChat;
  /**
   * The tools to offer from now on. They replace all others, also those that the user referenced.
   */
  tools?: readonly vscode.LanguageModelChatTool[];
  /** The name of a tool that the next request must call. */
  require?: string;
  /** Stands for `turn.summary` and `turn.leftOut` from now on, in later turns too. */
  summary?: string;
  /** Markdown to show the user. It is not stored, and no model is told. */
  say?: string;
  /** A line for the record's notes. */
  note?: string;
  /**
   * Shows this markdown, and waits. If the next request is one of the choices, the state runs again
   * and gets it as `choice`. With `text: true` any next request is the answer, unless it has another
   * slash command, and `choices` are suggestions, which may be left out.
   */
  pause?: {
    /** The question, in markdown. */
    message: string;
    /** The answers. Case, outer spaces and a final `.` or `!` are ignored. */
    choices?: readonly string[];
    /** Whether any text is an answer. Default: false. */
    text?: boolean;
  };
  /**
   * One of the state's `redirects`. It counts against `maxRounds`, unless it is `done` or a later
   * state with the same `before`. At that limit, a `goto` to a custom state ends the turn.
   */
  goto?: Redirect;
  /**
   * Ends the turn at once, and shows the user this markdown. The states before `done` don't run:
   * for that, use `goto: 'done'`. Pending calls are `skipped`.
   */
  end?: string;
  /**
   * JSON to keep in the record. The state reads it back as `turn.data`. It never shrinks, so keep
   * it small.
   */
  data?: Data;
}

/** A value, or nothing. */
type Maybe<T> = T | undefined | void;

/** A state's work. If it throws, or its decision makes no sense, the turn fails. */
type Run<Redirect extends string, Data = unknown> = (
  input: StateInput<Data>,
) => Maybe<Decision<Redirect, Data>> | PromiseLike<Maybe<Decision<Redirect, Data>>>;

/**
 * Any XState actor logic. Its input is a {@link StateInput}, and its output the decision. It
 * runs in a system of its own, so the turn's inspector doesn't see inside it.
 */
type Logic = Record<'transition' | 'getInitialSnapshot', unknown>;

/** A state of your own in the turn's chart. Make one with {@link defineState}. */
// eslint-disable-next-line @typescript-eslint/no-unused-vars -- `Data` carries a type to `dataOf`.
export interface CustomState<Redirect extends Anchor = Anchor, Data = unknown> {
  /** Letters, digits, `_` and `-`. It names the state in the chart and in the record. */
  readonly name: string;
  /**
   * The built-in state that this one stands before. Before `failed`, it gets a model's faults. A
   * retry or a repair doesn't enter it again.
   */
  readonly before: Place;
  /** The states that a decision may `goto`. */
  readonly redirects?: readonly Redirect[];
  /**
   * Allows `rewrite`, before `rerender`. Results are then held back until this state has seen them:
   * if the turn ends sooner, neither the record nor the returned stream gets their text.
   */
  readonly rewritesResults?: boolean;
  /**
   * The tools, or a test of the calls, that run only if this state lists them in `allow`. If a later
   * state edits an allowed call, a dialog asks about the new input.
   */
  readonly approves?: readonly string[] | ((call: TurnCall) => boolean);
  /** `turn.data` until the state has kept some. `defineState` takes the type of both from it. */
  readonly initialData?: unknown;
  /** The state is skipped unless this returns true. */
  readonly when?: (turn: TurnView) => boolean;
  /** A function, or XState actor logic such as a machine, whose output is the decision. */
  readonly run: Run<NoInfer<Redirect>> | Logic;
  /** @hidden */
  readonly [APPROVAL_STORE]?: StoreSource;
}

/** What the compiler names as the expected type of a `goto` that `redirects` doesn't list. */
type Unlisted = "a state that is listed in this state's `redirects`";

/** The built-in states that no decision may `goto`. */
type Unreachable = 'start' | 'stream' | 'backoff' | 'failed' | 'cancelled';

/** What {@link defineState} takes. */
interface StateDefinition<Redirect extends string, Data> extends Omit<
  CustomState,
  'redirects' | 'initialData' | 'when' | 'run'
> {
  /**
   * Where a decision may `goto`: anchors, and the names of other states in `states`. A state that is
   * gone to runs whatever its `when` says, and the turn goes on from that state's place.
   */
  readonly redirects?: readonly Redirect[] & readonly Exclude<NoInfer<Redirect>, Unreachable>[];
  /**
   * `turn.data` until the state has kept some, as a fresh copy. It gives the type of both. Stored
   * data is not checked against it.
   */
  readonly initialData?: Data;
  /**
   * The state is skipped unless this returns true. It must not be async, or have side effects.
   */
  readonly when?: (turn: TurnView<NoInfer<Data>>) => boolean;
  /** A function, or XState actor logic such as a machine, whose output is the decision. */
  readonly run: Run<NoInfer<Redirect> | Unlisted, NoInfer<Data>> | Logic;
}

/**
 * Defines a state to pass in the `states` option.
 *
 * @example
 * const cite = defineState({
 *   name: 'cite',
 *   before: 'done',
 *   redirects: ['rerender'],
 *   when: (turn) => !turn.rounds.at(-1)?.text.includes('http'),
 *   run: () => ({ goto: 'rerender', feedback: 'Cite your sources.' }),
 * });
 */
export function defineState<const Redirect extends string = never, Data = unknown>(
  state: StateDefinition<Redirect, Data>,
): CustomState<Extract<Redirect, Anchor>, Data> {
  checkCustomStates([state as CustomState], false);
  return state as CustomState<never>;
}

/**
 * The chart that a turn with these states runs on, to draw, walk or test. Its actors do no work.
 *
 * @example
 * const machine = createTurnMachine({ states: [approveTools()] });
 * Object.keys(machine.states);
 */
export function createTurnMachine(
  options: { states?: readonly CustomState[] } = {},
): AnyStateMachine {
  const { states = [] } = options;
  checkCustomStates(states);
  return createChart(states);
}

export function checkCustomStates(states: readonly CustomState[], isComplete = true): void {
  if (!Array.isArray(states) || states.some((state) => typeof state !== 'object' || !state)) {
    throw new TypeError('"states" must be an array of states made by defineState.');
  }
  checkStates(states, isComplete);
  for (const { name, before, when, run, rewritesResults, approves } of states as CustomState[]) {
    const refuse = (reason: string): never => {
      throw new TypeError(`Custom state "${name}": ${reason}`);
    };
    if (when !== undefined && typeof when !== 'function') refuse('"when" must be a function.');
    if (typeof run !== 'function' && typeof run?.transition !== 'function') {
      refuse('"run" must be a function, or XState actor logic.');
    }
    if (
      approves &&
      (before !== 'invokeTools' || !(typeof approves === 'function' || Array.isArray(approves)))
    ) {
      refuse('"approves" must be an array of names or a function, before "invokeTools".');
    }
    if (rewritesResults && before !== 'rerender') {
      refuse('a state that rewrites results must stand before "rerender".');
    }
  }
}
