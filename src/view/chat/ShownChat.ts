import vscode = require('vscode');
import { StaleChatError, type Chat, type TurnOptions } from '../../hosts/Chat';
import type { Exchange } from '../../hosts/exchange';
import { getTitle } from '../../hosts/storage/about';
import { getTurnRecord } from '../../record/read';
import { untilCancelled } from '../../util/cancellation';
import { getErrorMessage } from '../../util/errors';
import type { Choice } from '../actions';
import { withRange } from '../attachments';
import type { InputBox } from '../input/InputBox';
import { describeFix } from '../input/ModelPicker';
import type { PageChannel } from '../PageChannel';
import type { Question } from '../participant';
import type { ToPage, Vote } from '../protocol';
import { findToolReferences, isUsableTool } from '../tools';
import { ModelWatcher, WatchedTurn } from './ModelWatcher';
import { addAdvice, findRecordedFault, type Notes } from './notes';
import { ShownTurn } from './ShownTurn';
import { toQuestion, Transcript } from './Transcript';

/** How often a turn that another window is running is read again. */
const REFRESH_MS = 2000;

/** One call of the handler. Only a question that the user wrote is given back if it can't be sent. */
interface Run {
  question?: Question;
  isTyped?: boolean;
  send(options: TurnOptions): Promise<unknown>;
}

