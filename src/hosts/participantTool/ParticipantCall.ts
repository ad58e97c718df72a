import type * as vscode from 'vscode';
import { describeRuns } from '../../record/runs';
import { askInDialog } from '../../turn/pause/dialog';
import type { HostedTurn } from '../../turn/TurnHost';
import { linkCancellation, startTimer, untilCancelled } from '../../util/cancellation';
import { chatApi } from '../../util/chatApi';
import { getErrorMessage } from '../../util/errors';
import { isObject } from '../../util/json';
import { escapeMarkdown, toPlainText } from '../../util/markdown';
import type { Exchange, Reply, RunTurn, TurnOptions } from '../Chat';
import type { SendOptions } from '../conversationTypes';
import { describeReply } from './describeReply';
import { offerButtons } from './offerButtons';

interface CallOptions {
  title: string;
  timeoutMs: number;
  report(text: string): void;
}

/** One question from a model to a handler, with any pauses that a person answers on the way. */
export class ParticipantCall {
  private readonly exchanges: Exchange[] = [];
  /** A handler may throw, or leave the record out of its result, so the turns themselves are asked. */
  private readonly turns: HostedTurn[] = [];
  /** The tools that the model asked for outside those turns. */
  private readonly requested = new Set<string>();

  constructor(
    private readonly run: RunTurn,
    private readonly options: CallOptions,
    private readonly token: vscode.CancellationToken,
  ) {}

  /** The text for the calling model. It rejects only if the handler never ran. */
  async ask(question: string, sent: SendOptions): Promise<{ text: string; failed: boolean }> {
    const { token, exchanges } = this;
    let reply: Reply | undefined;
    let failure: string | undefined;
    try {
      reply = await this.runTurn(question, { ...sent, isFromModel: true });
      // A turn pauses here only if the handler built a request of its own, without the mark.
      while (reply.record?.paused && !token.isCancellationRequested) {
        const { choices, text } = reply.record.paused;
        const message = reply.record.rounds.at(-1)?.text ?? '';
        const answer = await untilCancelled(askInDialog({ message, choices, text }), token);
        if (answer === undefined) break;
        reply = await this.runTurn(answer, { command: sent.command });
      }
      const details = reply.result.errorDetails;
      failure = details && (details.message || 'It gave no reason.');
    } catch (error) {
      if (!exchanges.length) throw error;
      failure = explainError(error);
    }

    const isUnanswered = !!reply?.record?.paused;
    const written = describeReply(exchanges, isUnanswered ? [] : (reply?.followups ?? []));
    const paragraphs = [
      failure && `The participant failed: ${failure}`,
      failure && this.describeRuns(failure),
      failure && written && 'Until then it had written:',
      written || (!failure && '[The participant gave no answer.]'),
      isUnanswered &&
        !failure &&
        '[The user did not answer this in the dialog, so nothing that waited was run. You cannot answer for them.]',
    ];
    return { text: paragraphs.filter(Boolean).join('\n\n'), failed: !!failure };
  }

  private describeRuns(failure: string): string {
    const runs = describeRuns({ rounds: this.turns.flatMap((turn) => turn.getRecord().rounds) });
    const requested = [...this.requested].join(', ');
    const sentences = [
      // The message of a failed turn has said so already.
      !failure.includes(escapeMarkdown(runs)) && runs,
      requested && `Its model had asked for these calls, which may have run: ${requested}.`,
    ];
    return sentences.filter(Boolean).join(' ');
  }

  private async runTurn(prompt: string, sent: TurnOptions): Promise<Reply> {
    const { token } = this;
    const { title, timeoutMs, report } = this.options;
    const source = linkCancellation(token);
    const timer = startTimer(source.cancel, timeoutMs);
    const buttons: vscode.Command[] = [];
    const onPart = (part: unknown): void => {
      if (part instanceof chatApi.ChatResponseProgressPart) report(toPlainText(String(part.value)));
      if (part instanceof chatApi.ChatResponseCommandButtonPart) buttons.push(part.value);
    };
    const listeners: TurnOptions = {
      onPart,
      onAnswer: (exchange) => this.exchanges.push(exchange),
      onModelCall: (name) => this.requested.add(name),
      host: { onTurn: (turn) => this.turns.push(turn) },
    };
    try {
      return await this.run(prompt, { ...sent, ...listeners, token: source.token }).finally(() => {
        if (!source.token.isCancellationRequested || token.isCancellationRequested) return;
        throw new Error(
          `It was stopped, as it had not finished within ${timeoutMs} ms. Ask for less at a time.`,
        );
      });
    } finally {
      timer.dispose();
      source.dispose();
      if (!token.isCancellationRequested) offerButtons(title, buttons);
    }
  }
}

function explainError(error: unknown): string {
  const lacksConsent = isObject(error) && error.code === 'NoPermissions';
  const advice =
    ' The user must let this extension use language models: in the Accounts menu, under "Manage Language Model Access".';
  return getErrorMessage(error) + (lacksConsent ? advice : '');
}
