/** How Qwen and DeepSeek, Magistral, and Kimi mark their reasoning. */
const TAGS = [
  { open: '<think>', close: '</think>' },
  { open: '[THINK]', close: '[/THINK]' },
  { open: '◁think▷', close: '◁/think▷' },
];

/**
 * Removes the reasoning from the start of a response, where a server has left it in the text. A
 * tag can be split between pieces. Later in a response it is ordinary text.
 */
export class ThinkTagFilter {
  private phase: 'start' | 'reasoning' | 'gap' | 'answer' = 'start';
  private held = '';
  private close = '';

  constructor(private readonly onReasoning?: (text: string) => void) {}

  /** Returns the text that is now known to be part of the answer. */
  push(piece: string): string {
    if (this.phase === 'answer') return piece;
    let text = this.held + piece;
    this.held = '';
    if (this.phase === 'start') {
      const start = text.trimStart();
      const tag = TAGS.find(({ open }) => start.startsWith(open) || open.startsWith(start));
      if (tag && start.length < tag.open.length) return this.hold(text);
      this.close = tag?.close ?? '';
      this.phase = tag ? 'reasoning' : 'answer';
      if (tag) text = start.slice(tag.open.length);
    }
    if (this.phase === 'reasoning') {
      const end = text.indexOf(this.close);
      const reasoning = text.slice(0, end < 0 ? -this.close.length : end);
      if (reasoning) this.onReasoning?.(reasoning);
      if (end < 0) return this.hold(text.slice(-this.close.length));
      text = text.slice(end + this.close.length);
      this.phase = 'gap';
    }
    if (this.phase === 'gap') text = text.trimStart();
    if (text) this.phase = 'answer';
    return text;
  }

  /** Returns what was held back as the possible start of a tag. */
  end(): string {
    return this.phase === 'start' ? this.held : '';
  }

  private hold(text: string): '' {
    this.held = text;
    return '';
  }
}
