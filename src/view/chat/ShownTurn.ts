import vscode = require('vscode');
import type { Exchange } from '../../hosts/exchange';
import type { DroppedCall, TurnRecord, Usage } from '../../record/format';
import { getTurnRecord } from '../../record/read';
import { getAnswerPrompt, translateChoice } from '../../states/choices';
import type { CallCard } from '../../turn/TurnHost';
import { untilCancelled } from '../../util/cancellation';
import { cutMiddle } from '../../util/cut';
import { getErrorMessage } from '../../util/errors';
import { escapeMarkdown } from '../../util/markdown';
import { Actions, OPEN_CHAT } from '../actions';
import { describeReference } from '../attachments';
import type { Question } from '../participant';
import { NO_TURN, type Chip, type TurnData } from '../protocol';
import { isResource } from '../resources';
import { Answer } from './Answer';
import { describeSent, describeUsage } from './describeRecord';
import { readNotes, type Notes } from './notes';

/** An error may quote a whole response or file. */
const MAX_ERROR = 5000;

let lastId = NO_TURN;

/**
 * A question and its answer, as the page draws them. An approval, Continue and Retry each add an
 * exchange to the chat, and those are drawn as more of the same turn.
 */
export class ShownTurn {
  readonly data: TurnData;
  readonly actions = new Actions();
  readonly answer: Answer;
  /** Those that have ended. */
  readonly exchanges: Exchange[] = [];
  /** The ids of the cards whose details the page has. */
  readonly unfolded = new Set<string>();
  /** Those of the last exchange. */
  notes: Notes = {};
  private readonly usage: Usage[] = [];

  constructor(readonly question: Question) {
    this.data = {
      id: ++lastId,
      prompt: question.prompt,
      command: question.command,
      attachments: this.describeAttachments(),
      references: [],
      blocks: [],
      status: 'running',
      followups: [],
    };
    this.answer = new Answer(this.data, this.actions);
  }

  /** Whether the user is asked to allow a call. */
  get awaitsApproval(): boolean {
    return !!this.data.pause && this.answer.listWaiting().some(({ isAsked }) => isAsked);
  }

  /** Takes away all that was said about how it ended. */
  reopen(): void {
    const ending = ['error', 'fixes', 'pause', 'canContinue', 'vote'] as const;
    for (const key of ending) this.data[key] = undefined;
    this.notes = {};
    Object.assign(this.data, { status: 'running', followups: [] });
    this.answer.removeChoices();
  }

  /** Asks on a card while the turn runs, for an approval that cannot pause it. */
  async confirm(
    call: CallCard,
    names: readonly string[],
    token: vscode.CancellationToken,
    show: () => void,
  ): Promise<string | undefined> {
    const { answer, actions } = this;
    const picked = new Promise<string>((resolve) => {
      const choices = names.map((name) => ({
        label: translateChoice(name),
        action: actions.offer({ call: () => resolve(name) }),
      }));
      answer.addCall({ ...call, status: 'waiting', isAsked: true });
      answer.setChoices(call.id, choices);
    });
    show();
    try {
      return await untilCancelled(picked, token);
    } finally {
      answer.setChoices(call.id, undefined);
      show();
    }
  }

  finish(exchange: Exchange): void {
    const { data } = this;
    const { result } = exchange.response;
    const record = getTurnRecord(result);
    this.exchanges.push(exchange);
    this.answer.endRunning();
    if (record?.usage) this.usage.push(record.usage);

    data.status = describeEnd(exchange, record);
    data.progress =
      data.status === 'running' ? vscode.l10n.t('Answering in another window…') : undefined;
    data.canContinue = data.status === 'interrupted' || undefined;
    data.usage = describeUsage(this.usage);
    this.showNotes(readNotes(exchange));
    // The answer to a state's own question has none of the attachments that the record lists.
    if (record?.attachments && (this.exchanges.length > 1 || !record.resumed)) {
      data.attachments = this.describeAttachments(record);
    }
    if (record?.paused) this.showPause(exchange, record);
    else if (data.status !== 'running') this.stopWaiting();
    this.showFollowups(exchange.followups, record);
  }

  /** Shows the vote, and the error with any advice. */
  showNotes(notes: Notes): void {
    const { data } = this;
    const { errorDetails } = this.exchanges.at(-1)!.response.result;
    const error =
      data.status === 'done' && errorDetails ? getErrorMessage(errorDetails) : undefined;
    const advice = notes.fault?.advice;
    this.notes = notes;
    data.vote = notes.vote;
    data.error =
      error && advice && !error.includes(advice)
        ? escapeMarkdown(`${advice} (${cutMiddle(error, 600, ' ')})`)
        : error && cutMiddle(error, MAX_ERROR);
  }

  showFollowups(followups: readonly vscode.ChatFollowup[], record: TurnRecord | undefined): void {
    const choices = record?.paused?.choices.map(translateChoice) ?? [];
    this.data.followups = followups
      .filter(({ prompt }) => !choices.includes(prompt))
      .map((followup) => ({
        label: followup.label || followup.prompt,
        icon: 'sparkle',
        action: this.actions.offer({ followup }),
      }));
  }

  /** The chat has gone on without the calls that waited. Returns whether there were any. */
  stopWaiting(dropped: readonly DroppedCall[] = []): boolean {
    const waiting = this.answer.listWaiting();
    for (const call of waiting) {
      // Ids repeat from turn to turn, and the latest turn's calls are listed last.
      const earlierRuns = dropped.findLast(({ id }) => id === call.id)?.runs ?? call.earlierRuns;
      this.answer.addCall({ ...call, status: 'skipped', earlierRuns });
    }
    return waiting.length > 0;
  }

  /** Whatever the author's own follow-up provider gives, a pause must be answerable. */
  private showPause({ id: exchange }: Exchange, record: TurnRecord): void {
    const { data } = this;
    const { choices: names, text } = record.paused!;
    const asked = this.answer.listWaiting().findLast(({ isAsked }) => isAsked);
    const choices = names.map((name) => {
      const label = translateChoice(name);
      // The answer to a state's own question is shown, so it is sent as the user read it.
      const answer = asked ? getAnswerPrompt(record, name) : label;
      return { label, action: this.actions.offer({ answer, exchange }) };
    });
    if (asked) this.answer.setChoices(asked.id, choices);
    data.pause = { choices: asked ? [] : choices, takesText: text === true };
    if (!choices[0]) return;
    // For VS Code's chat, a pause ends on its choices as links. Here they are buttons.
    const link = `[${escapeMarkdown(choices[0].label)}](<command:${OPEN_CHAT}?`;
    data.blocks = data.blocks.filter(
      (block) => !(block.kind === 'markdown' && block.trust && block.text.trim().startsWith(link)),
    );
  }

  private describeAttachments(record?: TurnRecord): Chip[] {
    return (this.question.attachments ?? []).map((reference, index) => {
      const { value } = reference;
      const chip = describeReference(reference);
      const recorded = record?.attachments?.find((one) => one.index === index);
      const sent = recorded && describeSent(recorded);
      return {
        ...chip,
        ...(sent && { warning: sent.warning, tooltip: `${chip.tooltip}\n${sent.tooltip}` }),
        action: isResource(value) ? this.actions.offer({ open: value }) : undefined,
      };
    });
  }
}

function describeEnd({ status }: Exchange, record: TurnRecord | undefined): TurnData['status'] {
  if (status !== 'complete') return status;
  return record?.outcome === 'cancelled' ? 'stopped' : 'done';
}
