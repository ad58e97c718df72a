import vscode = require('vscode');
import { selectModel } from '../providers/selectModel';
import type { HistoryEntry } from '../record/history';
import { getTurnRecord } from '../record/read';
import { getErrorMessage } from '../util/errors';
import { getFollowups } from '../turn/getFollowups';
import type { ConversationOptions, ConversationTurn, SendOptions } from './conversationTypes';
import { createRequest } from './createRequest';
import {
  createRequestTurn,
  createResponseTurn,
  extras,
  listExchanges,
  type Exchange,
} from './exchange';
import { ResponseCollector } from './ResponseCollector';
import { callHandler } from './selfCalls';
import { StoredConversation } from './storage/StoredConversation';
import { enqueue, linkCancellation, throwIfCancelled, untilCancelled } from './waiting';

export type { Exchange };
export type Reply = Required<ConversationTurn>;

/** How long VS Code waits for a result after Stop. */
const GRACE_MS = 1000;

export interface ChatOptions extends ConversationOptions {
  /** Conversations of one scope share the limits of a store. */
  scope?: string;
  toolInvocationToken?: vscode.ChatParticipantToolToken;
  /** Whether neighbouring pieces of markdown become one part. Default: if equally trusted. */
  canMerge?: () => boolean;
}

/** Calls a participant's handler turn after turn, as VS Code does. Every entry point runs on it. */
export class Chat {
  readonly history: HistoryEntry[] = [];
  /** How many of the oldest exchanges had been dropped from the store when it was read. */
  omitted = 0;
  /** Whether some of what was stored could not be read. */
  wasDamaged = false;

  private readonly stored: StoredConversation | undefined;
  private readonly pending = new Set<vscode.CancellationTokenSource>();
  private running: vscode.CancellationTokenSource | undefined;
  /** A turn that was running when the chat was cleared belongs to the old chat. */
  private timesCleared = 0;

  constructor(
    private readonly handler: vscode.ChatRequestHandler,
    private readonly options: ChatOptions = {},
  ) {
    const { store, scope = 'conversation', id = '', history = [] } = options;
    this.stored = store && new StoredConversation(store, scope, id);
    if (this.stored?.exists) this.load(this.stored);
    else this.history = [...history];
  }

  get exchanges(): Exchange[] {
    return listExchanges(this.history);
  }

  /** Runs a turn after those that were sent before, also by another object with this store and id. */
  async send(prompt: string, options: SendOptions = {}): Promise<Reply> {
    const { stored } = this;
    const source = linkCancellation(options.token);
    this.pending.add(source);
    try {
      return await enqueue(stored?.store ?? this, stored?.key ?? '', source.token, () => {
        if (stored?.hasChanged) this.load(stored);
        this.running = source;
        return this.run(prompt, options, source.token);
      });
    } finally {
      if (this.running === source) this.running = undefined;
      this.pending.delete(source);
      source.dispose();
    }
  }

  /** Runs a turn now, on the history as this object has it. The caller sees that no other runs. */
  async run(prompt: string, options: SendOptions, token: vscode.CancellationToken): Promise<Reply> {
    const { participant = 'participant', toolInvocationToken, canMerge } = this.options;
    const { timesCleared } = this;
    const choice = options.model ?? this.options.model ?? selectModel;
    const model = typeof choice === 'function' ? await untilCancelled(choice(), token) : choice;
    throwIfCancelled(token);
    if (!model) throw new TypeError('The function in the option "model" returned no model.');

    const request = createRequest(prompt, options, model, toolInvocationToken);
    const asked = createRequestTurn(request, participant);
    // What a reload during the turn leaves. It also uses up the pause that this turn answers.
    const message = vscode.l10n.t('The window was closed before this response was complete.');
    const interrupted = createResponseTurn([], { errorDetails: { message } }, asked);
    if (this.stored) await this.save([...this.history, asked, interrupted]);

    const response = new ResponseCollector(token, options, canMerge);
    let result: vscode.ChatResult;
    let failure: { error: unknown } | undefined;
    try {
      const context = { history: [...this.history] };
      const returned = callHandler(this.handler, request, context, response.stream, token);
      result = (await untilCancelled(returned, token, GRACE_MS)) ?? {};
    } catch (error) {
      failure = { error };
      result = { errorDetails: { message: getErrorMessage(error) } };
    }
    response.closed = true;

    const { text, references, progress, parts } = response;
    const answered = createResponseTurn(parts, result, asked);
    const history = [...this.history, asked, answered];
    const followups = failure ? [] : await this.provideFollowups(result, history, token);
    extras.set(answered, { references, followups });
    if (timesCleared === this.timesCleared) {
      this.history.push(asked, answered);
      await this.save(this.history);
    }
    if (failure) throw failure.error;

    const anchors = parts.filter((part) => part instanceof vscode.ChatResponseAnchorPart);
    const buttons = parts.flatMap((part) =>
      part instanceof vscode.ChatResponseCommandButtonPart ? [part.value] : [],
    );
    const record = getTurnRecord(result);
    return { text, references, anchors, progress, buttons, followups, result, record };
  }

  cancel(): void {
    this.running?.cancel();
  }

  /** Starts a new chat. Turns that are running or waiting are stopped. */
  async clear(): Promise<void> {
    this.timesCleared++;
    for (const source of this.pending) source.cancel();
    this.history.length = this.omitted = 0;
    await this.stored?.clear();
  }

  /** Takes back the last exchange, so that its question can be sent again. */
  async removeLast(): Promise<Exchange | undefined> {
    const last = this.exchanges.at(-1);
    if (!last) return undefined;
    this.history.length = this.history.lastIndexOf(last.request);
    await this.save(this.history);
    return last;
  }

  private async provideFollowups(
    result: vscode.ChatResult,
    history: HistoryEntry[],
    token: vscode.CancellationToken,
  ): Promise<vscode.ChatFollowup[]> {
    const { followupProvider } = this.options;
    if (!followupProvider) return getFollowups(result);
    try {
      const provided = followupProvider.provideFollowups(result, { history }, token);
      return (await untilCancelled(provided, token, GRACE_MS)) ?? [];
    } catch (error) {
      console.warn('chat-turn-machine: the follow-up provider failed.', error);
      return [];
    }
  }

  private load(stored: StoredConversation): void {
    const { history, omitted, isDamaged } = stored.load();
    this.history.splice(0, Infinity, ...history);
    this.omitted = omitted;
    this.wasDamaged = isDamaged;
    if (!isDamaged) return;
    void vscode.window.showWarningMessage(
      vscode.l10n.t(
        'Part of a saved chat is damaged, or was saved by a newer version of the extension. The chat goes on without that part, so repeat anything that still matters.',
      ),
    );
  }

  /** A store that fails must not cost the answer. */
  private async save(history: readonly HistoryEntry[]): Promise<void> {
    try {
      await this.stored?.save(history);
    } catch (error) {
      void vscode.window.showWarningMessage(
        vscode.l10n.t(
          'This chat could not be saved, so a reload would lose its latest turns: {0}',
          getErrorMessage(error),
        ),
      );
    }
  }
}
