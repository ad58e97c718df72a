import vscode = require('vscode');
import type { TurnTrace } from '../inspector/TurnTrace';
import type { Progress } from '../pause/checkpoint';
import type { TurnEvent } from '../state/events';
import { Journal } from '../state/Journal';
import { NEW_TURN, type TurnState } from '../state/TurnState';
import { chosenWindow } from '../providers/capabilities';
import type { Dialect } from '../providers/dialect';
import { readToolReferences } from '../providers/references';
import { withRepairs, type Quirks } from '../providers/repairs';
import { windowOf } from '../providers/window';
import type { Spans } from '../observers/Spans';
import type { Prompt } from '../prompt/Prompt';
import { TurnPrompt } from '../prompt/TurnPrompt';
import { leftByEarlierTurns, type LeftByEarlierTurns } from '../record/earlierTurns';
import type { RecordedFault, TurnRecord } from '../record/format';
import type { CustomState } from '../customStates/defineState';
import { builtInTools } from '../tools/builtIn';
import type { Tool } from '../tools/tool';
import { Toolset } from '../tools/Toolset';
import type { ChatHandlerOptions } from './options';
import type { Effects } from './effects';
import { LiveRounds } from './LiveRounds';
import { Meter } from './Meter';
import type { Outer } from './nesting';

export interface TurnInput {
  request: vscode.ChatRequest;
  history: vscode.ChatContext['history'];
  options: ChatHandlerOptions;
  effects: Effects;
  /** The turn's result goes into a chat, whose next request can resume it. */
  canPause?: boolean;
  resumed?: Resumed;
  outer?: Outer;
  /** Where each state comes from that an outer turn imposes, by its name here. */
  owners?: ReadonlyMap<string, Owner>;
  /** The name of the sub-agent that this turn is. */
  agent?: string;
  /** The tool through which the model gives typed output. */
  finalAnswer?: Tool;
  notes?: readonly string[];
}

export interface Owner {
  turn: Turn;
  state: CustomState;
}

/** A paused turn that goes on. */
export interface Resumed {
  choice: string;
  /** Its pieces so far, joined. */
  earlier: TurnRecord;
  state: TurnState;
  progress: Progress;
}

/** A request that is ready to send. */
export interface RenderedRequest {
  model: vscode.LanguageModelChat;
  prompt: Prompt;
  dialect: Dialect;
  tools: readonly vscode.LanguageModelChatTool[];
  /** Its one tool must be called. */
  forced: boolean;
  /** All the tools on offer, also if it holds a single one. */
  offered: readonly vscode.LanguageModelChatTool[];
}

/**
 * What an actor is given: the turn's input, its journal, and the live things that plain data cannot
 * hold. Nothing here chooses the next state. It is large and private, so it stays outside XState.
 */
export class Turn {
  readonly request: vscode.ChatRequest;
  readonly options: ChatHandlerOptions;
  readonly journal: Journal;
  readonly prompt: TurnPrompt;
  readonly live: LiveRounds;
  readonly meter: Meter;
  readonly earlier: LeftByEarlierTurns;
  readonly references: ReturnType<typeof readToolReferences>;

  model: vscode.LanguageModelChat;
  toolset!: Toolset;
  /** What `render` or `rerender` hands to `request`, and what that hands to `stream`. */
  rendered?: RenderedRequest;
  response?: { stream: AsyncIterable<unknown>; source: vscode.CancellationTokenSource };
  /** What was thrown for the latest fault. */
  thrown?: unknown;
  trace?: TurnTrace;
  spans?: Spans;

  // An actor's own signal dies with its state, but a response outlives `request`.
  private readonly tokenSource = new vscode.CancellationTokenSource();
  private readonly controller = new AbortController();
  readonly token: vscode.CancellationToken = this.tokenSource.token;
  readonly signal: AbortSignal = this.controller.signal;

  constructor(readonly input: TurnInput) {
    const { request, history, options, resumed, outer } = input;
    this.request = request;
    this.options = options;
    this.model = options.model ?? request.model;
    this.meter = new Meter(options.budget, outer?.turn.meter);
    this.earlier = leftByEarlierTurns(history);
    this.references = readToolReferences(request.toolReferences);
    this.journal = new Journal(resumed?.state ?? { ...NEW_TURN, toForce: this.references.forced });
    this.live = new LiveRounds(this.state);
    this.useTools(options.tools ?? [], [...this.references.forced, ...this.references.sets.flat()]);
    for (const note of input.notes ?? []) this.note(note);

    const sent = this.state.history?.sent;
    this.prompt = new TurnPrompt({
      request,
      history,
      historyStart:
        sent === undefined ? this.earlier.historyStart : Math.max(0, history.length - sent),
      prompt: options.prompt,
      instructions: options.instructions,
      token: this.token,
      createTracer: () => this.trace?.createTracer(),
    });
  }

  get state(): TurnState {
    return this.journal.state;
  }

  /** What the present model has refused, in this turn or an earlier one. */
  get quirks(): Quirks {
    return withRepairs(this.input.effects.repairs.recall(this.model), this.faults);
  }

  /** Those of the present model. Two vendors may have the same id. */
  get faults(): RecordedFault[] {
    const { id, vendor } = this.model;
    return this.state.faults.filter(
      (one) => one.model === String(id) && one.vendor === String(vendor),
    );
  }

  get window(): number {
    const { model, options } = this;
    return windowOf(model, options.maxInputTokens, this.pickedFor(model), this.quirks.window);
  }

  /** The context size that the user picked, which holds for inner turns too. */
  private pickedFor(model: vscode.LanguageModelChat): number | undefined {
    const { request, outer } = this.input;
    const isPicked = model.id === request.model?.id && model.vendor === request.model?.vendor;
    return (isPicked ? chosenWindow(request) : undefined) ?? outer?.turn.pickedFor(model);
  }

  /** The latest summary, made in this turn or an earlier one. */
  get summary(): LeftByEarlierTurns['summary'] {
    const { summary } = this.state;
    const { length } = this.input.history;
    return summary
      ? { text: summary.text, end: Math.max(0, length - summary.except) }
      : this.earlier.summary;
  }

  /** For actors. It throws once the turn is stopped, so that late work leaves no mark. */
  append(event: TurnEvent): void {
    this.signal.throwIfAborted();
    this.journal.append(event);
  }

  note(note: string): void {
    this.append({ type: 'noted', note });
  }

  /** Offers these tools from now on, and those that earlier turns found. */
  offerFound(tools: readonly string[]): void {
    this.append({ type: 'found', tools: [...tools, ...this.state.found, ...this.earlier.found] });
  }

  useTools(tools: readonly Tool[], referenced: readonly string[] = []): void {
    const { finalAnswer } = this.input;
    const builtIn =
      this.options.builtInTools === false
        ? []
        : builtInTools({
            toolset: () => this.toolset,
            wholeText: (id) => this.prompt.wholeText(id),
            found: (names) => this.offerFound(names),
          });
    this.toolset = new Toolset(tools, referenced, builtIn.concat(finalAnswer ?? []));
    for (const note of this.toolset.notes) this.note(note);
  }

  /** Tells the model, the tools and custom states to stop. */
  abort(): void {
    this.controller.abort();
    this.response?.source.cancel();
    this.tokenSource.cancel();
  }

  dispose(): void {
    this.response?.source.dispose();
    this.tokenSource.dispose();
  }
}
