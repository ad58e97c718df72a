import vscode = require('vscode');
import type { TraceSource, TurnTrace } from '../inspector/TurnTrace';
import { TurnPrompt } from '../prompt/TurnPrompt';
import type { RepairMemory } from '../providers/RepairMemory';
import type { RecordedCall, TurnRecord } from '../record/format';
import { APPROVAL_STORE, type AskOptions, type CustomState } from '../states/defineState';
import type { ApprovalLedger } from '../tools/ApprovalLedger';
import type { ToolEnd, ToolRun } from '../tools/runTool';
import type { Tool } from '../tools/tool';
import { getTraits } from '../tools/traits';
import { openStore, type Store } from '../util/store/Store';
import { CallCards, combineSinks, type CardSink } from './observers/CallCards';
import { Spans, type Span } from './observers/Spans';
import type { ChatHandlerOptions } from './options';
import type { Answer } from './pause/answer';
import type { Progress } from './pause/checkpoint';
import { BudgetMeter } from './services/BudgetMeter';
import { Live } from './services/Live';
import { TurnHistory } from './services/TurnHistory';
import { TurnModels } from './services/TurnModels';
import { readToolReferences, TurnTools } from './services/TurnTools';
import { NEW_TURN } from './state/TurnState';
import { TurnStore } from './state/TurnStore';
import type { TurnHost } from './TurnHost';

export const DEFAULT_STALL_MS = 300_000;

/** What a turn is made from. */
export interface TurnInput extends Pick<TurnRecord, 'dropped'> {
  request: vscode.ChatRequest;
  history: vscode.ChatContext['history'];
  options: ChatHandlerOptions;
  effects: Effects;
  /** The conversation of this library that it is in, also as a sub-agent. */
  host?: TurnHost;
  /** The turn's result goes into a chat, whose next request can resume it. */
  canPause?: boolean;
  /** The earlier turn that this one goes on with. */
  resumed?: Answer;
  /** The request is the link of a question that is no longer open. */
  isAnswered?: boolean;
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
  send(
    model: vscode.LanguageModelChat,
    ...request: Required<Parameters<vscode.LanguageModelChat['sendRequest']>>
  ): PromiseLike<Pick<vscode.LanguageModelChatResponse, 'stream'>>;
  runTool(run: ToolRun, callId: string, turn: Turn): Promise<ToolEnd>;
  /** Runs a custom state's question as a turn inside this one, and gives the answer. */
  ask(turn: Turn, question: string, options: AskOptions): Promise<string>;
  repairs: RepairMemory;
  ledger: Pick<ApprovalLedger, 'open' | 'read' | 'start' | 'end'>;
  /** Answers in a person's place about a call that no state has asked about. */
  wasAllowed?(callId: string): boolean;
}

/** What a child turn shares with the turn that it runs in. `runChildTurn` makes it. */
export interface ParentLink extends Pick<Turn, 'save'> {
  depth: number;
  /** False if a tool has sent a question to another conversation. */
  isSameChat: boolean;
  cards?: CardSink;
  meter?: BudgetMeter;
  span?: Span;
  pickedWindow(model: vscode.LanguageModelChat): number | undefined;
  /** The names of the child's states that are the parent's. */
  states: ReadonlySet<string>;
  /** Present if the parent's trace shows the child, or if no trace may. */
  addToTrace?(source: TraceSource): TurnTrace | undefined;
  /** The data of one of the parent's states. */
  dataOf(state: CustomState): unknown;
  /** What the outer turns of the same chat have called, so that no call in doubt is repeated. */
  listEarlierCalls?(): Partial<RecordedCall>[];
  onFinish(record: TurnRecord): void;
}

/** A running turn, as its actors get it. */
export interface Turn extends Readonly<Pick<TurnInput, 'request' | 'options'>> {
  readonly input: TurnInput;
  /** Its plain data, from which the record is made. All other data is in `live`. */
  readonly store: TurnStore;
  readonly live: Live;
  readonly history: TurnHistory;
  readonly models: TurnModels;
  readonly tools: TurnTools;
  readonly prompt: TurnPrompt;
  readonly meter: BudgetMeter;
  readonly spans?: Spans;
  readonly trace?: TurnTrace;
  readonly cards?: CallCards;
  readonly ledgerStore?: Store;
  /** Has its hosts store what has happened so far. */
  readonly save?: () => Promise<unknown>;
  /** Both fire when the turn stops. An actor's own signal would end with its state. */
  readonly token: vscode.CancellationToken;
  readonly signal: AbortSignal;
  /** Tells the model, the tools and custom states to stop. */
  abort(): void;
  dispose(): void;
}

/** A turn that has reached a final state. */
export interface FinishedTurn {
  turn: Turn;
  /** All of it, unshrunk, with the pieces before any pause. */
  record: TurnRecord;
  progress: Progress;
}

/** Where the approval ledger outlasts a reload. */
export function findLedgerStore({ host, options }: TurnInput): Store | undefined {
  const source = options.states?.map((state) => state[APPROVAL_STORE]).find(Boolean);
  return host?.store ?? (source && openStore(source));
}

/** @param startTrace Given for a turn that the trace page is to show. */
export function createTurn(
  input: TurnInput,
  startTrace?: (store: TurnStore) => TurnTrace | undefined,
): Turn {
  const { request, options, host, resumed, parent, dropped } = input;
  const [source, controller] = [new vscode.CancellationTokenSource(), new AbortController()];
  const { forced } = readToolReferences(request);
  const earlier = resumed?.state ?? NEW_TURN;
  const hasBegun = resumed?.earlier.paused || earlier.rounds.length || earlier.open;
  const initial = { ...earlier, dropped, toForce: hasBegun ? earlier.toForce : forced };
  const store = new TurnStore(initial, controller.signal);
  const history = new TurnHistory(input.history, store);
  const trace = startTrace?.(store);

  const live = new Live(initial);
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
  const tools = new TurnTools(input, store, prompt, history.earlier.found);
  const models = new TurnModels(input, store, input.effects.repairs);
  for (const note of input.notes ?? []) store.note(note);

  const { id, vendor } = models.current;
  const agent = { name: input.agent, model: String(id), vendor: String(vendor) };
  // A sub-agent reaches its host through its parent.
  const ownHost = parent?.isSameChat ? undefined : host;
  const sink = combineSinks(ownHost, parent?.cards);
  const isRedacted = !!options.states?.some((state) => state.rewritesResults);
  const getTitle = (name: string) =>
    getTraits(tools.current.get(name) ?? { name, description: '' })?.title;
  return {
    ...{ input, request, options, store, live, history, models, tools, prompt, trace },
    meter: new BudgetMeter(options.budget, parent?.meter, resumed?.progress.used),
    spans: options.tracer && new Spans(options.tracer, agent, parent?.span),
    cards: sink && new CallCards(sink, isRedacted, getTitle),
    ledgerStore: findLedgerStore(input),
    save: ownHost?.save ? () => Promise.all([ownHost.save!(), parent?.save?.()]) : parent?.save,
    token: source.token,
    signal: controller.signal,
    abort() {
      controller.abort();
      live.response?.source.cancel();
      source.cancel();
    },
    dispose() {
      live.response?.source.dispose();
      source.dispose();
    },
  };
}
