import vscode = require('vscode');
import { toJson } from '../text/json';
import { escapeMarkdown } from '../text/markdown';
import type { ChatHandlerOptions } from './options';
import type { PartQueue } from './PartQueue';

export type Part = vscode.LanguageModelTextPart | vscode.LanguageModelToolResult;

/** All that a turn shows: on the returned stream, and on the participant's if the author asked. */
export class Output {
  private readonly referenced = new Set<string>();
  private wroteText = false;
  private breakNext = false;

  constructor(
    private readonly parts: PartQueue<Part>,
    private readonly target: ChatHandlerOptions['responseStreamOptions'],
  ) {}

  text(part: vscode.LanguageModelTextPart): void {
    if (this.breakNext) {
      this.breakNext = false;
      this.text(new vscode.LanguageModelTextPart('\n\n'));
    }
    this.wroteText = true;
    this.parts.push(part);
    if (this.target?.responseText) this.target.stream.markdown(part.value);
  }

  /** The next text starts a new paragraph. */
  endParagraph(): void {
    this.breakNext = this.wroteText;
  }

  /** Markdown from us or the author, not from the model. */
  paragraph(markdown: string): void {
    this.endParagraph();
    this.text(new vscode.LanguageModelTextPart(markdown));
  }

  result(result: vscode.LanguageModelToolResult): void {
    this.parts.push(result);
  }

  /** Reports each reference once in the turn. */
  references(values: readonly (vscode.Uri | vscode.Location)[]): void {
    if (!this.target?.references) return;
    for (const value of values) {
      const key = 'uri' in value ? `${value.uri} ${toJson(value.range)}` : `${value}`;
      if (!this.referenced.has(key)) this.target.stream.reference(value);
      this.referenced.add(key);
    }
  }

  progress(text: string): void {
    if (this.target?.progress === false) return;
    try {
      this.target?.stream.progress(escapeMarkdown(text));
    } catch {
      // A progress line is not worth a turn.
    }
  }
}
