import vscode = require('vscode');
import { selectModel } from '../providers/selectModel';
import type { HistoryEntry } from '../record/history';
import { getTurnRecord } from '../record/read';
import { getFollowups } from '../turn/getFollowups';
import { ASKS_IN_DIALOG } from '../turn/pause/dialog';
import { linkCancellation, throwIfCancelled, untilCancelled } from '../util/cancellation';
import { chatApi } from '../util/chatApi';
import { getErrorMessage } from '../util/errors';
import { isObject } from '../util/json';
import type { ConversationTurn } from './conversationTypes';
import { createRequest, NO_MODEL } from './createRequest';
import { enqueue } from './enqueue';
import { createExchangeId, createRequestTurn, type Exchange } from './exchange';
import { HandlerCaller } from './HandlerCaller';
import { planTurn, type Ask, type Plan } from './planTurn';
import { RunningTurn } from './RunningTurn';
import { StoredChat } from './storage/StoredChat';
import { Transcript } from './Transcript';
import type { ChatOptions, TurnOptions } from './turnOptions';
import { withoutOpenPauses } from './withoutOpenPauses';

export { StaleChatError } from './planTurn';
export type { ChatOptions, Exchange, TurnOptions };
export type Reply = Required<ConversationTurn>;

/** Runs a turn at once. It is only for the work that `hold` was given. */
export type RunTurn = (prompt: string, options: TurnOptions) => Promise<Reply>;

/** How long VS Code waits for a result after Stop. */
const GRACE_MS = 1000;

/** Calls a participant's handler turn after turn, as VS Code does. Every entry point runs on it. */
export class Chat {
  /** Resolves once a stored chat has been read. It never rejects. */
  readonly ready: Promise<void>;

  private readonly stored: StoredChat | undefined;
  private readonly transcript: Transcript;
  private readonly caller: HandlerCaller;
  private readonly pending = new Set<vscode.CancellationTokenSource>();
  private current: { source: vscode.CancellationTokenSource; turn?: RunningTurn } | undefined;
  private seen: string | undefined;
  private isDisposed = false;

  constructor(
    handler: vscode.ChatRequestHandler,
    private readonly options: ChatOptions = {},
  ) {
    const { store, scope, id = '', history = [] } = options;
    const stored = (this.stored = store && new StoredChat(store, scope, id));
    this.transcript = new Transcript(stored);
    this.caller = new HandlerCaller(handler, !options.playsVsCode);
    const show = (): void => {
      if (!stored?.exists) return;
      this.transcript.reload();
      this.seen = this.transcript.last?.id;
    };
    for (const entry of history) this.history.push(entry);
    stored?.peek();
    show();
    const peeked = this.seen;
    this.ready = Promise.resolve(stored?.open()).then(() => {
      // An author may already have changed the history that a `Memento` gave at once.
      if (!peeked || peeked !== stored?.listExchanges().at(-1)?.id) show();
    });
  }

  get history(): HistoryEntry[] {
    return this.transcript.history;
  }

  /** Those that have ended, and those that other windows are running. */
  get exchanges(): readonly Exchange[] {
    return this.transcript.exchanges;
  }

  /** How many of the oldest exchanges the first release had dropped for room. */
  get omitted(): number {
    return this.stored?.omitted ?? 0;
  }

  /** Whether some of what was stored could not be read. */
  get wasDamaged(): boolean {
    return this.stored?.wasDamaged ?? false;
  }

  /** Whether another window may be running a turn, so that `refresh` should be called again soon. */
  get mayChange(): boolean {
    const isElsewhere = !this.transcript.runningId && this.stored?.hasRecentTurn;
    return isElsewhere || this.exchanges.some(({ status }) => status === 'running');
  }

  /** Whether the store has this chat. */
  get exists(): boolean {
    return this.stored?.exists ?? false;
  }

