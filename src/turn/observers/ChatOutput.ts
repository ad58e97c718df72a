import vscode = require('vscode');
import { DEFAULT_LIMITS } from '../../../machines/context';
import type { TurnRecord } from '../../record/format';
import { markChoice, translateChoice } from '../../states/choices';
import { unlessThrown } from '../../util/errors';
import { toJson } from '../../util/json';
import { escapeMarkdown } from '../../util/markdown';
import type { StateEvent } from '../state/events';
import { getCall, type Fault, type TurnState } from '../state/TurnState';
import type { Turn } from '../Turn';
import { Paragraphs } from './Paragraphs';

const OPEN_CHAT = 'workbench.action.chat.open';

/** All that a turn shows a person: text, notices, progress, references, and the links of a pause. */
export class ChatOutput {
  private readonly referenced = new Set<string>();
  private readonly target: Turn['options']['responseStreamOptions'];
  private readonly paragraphs = new Paragraphs((markdown) => {
    this.onText(markdown);
    if (this.target?.responseText) this.target.stream.markdown(markdown);
  });

  /** @param onText Gets all the text, for the stream that the call returns. */
  constructor(
    private readonly turn: Turn,
    private readonly onText: (text: string) => void,
  ) {
    this.target = turn.options.responseStreamOptions;
    // After Continue, the view draws the rest of a response right after its start.
    const { open } = turn.store.state;
    if (turn.input.host?.showsCalls && open?.text && !open.whole) {
      this.paragraphs.goOnFrom(open.text);
    }
  }

  readonly observe = (event: StateEvent, state: TurnState, before: TurnState): void => {
    const { paragraphs } = this;
    const hasCards = this.turn.input.host?.showsCalls;
    switch (event.type) {
      case 'entered':
        // A progress line would part a code block that the retry is to go on with.
        if (event.transition.to !== 'backoff' || paragraphs.isInCodeBlock) return;
        return this.showProgress(describeRetry(state.fault!));
      case 'requested':
        return this.showReferences(event.references as (vscode.Uri | vscode.Location)[]);
      case 'wrote':
        return paragraphs.addText(event.text, before.open?.text);
      case 'responded':
        return event.calls.length ? paragraphs.endParagraph() : undefined;
      case 'callStarted': {
        const isShown = event.shownBy === 'vscode' && this.turn.request.toolInvocationToken;
        if (hasCards || isShown || event.shownBy === 'nobody') return;
        const title = event.title ?? getCall(state.open!, event.call).name;
        return this.showProgress(event.progress ?? vscode.l10n.t('Running {0}…', title));
      }
      case 'progress':
        return hasCards ? undefined : this.showProgress(event.text);
      case 'warned':
        return this.showNotice(event.message);
      case 'rendering':
        return before.open && !state.open ? paragraphs.endParagraph() : undefined;
      case 'decided':
        paragraphs.addNotice(event.decision.say ?? '');
        if (event.decision.end === undefined || (hasCards && event.decision.about?.length)) return;
        paragraphs.addNotice(event.decision.end);
        return this.showChoices(state);
      case 'finished':
        return this.showLimit(event.limit);
    }
  };

  private showNotice(text: string): void {
    this.paragraphs.addNotice(`*${escapeMarkdown(text.trim())}*`);
  }

  /** After a reload VS Code shows no follow-ups, and disables buttons, but links still work. */
  private showChoices({ paused, transitions }: TurnState): void {
    const { options, request, input } = this.turn;
    const isLinked = options.participant && this.target?.responseText && !input.host?.showsCalls;
    if (!paused?.choices.length || !isLinked) return;
    const address = `@${options.participant}${request.command ? ` /${request.command}` : ''}`;
    const links = paused.choices.map(translateChoice).map((choice) => {
      const query = `${address} ${markChoice(choice, transitions.at(-1)!.at)}`;
      // VS Code decodes the arguments twice, so a percent sign goes as a JSON escape.
      const args = encodeURIComponent(JSON.stringify([{ query }]).replaceAll('%', '\\u0025'));
      return `[${escapeMarkdown(choice)}](<command:${OPEN_CHAT}?${args}>)`;
    });
    // It is trusted, so it holds nothing else.
    const markdown = new vscode.MarkdownString(`\n\n${links.join(' · ')}`);
    markdown.isTrusted = { enabledCommands: [OPEN_CHAT] };
    this.target!.stream.markdown(markdown);
  }

  private showLimit(limit: TurnRecord['limit']): void {
    // A stream that has closed must not cost the record.
    if (limit) {
      unlessThrown(() => this.showNotice(describeLimit(limit, this.turn.options.maxRounds)));
    }
  }

  /** Reports each reference once in the turn. */
  private showReferences(values: readonly (vscode.Uri | vscode.Location)[]): void {
    const { target } = this;
    if (!target?.references) return;
    for (const value of values) {
      const key = 'uri' in value ? `${value.uri} ${toJson(value.range)}` : `${value}`;
      if (!this.referenced.has(key)) target.stream.reference(value);
      this.referenced.add(key);
    }
  }

  private showProgress(text: string): void {
    if (this.target?.progress === false) return;
    // A progress line is not worth a turn.
    unlessThrown(() => this.target?.stream.progress(escapeMarkdown(text)));
  }
}

function describeRetry({ kind }: Fault): string {
  if (kind === 'rateLimit') return vscode.l10n.t('The model is rate limited. Trying again…');
  if (kind === 'stalled') return vscode.l10n.t('The model has gone silent. Trying again…');
  return vscode.l10n.t('The request failed. Trying again…');
}

function describeLimit(
  limit: NonNullable<TurnRecord['limit']>,
  maxRounds = DEFAULT_LIMITS.maxRounds,
): string {
  const reached = {
    rounds:
      maxRounds === 1
        ? vscode.l10n.t('This turn reached its limit of 1 round.')
        : vscode.l10n.t('This turn reached its limit of {0} rounds.', maxRounds),
    calls: vscode.l10n.t('This turn reached its limit of tool calls.'),
    tokens: vscode.l10n.t('This turn reached its limit of tokens.'),
    ms: vscode.l10n.t('This turn reached its time limit.'),
  };
  return `${reached[limit]} ${vscode.l10n.t('Send another message to go on.')}`;
}
