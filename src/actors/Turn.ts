import vscode = require('vscode');
import type { TurnTrace } from '../inspector/TurnTrace';
import type { TurnEvent } from '../journal/events';
import { Journal } from '../journal/Journal';
import { NEW_TURN, type TurnState } from '../journal/TurnState';
import type { Prompt } from '../prompt/Prompt';
import { TurnPrompt } from '../prompt/TurnPrompt';
import type { Tool } from '../tools/tool';
import { Toolset } from '../tools/Toolset';
import type { ChatHandlerOptions } from '../turn/options';
import type { Effects } from './effects';
import { LiveRounds } from './LiveRounds';

export interface TurnInput {
  request: vscode.ChatRequest;
  history: vscode.ChatContext['history'];
  options: ChatHandlerOptions;
  effects: Effects;
}

/** A request that is ready to send. */
export interface RenderedRequest {
  model: vscode.LanguageModelChat;
  prompt: Prompt;
  tools: readonly vscode.LanguageModelChatTool[];
  /** Its one tool must be called. */
  forced: boolean;
}

/**
 * What an actor is given: the turn's input, its journal, and the live things that plain data cannot
 * hold. Nothing here chooses the next state. It is large and private, so it stays outside XState.
 */
export class Turn {
  readonly request: vscode.ChatRequest;
  readonly history: vscode.ChatContext['history'];
  readonly options: ChatHandlerOptions;
  readonly effects: Effects;
  readonly journal: Journal;
  readonly prompt: TurnPrompt;
  readonly live = new LiveRounds();

  model: vscode.LanguageModelChat;
  toolset!: Toolset;
  /** What `render` or `rerender` hands to `request`, and what that hands to `stream`. */
  rendered?: RenderedRequest;
  response?: AsyncIterable<unknown>;
  /** What was thrown for the latest fault. */
  thrown?: unknown;
  trace?: TurnTrace;

  // An actor's own signal dies with its state, but a response outlives `request`.
  private readonly tokenSource = new vscode.CancellationTokenSource();
  private readonly controller = new AbortController();
  readonly token: vscode.CancellationToken = this.tokenSource.token;
  readonly signal: AbortSignal = this.controller.signal;

  constructor({ request, history, options, effects }: TurnInput) {
    this.request = request;
    this.history = history;
    this.options = options;
    this.effects = effects;
    this.model = options.model ?? request.model;
    const toForce = (request.toolReferences ?? []).map(({ name }) => name);
    this.journal = new Journal({ ...NEW_TURN, toForce });
    this.useTools(options.tools ?? [], toForce);
    this.prompt = new TurnPrompt({
      request,
      history,
      prompt: options.prompt,
      instructions: options.instructions,
      token: this.token,
      createTracer: () => this.trace?.createTracer(),
    });
  }

  get state(): TurnState {
    return this.journal.state;
  }

  /** For actors. It throws once the turn is stopped, so that late work leaves no mark. */
  append(event: TurnEvent): void {
    this.signal.throwIfAborted();
    this.journal.append(event);
  }

  note(note: string): void {
    this.append({ type: 'noted', note });
  }

  useTools(tools: readonly Tool[], referenced: readonly string[] = []): void {
    this.toolset = new Toolset(tools, referenced);
    for (const note of this.toolset.notes) this.note(note);
  }

  /** Tells the model, the tools and custom states to stop. */
  abort(): void {
    this.controller.abort();
    this.tokenSource.cancel();
  }

  dispose(): void {
    this.tokenSource.dispose();
  }
}