  /** Reads what other windows have saved. Resolves with whether `exchanges` has changed. */
  async refresh(): Promise<boolean> {
    await this.ready;
    const hasChanged = await this.transcript.refresh();
    this.seen = this.transcript.last?.id;
    return hasChanged;
  }

  /** Runs a turn after those that were sent before, also by another object with this store and id. */
  send(prompt: string, options: TurnOptions = {}): Promise<Reply> {
    return this.schedule({ prompt }, options);
  }

  /** Asks the model again from the finished calls of the last exchange. */
  retry(id: string, options: TurnOptions = {}): Promise<Reply> {
    return this.schedule({ goOn: 'Retry' }, { ...options, seen: id });
  }

  /** Goes on with the last exchange, which was interrupted or stopped. */
  continue(id: string, options: TurnOptions = {}): Promise<Reply> {
    return this.schedule({ goOn: 'Continue' }, { ...options, seen: id });
  }

  async continueIfUnfinished(options: TurnOptions = {}): Promise<Reply | undefined> {
    await this.refresh();
    const { id = '', status } = this.transcript.last ?? {};
    return status === 'interrupted' || status === 'stopped'
      ? this.continue(id, options)
      : undefined;
  }

  /** Takes one place in the queue for work that may run several turns. */
  hold<T>(token: vscode.CancellationToken, work: (run: RunTurn) => Promise<T>): Promise<T> {
    const { stored } = this;
    return enqueue(stored?.store ?? this, stored?.key ?? '', token, () =>
      work((prompt, options) => this.run({ prompt }, options, options.token ?? token)),
    );
  }

  /** Stops the turn that is running, or its follow-ups. */
  cancel(): void {
    this.current?.source.cancel();
  }

  /** Also drops the turns that are waiting. */
  cancelAll(): void {
    for (const source of this.pending) source.cancel();
  }

  /** For a window that closes. A turn that is running ends as interrupted, and not as stopped. */
  dispose(): void {
    this.isDisposed = true;
    this.cancelAll();
  }

  async setData(id: string, data: unknown): Promise<void> {
    const { turn } = this.current ?? {};
    if (turn?.start.id === id) turn.data = data;
    // The whole exchange is saved, so it must be the newest version of it.
    await this.transcript.refresh();
    const exchange = this.exchanges.findLast((one) => one.id === id);
    if (exchange && exchange.status !== 'running') await this.transcript.put({ ...exchange, data });
  }

  private async schedule(ask: Ask, options: TurnOptions): Promise<Reply> {
    // In a view, nobody needs follow-ups once they have asked something else.
    if (options.onAnswer && this.current?.turn?.response.closed) this.cancel();
    const source = linkCancellation(options.token);
    this.pending.add(source);
    try {
      return await this.hold(source.token, () => {
        this.current = { source };
        return this.run(ask, options, source.token);
      });
    } finally {
      if (this.current?.source === source) this.current = undefined;
      this.pending.delete(source);
      source.dispose();
    }
  }

  private async run(ask: Ask, options: TurnOptions, token: vscode.CancellationToken) {
    const { transcript, stored } = this;
    const model = await this.chooseModel(options, token);
    const prepare = async (): Promise<Plan> => {
      await this.ready;
      const seen = options.seen ?? this.seen;
      return planTurn(ask, { ...options, seen }, transcript, stored, token);
    };
    // With no store there is nothing to wait for, so the turn has started, even if Stop comes at once.
    const plan = await untilCancelled(prepare(), stored && token);
    if (stored) throwIfCancelled(token);
    const { exchange, turn, failure } = await this.answer(plan!, model, options, token);

    const { result } = exchange.response;
    const followups = failure ? [] : await this.provideFollowups(result, token);
    const latest = this.exchanges.findLast(({ id }) => id === exchange.id);
    if (latest && followups.length) {
      await this.wait(transcript.put({ ...latest, followups }), token);
    }
    if (stored && (await this.wait(stored.makeRoom(this.exchanges), token))) transcript.reload();
    if (failure) throw failure.error;

    const { text, references, progress, parts } = turn.response;
    const anchors = parts.filter((part) => part instanceof chatApi.ChatResponseAnchorPart);
    const buttons = parts.flatMap((part) =>
      part instanceof chatApi.ChatResponseCommandButtonPart ? [part.value] : [],
    );
    const record = getTurnRecord(result);
    return { text, references, anchors, progress, buttons, followups, result, record };
  }

