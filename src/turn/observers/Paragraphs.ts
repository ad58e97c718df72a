import { findOpenFence } from '../../util/markdown';

/** Joins a model's text and our own notices into one piece of markdown, in which neither harms the other. */
export class Paragraphs {
  /** What has been written since the last break. */
  private text = '';
  private hasWritten = false;
  private needsBlankLine = false;

  constructor(private readonly write: (markdown: string) => void) {}

  get isInCodeBlock(): boolean {
    return !!findOpenFence(this.text);
  }

  /** What is written next is joined to this text, which an earlier response shows. */
  goOnFrom(text: string): void {
    this.text = text;
    this.hasWritten = true;
  }

  /**
   * Writes a piece of the model's text.
   *
   * @param before The same response's text so far. After a notice, its code block is opened again.
   */
  addText(piece: string, before = ''): void {
    if (this.needsBlankLine) this.write('\n\n');
    this.needsBlankLine = false;
    const fence = this.text ? undefined : findOpenFence(before);
    if (fence) piece = `${fence.opening}\n${piece}`;
    this.text += piece;
    this.hasWritten = true;
    this.write(piece);
  }

  /** Writes markdown from us or the author, as a paragraph of its own. */
  addNotice(markdown: string): void {
    if (!markdown) return;
    this.endParagraph();
    this.needsBlankLine = this.hasWritten;
    this.addText(markdown);
    this.endParagraph();
  }

  endParagraph(): void {
    this.needsBlankLine ||= !!this.text;
    this.closeCodeBlock();
    this.text = '';
  }

  private closeCodeBlock(): void {
    const fence = findOpenFence(this.text);
    if (fence) this.write(`${this.text.endsWith('\n') ? '' : '\n'}${fence.closing}`);
  }
}
