import vscode = require('vscode');
import { askInDialog, ASKS_IN_DIALOG } from '../../turn/pause/dialog';
import { toPlainText } from '../../util/toPlainText';
import { getErrorMessage } from '../../util/errors';
import { isObject } from '../../util/json';
import { Chat, type ChatOptions, type Reply } from '../Chat';
import type { SendOptions } from '../conversationTypes';
import { describeReply } from './describeReply';
import { offerButtons } from './offerButtons';
import { callHandler } from '../selfCalls';
import { linkCancellation, untilCancelled } from '../waiting';
import { withoutOpenPauses } from './withoutOpenPauses';

/** A longer delay overflows `setTimeout`, which then fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

interface CallOptions extends ChatOptions {
  title: string;
  timeoutMs: number;
  report(text: string): void;
}

/** One question from a model to a handler, with any pauses that a person answers on the way. */
export class ParticipantCall {
  private readonly chat: Chat;
  private isFromPerson = false;

  constructor(
    handler: vscode.ChatRequestHandler,
    private readonly options: CallOptions,
  ) {
    this.chat = new Chat((request, { history }, ...rest) => {
      if (this.isFromPerson) return callHandler(handler, request, { history }, ...rest);
      const marked = { ...request, [ASKS_IN_DIALOG]: true };
      return callHandler(handler, marked, { history: withoutOpenPauses(history) }, ...rest);
    }, options);
  }

  /** The text for the calling model. It rejects only if the handler never ran. */
  async ask(
    question: string,
    sent: SendOptions,
    token: vscode.CancellationToken,
  ): Promise<{ text: string; failed: boolean }> {
    const { chat } = this;
    const earlier = chat.exchanges.length;
    let reply: Reply | undefined;
    let failure: string | undefined;
    try {
      reply = await this.runTurn(question, sent, token);
      // A turn pauses here only if the handler built a request of its own, without the mark.
      while (reply.record?.paused && !token.isCancellationRequested) {
        const { choices, text } = reply.record.paused;
        const message = reply.record.rounds.at(-1)?.text ?? '';
        const answer = await untilCancelled(askInDialog({ message, choices, text }), token);
        if (answer === undefined) break;
        this.isFromPerson = true;
        reply = await this.runTurn(answer, { command: sent.command }, token);
      }
      const details = reply.result.errorDetails;
      failure = details && (details.message || 'It gave no reason.');
    } catch (error) {
      if (chat.exchanges.length === earlier) throw error;
      failure = explainError(error);
    }

    const isUnanswered = !!reply?.record?.paused;
    const written = describeReply(chat.exchanges.slice(earlier), !isUnanswered);
    const paragraphs = [
      failure && `The participant failed: ${failure}`,
      chat.wasDamaged && '[Part of this conversation was damaged in storage, and was left out.]',
      failure && written && 'Until then it had written:',
      written || (!failure && '[The participant gave no answer.]'),
      isUnanswered &&
        !failure &&
        '[The user did not answer this in the dialog, so nothing that waited was run. You cannot answer for them.]',
    ];
    return { text: paragraphs.filter(Boolean).join('\n\n'), failed: !!failure };
  }

  private async runTurn(
    prompt: string,
    sent: SendOptions,
    token: vscode.CancellationToken,
  ): Promise<Reply> {
    const { title, timeoutMs, report } = this.options;
    const source = linkCancellation(token);
    const timer = timeoutMs <= MAX_TIMER_MS ? setTimeout(source.cancel, timeoutMs) : undefined;
    const buttons: vscode.Command[] = [];
    const onPart = (part: unknown): void => {
      if (part instanceof vscode.ChatResponseProgressPart) report(toPlainText(String(part.value)));
      if (part instanceof vscode.ChatResponseCommandButtonPart) buttons.push(part.value);
    };
    try {
      return await this.chat.run(prompt, { ...sent, onPart }, source.token).finally(() => {
        if (!source.token.isCancellationRequested || token.isCancellationRequested) return;
        throw new Error(
          `It was stopped, as it had not finished within ${timeoutMs} ms. Ask for less at a time.`,
        );
      });
    } finally {
      clearTimeout(timer);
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
