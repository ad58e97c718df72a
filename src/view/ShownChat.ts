import vscode = require('vscode');
import { Chat, type ChatOptions, type Exchange } from '../hosts/Chat';
import { enqueue, untilCancelled } from '../hosts/waiting';
import { getErrorMessage } from '../util/errors';
import type { PageChannel } from './PageChannel';
import { formatQuestion, type Question } from './participant';
import type { Item, ToPage } from './protocol';
import { ShownTurn } from './ShownTurn';

/** The turns of the view's conversation: it runs them one at a time, and keeps the page current. */
export class ShownChat {
  private readonly chat: Chat;
  private turns: ShownTurn[];
  /** One for each turn that is running or waiting, oldest first. */
  private pending: vscode.CancellationTokenSource[] = [];
  private running: { turn: ShownTurn; source: vscode.CancellationTokenSource } | undefined;

  constructor(
    handler: vscode.ChatRequestHandler,
    options: ChatOptions,
    private readonly page: PageChannel,
    private readonly chooseModel: () => Promise<vscode.LanguageModelChat | undefined>,
  ) {
    const { followupProvider } = options;
    this.chat = new Chat(handler, {
      ...options,
      followupProvider: followupProvider && {
        provideFollowups: (result, context, token) => {
          // A provider may ask a model. The answer is complete, and must not wait for that.
          if (!token.isCancellationRequested) this.finish(result, []);
          return followupProvider.provideFollowups(result, context, token);
        },
      },
    });
    this.turns = this.chat.exchanges.map(restoreTurn);
  }

  describe(): ToPage {
    const { omitted } = this.chat;
    return {
      type: 'chat',
      turns: this.turns.map(({ data }) => data),
      note: omitted ? vscode.l10n.t('Earlier turns that were not kept: {0}', omitted) : undefined,
    };
  }

  find(id: number): ShownTurn | undefined {
    return this.turns.find(({ data }) => data.id === id);
  }

  /** Whether nothing has been asked since. A second click on Allow finds that something has. */
  isLatest(turn: ShownTurn): boolean {
    const isIdle = this.pending.every((source) => source === this.running?.source);
    return turn === this.turns.at(-1) && turn.data.status !== 'running' && isIdle;
  }

  /** Resolves with false if the question never reached the handler, as there is no model. */
  ask(question: Question): Promise<boolean> {
    return this.schedule((source) => this.run(question, source, this.chooseModel()));
  }

  async retry(turn: ShownTurn): Promise<void> {
    if (!this.isLatest(turn)) return;
    const choices = this.turns.at(-2)?.data.pause?.choices;
    if (choices?.length && turn.isRestored) return this.reopenPause(turn, choices);
    await this.schedule(async (source) => {
      const model = await this.chooseModel();
      if (!model || source.token.isCancellationRequested) return false;
      await this.chat.removeLast();
      this.remove(turn);
      return this.run(turn.question, source, model);
    });
  }

  stop(): void {
    this.running?.source.cancel();
  }

  stopAll(): void {
    for (const source of this.pending) source.cancel();
  }

  async clear(): Promise<void> {
    this.stopAll();
    [this.turns, this.running] = [[], undefined];
    const cleared = this.chat.clear();
    this.page.send(this.describe());
    await cleared;
  }

  /** Since the reload, the turn has forgotten that it ran what was allowed, and would do so again. */
  private async reopenPause(answer: ShownTurn, choices: readonly Item[]): Promise<void> {
    this.remove(answer);
    if (!choices.some(({ label }) => label === answer.question.prompt)) {
      this.page.send({ type: 'draft', text: formatQuestion(answer.question) });
    }
    await this.chat.removeLast();
  }

  private async schedule(
    work: (source: vscode.CancellationTokenSource) => Promise<boolean>,
  ): Promise<boolean> {
    // Nobody needs follow-ups once they have asked something else.
    if (this.running?.turn.data.status !== 'running') this.stop();
    const source = new vscode.CancellationTokenSource();
    const { token } = source;
    this.pending.push(source);
    try {
      return await enqueue(this, '', token, () => work(source));
    } catch (error) {
      if (token.isCancellationRequested) return true;
      throw error;
    } finally {
      this.pending = this.pending.filter((other) => other !== source);
      source.dispose();
    }
  }

  private async run(
    question: Question,
    source: vscode.CancellationTokenSource,
    choice: vscode.LanguageModelChat | ReturnType<typeof this.chooseModel>,
  ): Promise<boolean> {
    const { token } = source;
    const turn = new ShownTurn(question);
    this.turns.push(turn);
    this.running = { turn, source };
    this.page.send({ type: 'turn', turn: turn.data });

    const model = await untilCancelled(choice, token);
    if (!model || token.isCancellationRequested) {
      const wasCleared = !this.running;
      this.running = undefined;
      this.remove(turn);
      return wasCleared;
    }
    const { prompt, ...rest } = question;
    const onPart = (part: vscode.ChatResponsePart) => this.page.update(turn.data, turn.add(part));
    try {
      const reply = await this.chat.send(prompt, { ...rest, model, token, onPart });
      this.finish(reply.result, reply.followups);
    } catch (error) {
      this.finish({ errorDetails: { message: getErrorMessage(error) } }, []);
    }
    this.running = undefined;
    return true;
  }

  /** After New Chat, the turn that was running is no longer shown. */
  private finish(result: vscode.ChatResult, followups: readonly vscode.ChatFollowup[]): void {
    if (!this.running) return;
    const { turn, source } = this.running;
    const wasStopped = turn.data.status === 'running' && source.token.isCancellationRequested;
    turn.finish(wasStopped ? { ...result, errorDetails: undefined } : result, followups);
    if (wasStopped) turn.data.status = 'stopped';
    this.page.send({ type: 'turn', turn: turn.data });
  }

  private remove(turn: ShownTurn): void {
    this.turns = this.turns.filter((other) => other !== turn);
    this.page.send({ type: 'remove', id: turn.data.id });
  }
}

function restoreTurn({ request, response, references, followups }: Exchange): ShownTurn {
  const { prompt, command } = request;
  const turn = new ShownTurn({ prompt, command, attachments: request.references });
  turn.isRestored = true;
  for (const reference of references) turn.addReference(reference);
  for (const part of response.response) turn.add(part);
  turn.finish(response.result, followups);
  return turn;
}
