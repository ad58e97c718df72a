import vscode = require('vscode');
import { isWithheld } from '../state/calls';
import type { StateEvent } from '../state/events';
import { callAt, type Fault, type TurnState } from '../state/TurnState';
import type { CallEnd, TurnRecord } from '../record/format';
import { markedChoice } from '../record/pieces';
import { toJson } from '../text/json';
import { escapeMarkdown } from '../text/markdown';
import type { PartQueue } from '../text/PartQueue';
import { choiceLinks } from './choiceLinks';

export type Part = vscode.LanguageModelTextPart | vscode.LanguageModelToolResult;

const WAITS: Partial<Record<Fault['kind'], string>> = {
  rateLimit: 'The model is rate limited.',
  stalled: 'The model has gone silent.',
};

interface Outlets {
  /** The stream that the call returns. */
  parts?: PartQueue<Part>;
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
  nameOf(limit: NonNullable<TurnRecord['limit']>): string;
  resultOf(id: string, end: CallEnd): vscode.LanguageModelToolResult;
}

/** All that a turn shows: on the returned stream, and on the participant's if the author asked. */
export class ChatOutput {
  private readonly referenced = new Set<string>();
  private readonly shownCalls = new Set<string>();
  /** What stands last in the chat. Only text after a finished paragraph needs a blank line. */
  private last: 'other' | 'text' | 'paragraph' = 'other';

  private wroteText = false;

  /** @param start The turn as it begins. The results that a resumed one has were shown before. */
  constructor(
    private readonly outlets: Outlets,
    { open }: TurnState,
  ) {
    for (const call of open?.calls ?? []) {
      if (call.end && !isWithheld(call, open!)) this.shownCalls.add(call.id);
    }
  }

  readonly observe = (event: StateEvent, state: TurnState, before: TurnState): void => {
    switch (event.type) {
      case 'entered':
        if (event.transition.to === 'backoff') {
          this.progress(`${WAITS[state.fault!.kind] ?? 'The request failed.'} Trying again…`);
        }
        return;
      case 'requested':
        return this.references(event.references as (vscode.Uri | vscode.Location)[]);
      case 'wrote':
        return this.text(event.text);
      case 'callStarted': {
        const { name } = callAt(state.open!, event.call);
        const shown =
          event.shownBy === 'us'
            ? this.progress(`Running ${name}…`)
            : event.shownBy === 'host' && this.outlets.hostShowsCalls;
        if (shown) this.last = 'other';
        return;
      }
      case 'callEnded': {
        const call = callAt(state.open!, event.call);
        const ran = call.startedAt !== undefined;
        if (ran && !isWithheld(call, state.open!)) this.result(call.id, call.end!);
        return;
      }
      case 'silent':
        return this.paragraph('*The model gave no answer. Ask again, or choose another model.*');
      case 'rendering':
        return this.closeRound(state, before);
      case 'finished':
        this.closeRound(state, before);
        return this.explain(event.limit);
      case 'decided':
        this.paragraph(event.decision.say ?? '');
        if (event.decision.end === undefined) return;
        this.closeRound(state, before);
        this.paragraph(event.decision.end);
        return this.links(state);
    }
  };

  private links({ paused, transitions }: TurnState): void {
    const { target, address } = this.outlets;
    if (!paused || !address || !target?.responseText) return;
    const { at } = transitions.at(-1)!;
    target.stream.markdown(
      choiceLinks(address, paused.choices, (choice) => markedChoice(choice, at)),
    );
  }

  private explain(limit: TurnRecord['limit']): void {
    try {
      if (limit) {
        this.paragraph(
          `*This turn reached its ${this.outlets.nameOf(limit)}. Send another message to go on.*`,
        );
      }
    } catch {
      // A stream that has closed must not cost the record.
    }
  }

  /** Markdown from us or the author, not from the model. */
  private paragraph(markdown: string): void {
    if (!markdown) return;
    if (this.wroteText) this.last = 'paragraph';
    this.text(markdown);
    this.last = 'paragraph';
  }

  /** Shows the results that were held back, and those that no tool made. */
  private closeRound({ rounds, open }: TurnState, before: TurnState): void {
    if (!before.open || open) return;
    rounds[before.rounds.length]!.calls.forEach((call, index) => {
      const unfinished = call.status === 'skipped' || call.status === 'cancelled';
      if (!unfinished || callAt(before.open!, index).end) this.result(call.id, call);
    });
    if (this.last === 'text') this.last = 'paragraph';
  }

  private text(text: string): void {
    const { parts, target } = this.outlets;
    const pieces = this.last === 'paragraph' ? ['\n\n', text] : [text];
    [this.last, this.wroteText] = ['text', true];
    for (const piece of pieces) {
      parts?.push(new vscode.LanguageModelTextPart(piece));
      if (target?.responseText) target.stream.markdown(piece);
    }
  }

  private result(id: string, end: CallEnd): void {
    if (!this.shownCalls.has(id)) this.outlets.parts?.push(this.outlets.resultOf(id, end));
    this.shownCalls.add(id);
  }

  /** Reports each reference once in the turn. */
  private references(values: readonly (vscode.Uri | vscode.Location)[]): void {
    const { target } = this.outlets;
    if (!target?.references) return;
    for (const value of values) {
      const key = 'uri' in value ? `${value.uri} ${toJson(value.range)}` : `${value}`;
      if (!this.referenced.has(key)) target.stream.reference(value);
      this.referenced.add(key);
    }
  }

  /** Whether the line was shown. */
  private progress(text: string): boolean {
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