  private async answer(
    plan: Plan,
    model: vscode.LanguageModelChat,
    options: TurnOptions,
    token: vscode.CancellationToken,
  ): Promise<{ exchange: Exchange; turn: RunningTurn; failure?: { error: unknown } }> {
    const { participant = 'participant', toolInvocationToken, playsVsCode } = this.options;
    const { transcript, stored } = this;
    const request = {
      ...createRequest(plan.prompt, options, model, toolInvocationToken),
      ...plan.repeats,
    };
    const id = createExchangeId(transcript.last);
    const start = { id, request: createRequestTurn(request, participant), goesOn: plan.goesOn };
    const turn = new RunningTurn(start, stored, options, token, playsVsCode);
    if (!this.options.isTemporary) turn.host.store = stored?.store.inner;
    if (this.current) this.current.turn = turn;
    if (plan.replaces) transcript.hide(plan.replaces);
    transcript.runningId = id;
    const begun = turn.begin(plan.replaces);
    for (const changed of plan.changes ?? []) void transcript.put(changed);

    let result: vscode.ChatResult | undefined;
    let failure: { error: unknown } | undefined;
    try {
      const history = plan.canAnswer ? [...this.history] : withoutOpenPauses(this.history);
      options.onStart?.({ ...start, addCall: (card) => turn.addCall(card) });
      await begun;
      const asked = options.isFromModel ? { ...request, [ASKS_IN_DIALOG]: true } : request;
      const host = playsVsCode && !stored ? undefined : turn.host;
      const call = this.caller.call(turn, host, asked, { history }, token);
      result = await untilCancelled(call, token, GRACE_MS);
    } catch (error) {
      failure = { error };
      result = turn.getResultSoFar(getErrorMessage(error));
    }
    const stopped = this.isDisposed ? 'interrupted' : 'stopped';
    const status = token.isCancellationRequested ? stopped : 'complete';
    const exchange = turn.describe(status, result ?? turn.getResultSoFar());
    turn.close();
    [transcript.runningId, this.seen] = [undefined, id];
    await this.wait(transcript.put(exchange), token);
    options.onAnswer?.(exchange);
    return { exchange, turn, failure };
  }

  private async chooseModel(
    options: TurnOptions,
    token: vscode.CancellationToken,
  ): Promise<vscode.LanguageModelChat> {
    const choice = options.model ?? this.options.model ?? selectModel;
    if (typeof choice !== 'function') return choice || NO_MODEL;
    const model = await untilCancelled(choice(), token);
    throwIfCancelled(token);
    if (!model) throw new TypeError('The function in the option "model" returned no model.');
    return model;
  }

  private async provideFollowups(
    result: vscode.ChatResult,
    token: vscode.CancellationToken,
  ): Promise<vscode.ChatFollowup[]> {
    const { followupProvider } = this.options;
    if (!followupProvider) return getFollowups(result);
    try {
      const context = { history: [...this.history] };
      const given = await this.wait(
        followupProvider.provideFollowups(result, context, token),
        token,
      );
      // One with no prompt cannot be asked, and its turn would be read back as a damaged one.
      return (given ?? []).filter((one) => isObject(one) && typeof one.prompt === 'string');
    } catch (error) {
      console.warn('chat-turn-machine: the follow-up provider failed.', error);
      return [];
    }
  }

  /** After Stop, neither a store nor a provider of follow-ups gets more than a second. */
  private wait<T>(
    work: T | PromiseLike<T>,
    token: vscode.CancellationToken,
  ): Promise<T | undefined> {
    return untilCancelled(work, token, GRACE_MS);
  }
}
