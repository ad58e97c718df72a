import vscode = require('vscode');
import type { CallCard, HostedTurn, TurnHost } from '../turn/TurnHost';
import { untilCancelled } from '../util/cancellation';
import { createResponseTurn, type Exchange } from './exchange';
import { ResponseCollector } from './ResponseCollector';
import type { StoredChat } from './storage/StoredChat';
import type { TurnOptions } from './turnOptions';

const SAVE_INTERVAL_MS = 1000;
/** A turn with nothing new is saved at every third interval, which tells other windows that it runs. */
const QUIET_INTERVALS = 3;

type Start = Pick<Exchange, 'id' | 'request' | 'goesOn'>;

/** What a handler has written and called so far. It saves that as it happens. */
export class RunningTurn {
  readonly response: ResponseCollector;
  readonly host: TurnHost;
  data: unknown;

  private hosted: HostedTurn | undefined;
  /** This library separates its own paragraphs. */
  private isLibrarys = false;
  private hasNews = false;
  private timer: ReturnType<typeof setInterval> | undefined;

  constructor(
    readonly start: Start,
    private readonly stored: StoredChat | undefined,
    private readonly options: TurnOptions,
    private readonly token: vscode.CancellationToken,
    mergesAll?: boolean,
  ) {
    const onPart = (part: vscode.ChatResponsePart): void => {
      this.hasNews = true;
      options.onPart?.(part);
    };
    this.response = new ResponseCollector(token, { onText: options.onText, onPart }, mergesAll);
    this.host = {
      ...options.host,
      goOn: start.goesOn,
      onTurn: (turn) => {
        [this.hosted, this.isLibrarys] = [turn, true];
        options.host?.onTurn?.(turn);
      },
      onCall: (card) => {
        this.isLibrarys = true;
        this.showCall(card);
        // The turn saves when a call ends. A result that had to be redacted first comes later.
        if (card.result !== undefined) queueMicrotask(() => void (this.hasNews && this.save()));
      },
      save: stored && (() => untilCancelled(this.save(), token)),
    };
  }

  /** Saves the question, which uses up any pause that it answers, and from then on what follows. */
  async begin(replaced?: string): Promise<void> {
    if (!this.stored) return;
    let [quiet, isSaving] = [0, false];
    this.timer = setInterval(() => {
      if (isSaving || (!this.hasNews && ++quiet < QUIET_INTERVALS)) return;
      [quiet, isSaving] = [0, true];
      void this.save().finally(() => (isSaving = false));
    }, SAVE_INTERVAL_MS);
    // A handler that never returns must not keep a script or a test from ending.
    this.timer.unref?.();
    const added = this.stored.add(this.describeInterrupted(), { isRunning: true, replaced });
    await untilCancelled(added, this.token);
  }

  /** For a call of a handler that doesn't use this library, as its model's traffic reveals it. */
  addCall(card: CallCard): void {
    if (!this.response.calls.has(card.id)) this.response.endsParagraph = true;
    this.showCall(card);
    void this.save();
  }

  noteModelCall(name: string): void {
    if (!this.isLibrarys) this.options.onModelCall?.(name);
  }

  /** The handler asks its model again, after a response that had a call. */
  startRound(): void {
    if (!this.isLibrarys) this.response.endsParagraph = true;
  }

  /** What is known of the turn if the handler gives no result. */
  getResultSoFar(message?: string): vscode.ChatResult {
    const turnRecord = this.hosted?.getRecord();
    return {
      ...(turnRecord && { metadata: { turnRecord } }),
      ...(message !== undefined && { errorDetails: { message } }),
    };
  }

  /** What a reload would leave of the turn now. */
  describeInterrupted(): Exchange {
    const message = vscode.l10n.t('The window was closed before this response was complete.');
    return this.describe('interrupted', this.getResultSoFar(message));
  }

  describe(status: Exchange['status'], result: vscode.ChatResult): Exchange {
    const { id, request, goesOn } = this.start;
    const { parts, references, calls } = this.response;
    return {
      id,
      request,
      response: createResponseTurn(parts, result, request),
      status,
      references,
      followups: [],
      calls: [...calls.values()].map(({ progress, ...card }) =>
        card.status === 'running' ? { ...card, status: 'unknown' } : card,
      ),
      ...(goesOn && { goesOn }),
      ...(this.data !== undefined && { data: this.data }),
    };
  }

  close(): void {
    this.response.closed = true;
    clearInterval(this.timer);
  }

  private showCall(card: CallCard): void {
    if (this.response.closed) return;
    this.response.addCall(card);
    this.hasNews = true;
    this.options.host?.onCall?.(card);
  }

  private async save(): Promise<void> {
    if (this.response.closed) return;
    this.hasNews = false;
    await this.stored?.save(this.describeInterrupted(), true);
  }
}
