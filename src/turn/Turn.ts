import vscode = require('vscode');
import type { AskOptions, CustomState } from '../states/defineState';
import type { TraceSource, TurnTrace } from '../inspector/TurnTrace';
import { Spans, type Span } from './observers/Spans';
import type { Progress } from './pause/checkpoint';
import type { RunLog } from './pause/RunLog';
import { TurnPrompt } from '../prompt/TurnPrompt';
import { chosenWindow } from '../providers/capabilities';
import { readToolReferences } from '../providers/references';
import type { RepairMemory } from '../providers/RepairMemory';
import type { TurnRecord } from '../record/format';
import { NEW_TURN, type TurnState } from './state/TurnState';
import { TurnStore } from './state/TurnStore';
import type { ToolEnd, ToolRun } from '../tools/runTool';
import type { Tool } from '../tools/tool';
import type { ApprovalDeps } from './actors/approval';
import type { AskAgain } from './actors/custom';
import type { RequestDeps } from './actors/request';
import { DEFAULT_STALL_MS } from './actors/watchStream';
import type { ChatHandlerOptions } from './options';
import type { Exchange } from './services/Exchange';
import { LiveRounds } from './services/LiveRounds';
import { BudgetMeter } from './services/BudgetMeter';
import { TurnHistory } from './services/TurnHistory';
import { TurnModels } from './services/TurnModels';
import { TurnTools } from './services/TurnTools';

/** What a turn is made from. */
export interface TurnInput {
  request: vscode.ChatRequest;
  history: vscode.ChatContext['history'];
  options: ChatHandlerOptions;
  effects: Effects;
  /** The turn's result goes into a chat, whose next request can resume it. */
  canPause?: boolean;
  resumed?: Resumed;
  parent?: ParentLink;
  /** The name of the sub-agent that this turn is. */
  agent?: string;
  /** The tool through which the model gives typed output. */
  finalAnswer?: Tool;
  notes?: readonly string[];
  /** Lines of plain text with which the response begins. */
  warnings?: readonly string[];
}

/** All that a turn does to the world outside. A replay puts a record in its place. */
export interface Effects {
  send: RequestDeps['send'];
  runTool(run: ToolRun, callId: string, turn: Turn): Promise<ToolEnd>;
  /** Runs a custom state's question as a turn inside this one, and gives the answer. */
  ask(turn: Turn, question: string, options: AskOptions): Promise<string>;
  confirm: ApprovalDeps['confirm'];
  repairs: RepairMemory;
  /** A replay has none: it must neither see earlier runs, nor count as one. */
  runLog?: RunLog;
}

/** A paused turn that goes on. */
export interface Resumed {
  choice: string;
  /** Its pieces so far, joined. */
  earlier: TurnRecord;
  state: TurnState;
  progress: Progress;
  askAgain?: AskAgain;
}

/** What a child turn shares with the turn that it runs in. `runChildTurn` makes it. */
export interface ParentLink {
  depth: number;
  meter?: BudgetMeter;
  span?: Span;
  pickedWindow(model: vscode.LanguageModelChat): number | undefined;
  /** The names of the child's states that are the parent's. */
  states: ReadonlySet<string>;
  /** Present if the parent's trace shows the child, or if no trace may. */
  addToTrace?(source: TraceSource): TurnTrace | undefined;
  /** The data of one of the parent's states. */
  dataOf?(state: CustomState): unknown;
  onFinish(record: TurnRecord): void;
}

/** A running turn's parts, put together. No actor sees this type: each names the parts that it uses. */
export interface Turn extends Readonly<
  Pick<TurnInput, 'request' | 'options' | 'canPause' | 'resumed'>
> {
  readonly input: TurnInput;
  readonly store: TurnStore;
  readonly history: TurnHistory;
  readonly models: TurnModels;
  readonly tools: TurnTools;
  readonly prompt: TurnPrompt;
  readonly exchange: Exchange;
  readonly live: LiveRounds;
  readonly meter: BudgetMeter;
  readonly spans?: Spans;
  readonly trace?: TurnTrace;
  readonly runLog?: RunLog;
  readonly confirm: ApprovalDeps['confirm'];
  readonly outerData: ParentLink['dataOf'];
  readonly send: Effects['send'];
  runTool(run: ToolRun, callId: string): Promise<ToolEnd>;
  ask(question: string, options: AskOptions): Promise<string>;
  /** Both fire when the turn stops. An actor's own signal would end with its state. */
  readonly token: vscode.CancellationToken;
  readonly signal: AbortSignal;
  /** Tells the model, the tools and custom states to stop. */
  abort(): void;
  dispose(): void;
}

/** @param startTrace Given for a turn that the trace page is to show. */
export function createTurn(
  input: TurnInput,
  startTrace?: (store: TurnStore) => TurnTrace | undefined,
): Turn {
  const { request, options, effects, canPause, resumed, parent, finalAnswer } = input;
  const [source, controller] = [new vscode.CancellationTokenSource(), new AbortController()];
  const references = readToolReferences(request.toolReferences);
  const initial = resumed?.state ?? { ...NEW_TURN, toForce: references.forced };
  const store = new TurnStore(initial, controller.signal);
  const history = new TurnHistory(input.history, store);
  const trace = startTrace?.(store);
  const model = options.model ?? request.model;
  const exchange: Exchange = {};

  const live = new LiveRounds(initial);
  const prompt = new TurnPrompt({
    request,
    history: history.entries,
    historyStart: history.start,
    resumed: resumed?.state,
    prompt: options.prompt,
    instructions: options.instructions,
    ids: live.ids,
    token: source.token,
    stallTimeoutMs: options.stallTimeoutMs ?? DEFAULT_STALL_MS,
    note: (note) => store.note(note),
    createTracer: () => trace?.createTracer(),
  });
  const tools = new TurnTools(options.tools ?? [], store, {
    references,
    foundEarlier: history.earlier.found,
    finalAnswer,
    wholeText: options.builtInTools === false ? undefined : (id) => prompt.wholeText(id),
  });
  const models = new TurnModels(model, store, history.entries, effects.repairs, {
    maxInputTokens: options.maxInputTokens,
    pickedWindow(one) {
      const isPicked = one.id === request.model?.id && one.vendor === request.model?.vendor;
      return (isPicked ? chosenWindow(request) : undefined) ?? parent?.pickedWindow(one);
    },
  });
  for (const note of input.notes ?? []) store.note(note);

  const agent = { name: input.agent, model: String(model.id), vendor: String(model.vendor) };
  const turn: Turn = {
    ...{ input, request, options, canPause, resumed },
    ...{ store, history, models, tools, prompt, exchange, trace },
    live,
    meter: new BudgetMeter(options.budget, parent?.meter),
    spans: options.tracer && new Spans(options.tracer, agent, parent?.span),
    runLog: effects.runLog,
    confirm: effects.confirm,
    outerData: parent?.dataOf,
    send: effects.send,
    runTool: (run, callId) => effects.runTool(run, callId, turn),
    ask: (question, askOptions) => effects.ask(turn, question, askOptions),
    token: source.token,
    signal: controller.signal,
    abort() {
      controller.abort();
      exchange.response?.source.cancel();
      source.cancel();
    },
    dispose() {
      exchange.response?.source.dispose();
      source.dispose();
    },
  };
  return turn;
}
