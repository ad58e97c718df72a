import vscode = require('vscode');
import type { TurnRecord } from '../../record/format';
import type { StateEvent } from '../state/events';
import { getCall, type Fault, type TurnState } from '../state/TurnState';
import { toJson } from '../../util/json';
import { escapeMarkdown } from '../../util/markdown';
import { choiceLinks } from './choiceLinks';
import { Paragraphs } from './Paragraphs';

interface Outlets {
  /** Gets all the text, for the stream that the call returns. */
  onText?(text: string): void;
  /** The participant's stream, and what the author wants on it. */
  target?: {
    stream: vscode.ChatResponseStream;
    references?: boolean;
    responseText?: boolean;
    progress?: boolean;
  };
  /** VS Code itself shows the calls of registered tools in the chat. */
  hostShowsCalls: boolean;
  /** What a request must start with to reach the participant, if its name is known. */
  address?: string;
  maxRounds: number;
}

/** All that a turn shows a person: text, notices, progress, references, and the links of a pause. */
export class ChatOutput {
  private readonly referenced = new Set<string>();
  private readonly paragraphs = new Paragraphs((markdown) => {
    const { onText, target } = this.outlets;
    onText?.(markdown);
    if (target?.responseText) target.stream.markdown(markdown);
  });

  constructor(private readonly outlets: Outlets) {}

  readonly observe = (event: StateEvent, state: TurnState, before: TurnState): void => {
    const { paragraphs } = this;
    switch (event.type) {
      case 'entered':
        // A progress line would part a code block that the retry is to go on with.
        if (event.transition.to !== 'backoff' || paragraphs.isInCodeBlock) return;
        return void this.showProgress(describeRetry(state.fault!));
      case 'requested':
        return this.showReferences(event.references as (vscode.Uri | vscode.Location)[]);
      case 'wrote':
        return paragraphs.addText(event.text, before.open?.text);
      case 'responded':
        return event.calls.length ? paragraphs.endParagraph() : undefined;
      case 'callStarted': {
        const title = event.title ?? getCall(state.open!, event.call).name;
        const shown =
          (event.shownBy === 'host' && this.outlets.hostShowsCalls) ||
          (event.shownBy !== 'nobody' &&
            this.showProgress(event.progress ?? vscode.l10n.t('Running {0}…', title)));
        return shown ? paragraphs.interrupt() : undefined;
      }
      case 'progress':
        return void this.showProgress(event.text);
      case 'warned':
        return this.showNotice(event.message);
      case 'silent':
        return this.showNotice(
          vscode.l10n.t('The model gave no answer. Ask again, or choose another model.'),
        );
      case 'rendering':
        return before.open && !state.open ? paragraphs.endParagraph() : undefined;
      case 'decided':
        paragraphs.addNotice(event.decision.say ?? '');
        if (event.decision.end === undefined) return;
        paragraphs.addNotice(event.decision.end);
        return this.showChoices(state);
      case 'finished':
        return this.showLimit(event.limit);
    }
  };

  private showNotice(text: string): void {
    this.paragraphs.addNotice(`*${escapeMarkdown(text.trim())}*`);
  }

  private showChoices({ paused, transitions }: TurnState): void {
    const { target, address } = this.outlets;
    if (!paused?.choices.length || !address || !target?.responseText) return;
    const { at } = transitions.at(-1)!;
    target.stream.markdown(choiceLinks(address, paused.choices, at));
  }

  private showLimit(limit: TurnRecord['limit']): void {
    try {
      if (limit) this.showNotice(describeLimit(limit, this.outlets.maxRounds));
    } catch {
      // A stream that has closed must not cost the record.
    }
  }

  /** Reports each reference once in the turn. */
  private showReferences(values: readonly (vscode.Uri | vscode.Location)[]): void {
    const { target } = this.outlets;
    if (!target?.references) return;
    for (const value of values) {
      const key = 'uri' in value ? `${value.uri} ${toJson(value.range)}` : `${value}`;
      if (!this.referenced.has(key)) target.stream.reference(value);
      this.referenced.add(key);
    }
  }

  /** Whether the line was shown. */
  private showProgress(text: string): boolean {
    const { target } = this.outlets;
    if (!target || target.progress === false) return false;
    try {
      target.stream.progress(escapeMarkdown(text));
      return true;
    } catch {
      // A progress line is not worth a turn.
      return false;
    }
  }
}

function describeRetry({ kind }: Fault): string {
  if (kind === 'rateLimit') return vscode.l10n.t('The model is rate limited. Trying again…');
  if (kind === 'stalled') return vscode.l10n.t('The model has gone silent. Trying again…');
  return vscode.l10n.t('The request failed. Trying again…');
}

function describeLimit(limit: NonNullable<TurnRecord['limit']>, maxRounds: number): string {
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
