import vscode = require('vscode');
import type { TurnTrace } from '../inspector/TurnTrace';
import type { Prompt } from '../prompt/Prompt';
import { TurnPrompt } from '../prompt/TurnPrompt';
import { TurnLog } from '../record/TurnLog';
import type { Tool } from '../tools/tool';
import { Toolset } from '../tools/Toolset';
import type { Effects } from './effects';
import type { ChatHandlerOptions } from './options';
import { Output, type Part } from './Output';
import type { PartQueue } from './PartQueue';
import { Rounds } from './Rounds';

export interface TurnInput {
  request: vscode.ChatRequest;
  history: vscode.ChatContext['history'];
  options: ChatHandlerOptions;
  effects: Effects;
}

/** A request that is ready to send. */
export interface PreparedRequest {
  model: vscode.LanguageModelChat;
  prompt: Prompt;
  tools: readonly vscode.LanguageModelChatTool[];
  /** Its one tool must be called. */
  forced: boolean;
}

/** What the states of one turn share. It is large and private, so it stays outside XState. */
export class Turn {
  readonly request: vscode.ChatRequest;
  readonly history: vscode.ChatContext['history'];
  readonly options: ChatHandlerOptions;
  readonly effects: Effects;
  readonly log = new TurnLog();
  readonly output: Output;
  readonly rounds: Rounds;
  readonly prompt: TurnPrompt;
  /** The names of the tools that the user referenced, and that no request has forced yet. */
  readonly toolsToForce: string[];

  model: vscode.LanguageModelChat;
  toolset!: Toolset;
  /** False once the host has refused an image. */
  takesImages = true;
  /** The next request. It is dropped when something changes that it depends on. */
  prepared?: PreparedRequest;
  /** The latest request, and its response. */
  sent?: PreparedRequest & Pick<vscode.LanguageModelChatResponse, 'stream'>;
  /** The error of the state that failed last. */
  failure?: { error: unknown; fromModel: boolean };
  trace?: TurnTrace;

  // An actor's own signal dies with its state, but a response outlives `request`.
  private readonly tokenSource = new vscode.CancellationTokenSource();
  private readonly controller = new AbortController();
  readonly token: vscode.CancellationToken = this.tokenSource.token;
  readonly signal: AbortSignal = this.controller.signal;

  constructor({ request, history, options, effects }: TurnInput, parts: PartQueue<Part>) {
    this.request = request;
    this.history = history;
    this.options = options;
    this.effects = effects;
    this.model = options.model ?? request.model;
    this.output = new Output(parts, options.responseStreamOptions);
    this.rounds = new Rounds(this.output);
    this.toolsToForce = (request.toolReferences ?? []).map(({ name }) => name);
    this.offer(options.tools ?? [], this.toolsToForce);
    this.prompt = new TurnPrompt({
      request,
      history,
      prompt: options.prompt,
      instructions: options.instructions,
      token: this.token,
      createTracer: () => this.trace?.createTracer(),
    });
  }

  offer(tools: readonly Tool[], referenced: readonly string[] = []): void {
    this.toolset = new Toolset(tools, referenced);
    for (const note of this.toolset.notes) this.log.notes.add(note);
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
