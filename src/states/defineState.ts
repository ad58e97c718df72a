import type { PromptPiece } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { AnyStateMachine } from 'xstate';
import { createChart } from '../../machines/chart';
import type { Anchor } from '../../machines/context';
import { checkStates } from '../../machines/customStates';
import type { CallStatus, RecordedDecision } from '../record/format';

/** A call that the model made. */
export interface TurnCall {
  /** Unique in the turn. */
  readonly id: string;
  readonly name: string;
  /** As the model wrote it, or a state edited it. It is checked against the schema only when run. */
  readonly input: Readonly<Record<string, unknown>>;
  readonly status: CallStatus | 'pending';
  /** The text of the result. Empty while the call is pending. */
  readonly result: string;
}

/** What a custom state sees of the turn. It is frozen: a state acts by returning a decision. */
export interface TurnView {
  /** The model's responses so far. Before `done`, the last is the answer. */
  readonly rounds: readonly { readonly text: string; readonly calls: readonly TurnCall[] }[];
  /** The calls of the latest round that have no result yet. */
  readonly pendingCalls: readonly TurnCall[];
  /** Those that have one, until the next prompt is rendered with them. */
  readonly results: readonly TurnCall[];
  /** What custom states have decided in this turn. */
  readonly decisions: readonly Readonly<RecordedDecision>[];
  readonly model: vscode.LanguageModelChat;
  /** The tools on offer, as the author gave them. */
  readonly tools: readonly vscode.LanguageModelChatTool[];
  /** The `data` that this state kept most recently, in this turn or an earlier one. */
  readonly data: unknown;
}

/** The argument of a state's `run` function, or the input of its actor logic. */
export interface StateInput {
  readonly turn: TurnView;
  readonly request: vscode.ChatRequest;
  /** The participant's stream, if `responseStreamOptions` gave one. */
  readonly response: vscode.ChatResponseStream | undefined;
  /** Fires when the turn is cancelled. */
  readonly token: vscode.CancellationToken;
  /** Aborts when the turn is cancelled. */
  readonly signal: AbortSignal;
}

type ByCallId<T> = Readonly<Record<string, T>>;

/** What a custom state wants done. Every field is optional, and they can be combined. */
export interface Decision<Redirect extends Anchor = never> {
  /** Pending calls not to run, each with the reason that the model is given. */
  reject?: ByCallId<string>;
  /** Pending calls to run with other input. */
  edit?: ByCallId<object>;
  /** Pending calls to answer without running their tools. */
  answer?: ByCallId<string | vscode.LanguageModelToolResult>;
  /** Results to replace. The state must declare `rewritesResults`. */
  rewrite?: ByCallId<string | vscode.LanguageModelToolResult>;
  /** A user message to add to the next request: text, JSX, or an element with its props. */
  feedback?:
    | string
    | PromptPiece
    | { promptElement: new (props: never, ...args: never[]) => object; props?: object };
  /** The model to use from now on. */
  model?: vscode.LanguageModelChat;
  /** The tools to offer from now on. */
  tools?: readonly vscode.LanguageModelChatTool[];
  /** One of the state's `redirects`. It counts against `maxRounds`, unless it is `done`. */
  goto?: Redirect;
  /** Ends the turn at once, and shows the user this markdown. */
  end?: string;
  /** JSON to keep in the record. The state reads it back as `turn.data`. */
  data?: unknown;
}

type Run<Redirect extends Anchor> = (
  input: StateInput,
) => Decision<Redirect> | undefined | void | PromiseLike<Decision<Redirect> | undefined | void>;

/** Any XState actor logic. Its input is a {@link StateInput}, and its output the decision. */
type Logic = Record<'transition' | 'getInitialSnapshot', unknown>;

/** A state of your own in the turn's chart. Make one with {@link defineState}. */
export interface CustomState<Redirect extends Anchor = Anchor> {
  /** Letters, digits, `_` and `-`. It names the state in the chart and in the record. */
  readonly name: string;
  /** The built-in state that this one stands before. */
  readonly before: Anchor;
  /** The states that a decision may `goto`. */
  readonly redirects?: readonly Redirect[];
  /**
   * Allows `rewrite`, before `rerender`. Results are then held back until this state has seen them:
   * if the turn ends sooner, neither the record nor the returned stream gets their text.
   */
  readonly rewritesResults?: boolean;
  /** The state is passed by unless this returns true. */
  readonly when?: (turn: TurnView) => boolean;
  /** A function, or XState actor logic such as a machine, whose output is the decision. */
  readonly run: Run<NoInfer<Redirect>> | Logic;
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
export function defineState<const Redirect extends Anchor = never>(
  state: CustomState<Redirect>,
): CustomState<Redirect> {
  checkCustomStates([state]);
  return state;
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

export function checkCustomStates(states: readonly CustomState[]): void {
  if (!Array.isArray(states) || states.some((state) => typeof state !== 'object' || !state)) {
    throw new TypeError('"states" must be an array of states made by defineState.');
  }
  checkStates(states);
  for (const { name, before, when, run, rewritesResults } of states as CustomState[]) {
    const refuse = (reason: string): never => {
      throw new TypeError(`Custom state "${name}": ${reason}`);
    };
    if (when !== undefined && typeof when !== 'function') refuse('"when" must be a function.');
    if (typeof run !== 'function' && typeof run?.transition !== 'function') {
      refuse('"run" must be a function, or XState actor logic.');
    }
    if (rewritesResults && before !== 'rerender') {
      refuse('a state that rewrites results must stand before "rerender".');
    }
  }
}