/** The chat that is open: it runs the turns, and keeps the page current. */
export class ShownChat {
  private readonly transcript = new Transcript((turn) => this.isDrawn && this.show(turn));
  private readonly watcher = new ModelWatcher();
  private running: vscode.CancellationTokenSource | undefined;
  /** The question that is shown while its model is being chosen. */
  private starting: ShownTurn | undefined;
  private isDrawn = false;
  private isClosed = false;
  private isDisposed = false;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly id: string,
    private title: string | undefined,
    private readonly chat: Chat,
    private readonly page: PageChannel,
    private readonly input: InputBox,
  ) {
    this.redraw();
    this.isDrawn = true;
  }

  get turns(): readonly ShownTurn[] {
    return this.transcript.turns;
  }

  get isEmpty(): boolean {
    return !this.turns.length && !this.running;
  }

  get isWaiting(): boolean {
    const last = this.turns.at(-1);
    return !!last && (!!last.data.pause || last.answer.hasChoices);
  }

  describe(): ToPage {
    const { id, title, turns, starting } = this;
    const { omitted } = this.chat;
    return {
      type: 'chat',
      id,
      title,
      turns: [...turns, ...(starting ? [starting] : [])].map(({ data }) => data),
      note: omitted ? vscode.l10n.t('Earlier turns that were not kept: {0}', omitted) : undefined,
    };
  }

  setTitle(title: string): void {
    this.title = title;
    this.send({ type: 'title', title });
  }

  /** Whether nothing has been asked since. A second click on Allow finds that something has. */
  isLatest(turn: ShownTurn): boolean {
    return !this.running && turn === this.turns.at(-1) && turn.data.status !== 'running';
  }

  /** Resolves when the question's turn has ended, or it has gone back into the input box. */
  async ask(question: Question): Promise<void> {
    // It waits here, so a question from a tool keeps the approvals and redaction of that tool's turn.
    while (this.running) if (!(await this.input.queue.wait(question))) return;
    if (this.isClosed) return this.input.giveBack(question);
    await this.run({ ...this.toRun(question), isTyped: true });
  }

  /** Sends a choice of the pause with which that exchange ended, if the chat still ends there. */
  async answer(turn: ShownTurn, { answer, exchange }: Choice): Promise<void> {
    if (!this.isLatest(turn) || turn.exchanges.at(-1)?.id !== exchange) return;
    await this.run(this.toRun({ prompt: answer }));
  }

  async goOn(turn: ShownTurn, how: 'retry' | 'continue'): Promise<void> {
    const { pause, canContinue } = turn.data;
    if (!this.isLatest(turn) || pause || (how === 'continue' && !canContinue)) return;
    await this.run({ send: (options) => this.chat[how](turn.exchanges.at(-1)!.id, options) });
  }

  /** Resolves with the result that was voted on, unless the vote changes nothing. */
  async vote(turn: ShownTurn, vote: Vote): Promise<vscode.ChatResult | undefined> {
    const exchange = turn.exchanges.at(-1);
    if (!exchange || turn.data.status === 'running' || turn.data.vote === vote) return undefined;
    await this.addNotes(turn, { vote });
    return exchange.response.result;
  }

  showDetails(turn: ShownTurn, card: string): void {
    const details = turn.answer.findDetails(card);
    if (!details) return;
    turn.unfolded.add(card);
    this.send({ type: 'details', turn: turn.data.id, card, details });
  }

  /** Shows what another window has added. */
  async refresh(): Promise<void> {
    if (this.running || this.isClosed) return;
    await this.chat.refresh();
    if (!this.running) this.redraw();
  }

  stop(): void {
    this.running?.cancel();
  }

  /** A turn that is running is stopped, and stays in the stored chat. */
  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
    this.stop();
    this.chat.cancelAll();
  }

  /** The window closes. A turn that is running is interrupted, so that it can be continued. */
  dispose(): void {
    this.isDisposed = true;
    this.chat.dispose();
    this.close();
  }

  private toRun(question: Question): Run {
    const { prompt, command } = question;
    const attachments = question.attachments?.map((reference) => withRange(reference, prompt));
    const sent = { command, attachments, toolReferences: findToolReferences(prompt) };
    return { question, send: (options) => this.chat.send(prompt, { ...sent, ...options }) };
  }

  private async run({ question, isTyped, send }: Run): Promise<void> {
    const { transcript, input } = this;
    const source = (this.running = new vscode.CancellationTokenSource());
    const seen = this.turns.at(-1)?.exchanges.at(-1)?.id;
    const answers = !!question && transcript.answersPause(question);
    if (question && !(answers && this.turns.at(-1)!.awaitsApproval)) {
      this.show((this.starting = new ShownTurn(question)));
    }

    let watched: WatchedTurn | undefined;
    let turn: ShownTurn | undefined;
    let explained: Promise<void> | undefined;
    const update = (text?: string) => void (this.isClosed || this.page.update(turn!.data, text));
    const end = (): void => {
      if (this.running !== source) return;
      this.running = undefined;
      this.hideStarting();
      this.redraw();
      // A question in the queue was written before the pause was seen, and must not answer it.
      if (!this.isClosed && !this.turns.at(-1)?.data.pause) input.queue.releaseNext();
    };

    try {
      if (isTyped) input.draft.setStarting(question!, true);
      const model = await untilCancelled(input.chooseModel(), source.token);
      if (model === undefined || source.token.isCancellationRequested) return;
      await send({
        model: model ? this.watcher.wrap(model) : undefined,
        token: source.token,
        seen,
        onStart: (started) => {
          if (isTyped) input.draft.setStarting(question!, false);
          watched = this.watcher.turn = new WatchedTurn(started.id, started.addCall);
          turn = this.begin(started, (last) => (answers && last === seen) || !question);
        },
        onPart: (part) => update(turn!.answer.addPart(part)),
        onAnswer: (exchange) => {
          transcript.finish(exchange);
          this.show(turn!);
          end();
          const fault = turn!.data.error && (watched!.fault ?? findRecordedFault(exchange));
          if (fault) explained = this.addNotes(turn!, { fault }).then(() => this.suggestFixes());
        },
        host: {
          showsCalls: true,
          offersTool: isUsableTool,
          onTurn: () => void (watched!.isReported = true),
          onReasoning: (text) => update(turn!.answer.addReasoning(text)),
          confirm: (call, choices, token) =>
            turn!.confirm(call, choices, token, () => this.show(turn!)),
          onCall: (call) => {
            watched!.isReported ||= !call.id.startsWith(watched!.id);
            transcript.addCall(call);
            // The page asks again only for a new status, but a result may come later, after redaction.
            if (turn!.unfolded.has(call.id)) this.showDetails(turn!, call.id);
            update();
          },
        },
      });
      this.showFollowups(turn!);
    } catch (error) {
      // What a handler throws is stored with its turn, and shown there.
      const fault = turn?.notes.fault;
      if (fault) await this.addNotes(turn!, { fault: addAdvice(fault, error) });
      if (!turn && !source.token.isCancellationRequested) input.warn(describeFailure(error));
    } finally {
      // In a window that closes, it stays in the saved draft.
      if (!turn && isTyped && !this.isDisposed) {
        input.draft.setStarting(question!, false);
        input.giveBack(question!);
      }
      end();
      source.dispose();
    }
    await explained;
  }

  /** The exchange has started. Another window may have added others before it. */
  private begin(
    { request, goesOn }: { request: vscode.ChatRequestTurn; goesOn?: Exchange['goesOn'] },
    mayAnswer: (lastExchange: string | undefined) => boolean,
  ): ShownTurn {
    const { transcript, starting } = this;
    const question = toQuestion(request);
    if (this.redraw()) this.hideStarting();
    const answers = mayAnswer(this.chat.exchanges.at(-1)?.id) && transcript.answersPause(question);
    const turn = transcript.begin(() => starting ?? new ShownTurn(question), { goesOn, answers });
    if (turn !== starting) this.hideStarting();
    this.starting = undefined;
    this.show(turn);
    if (!this.title) this.setTitle(getTitle(request));
    return turn;
  }

  /** Returns whether anything changed. */
  private redraw(): boolean {
    const { removed, changed } = this.transcript.update(this.chat.exchanges);
    for (const { data } of removed) this.send({ type: 'remove', id: data.id });
    if (this.isDrawn) for (const turn of changed) this.show(turn);
    clearTimeout(this.timer);
    if (!this.isClosed && this.chat.mayChange) {
      this.timer = setTimeout(() => void this.refresh(), REFRESH_MS);
    }
    return removed.length + changed.length > 0;
  }

  private showFollowups(turn: ShownTurn): void {
    const { id, followups = [], response } = this.chat.exchanges.at(-1) ?? {};
    if (!this.isLatest(turn) || id !== turn.exchanges.at(-1)?.id || !followups.length) return;
    turn.showFollowups(followups, getTurnRecord(response!.result));
    this.show(turn);
  }

  /** Adds the buttons that help, if the last turn failed because of its model. */
  async suggestFixes(): Promise<void> {
    const turn = this.turns.at(-1);
    if (!turn?.notes.fault) return;
    const fixes = await this.input.suggestFixes(turn.notes.fault.kind);
    if (!fixes.length || !this.isLatest(turn)) return;
    turn.data.fixes = fixes.map((fix) => ({
      label: describeFix(fix),
      action: turn.actions.offer({ fix }),
    }));
    this.show(turn);
  }

  private async addNotes(turn: ShownTurn, notes: Notes): Promise<void> {
    turn.showNotes({ ...turn.notes, ...notes });
    if (this.turns.includes(turn)) this.show(turn);
    await this.chat.setData(turn.exchanges.at(-1)!.id, turn.notes);
  }

  private hideStarting(): void {
    if (this.starting) this.send({ type: 'remove', id: this.starting.data.id });
    this.starting = undefined;
  }

  private show({ data }: ShownTurn): void {
    this.send({ type: 'turn', turn: data });
  }

  private send(message: ToPage): void {
    if (this.isClosed) return;
    this.page.send(message);
    this.page.showWaiting(this.isWaiting);
  }
}

const describeFailure = (error: unknown): string =>
  error instanceof StaleChatError
    ? vscode.l10n.t('This chat has gone on in another window, so nothing was sent.')
    : getErrorMessage(error);
