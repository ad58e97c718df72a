import vscode = require('vscode');
import { isWithheld } from '../journal/calls';
import type { TurnEvent } from '../journal/events';
import type { TurnState } from '../journal/TurnState';
import type { CallEnd } from '../record/format';
import { toJson } from '../text/json';
import { escapeMarkdown } from '../text/markdown';
import type { PartQueue } from '../text/PartQueue';

export type Part = vscode.LanguageModelTextPart | vscode.LanguageModelToolResult;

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
  resultOf(id: string, end: CallEnd): vscode.LanguageModelToolResult;
}

/** All that a turn shows: on the returned stream, and on the participant's if the author asked. */
export class ChatOutput {
  private readonly referenced = new Set<string>();
  private readonly shownCalls = new Set<string>();
  /** What stands last in the chat. Only text after a finished paragraph needs a blank line. */
  private last: 'other' | 'text' | 'paragraph' = 'other';

  constructor(private readonly outlets: Outlets) {}

  readonly observe = (event: TurnEvent, state: TurnState, before: TurnState): void => {
    switch (event.type) {
      case 'entered':
        if (event.transition.to === 'backoff') this.progress('The request failed. Trying again…');
        return;
      case 'requested':
        return this.references(event.references as (vscode.Uri | vscode.Location)[]);
      case 'wrote':
        return this.text(event.text);
      case 'callStarted': {
        const { name } = state.open!.calls[event.call]!;
        const shown = event.adHoc ? this.progress(`Running ${name}…`) : this.outlets.hostShowsCalls;
        if (shown) this.last = 'other';
        return;
      }
      case 'callEnded': {
        const call = state.open!.calls[event.call]!;
        const ran = call.startedAt !== undefined;
        if (ran && !isWithheld(call, state.open!)) this.result(call.id, call.end!);
        return;
      }
      case 'closed':
        return this.closeRound(state, before);
      case 'decided':
        if (event.decision.end === undefined) return;
        this.closeRound(state, before);
        return this.paragraph(event.decision.end);
    }
  };

  /** Markdown from us or the author, not from the model. */
  paragraph(markdown: string): void {
    if (!markdown) return;
    if (this.wroteText) this.last = 'paragraph';
    this.text(markdown);
  }

  private wroteText = false;

  /** Shows the results that were held back, and those that no tool made. */
  private closeRound({ rounds, open }: TurnState, before: TurnState): void {
    if (!before.open || open) return;
    rounds[before.rounds.length]!.calls.forEach((call, index) => {
      const unfinished = call.status === 'skipped' || call.status === 'cancelled';
      if (!unfinished || before.open!.calls[index]!.end) this.result(call.id, call);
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
