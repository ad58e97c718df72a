import vscode = require('vscode');

/** A response stream that collects what is written to it, by VS Code's rules. */
export class CollectingStream {
  /** What history keeps: markdown, with neighbours merged, anchors, buttons and file trees. */
  readonly parts: vscode.ChatResponseTurn['response'][number][] = [];
  readonly references: (vscode.Uri | vscode.Location)[] = [];
  readonly progress: string[] = [];
  text = '';
  closed = false;

  constructor(
    private readonly token: vscode.CancellationToken,
    private readonly onText?: (text: string) => void,
  ) {}

  readonly stream: vscode.ChatResponseStream = {
    markdown: (value) => this.push(new vscode.ChatResponseMarkdownPart(value)),
    anchor: (value, title) => this.push(new vscode.ChatResponseAnchorPart(value, title)),
    progress: (value) => this.push(new vscode.ChatResponseProgressPart(value)),
    reference: (value) => this.push(new vscode.ChatResponseReferencePart(value)),
    button: (command) => this.push(new vscode.ChatResponseCommandButtonPart(command)),
    filetree: (value, baseUri) => this.push(new vscode.ChatResponseFileTreePart(value, baseUri)),
    push: (part) => this.push(part),
  };

  private push(part: unknown): void {
    if (this.closed) throw new Error('Response stream has been closed');
    if (this.token.isCancellationRequested) return;
    if (part instanceof vscode.ChatResponseMarkdownPart) this.addMarkdown(part.value.value);
    else if (part instanceof vscode.ChatResponseAnchorPart) this.parts.push(part);
    else if (part instanceof vscode.ChatResponseCommandButtonPart) this.parts.push(part);
    else if (part instanceof vscode.ChatResponseFileTreePart) this.parts.push(part);
    else if (part instanceof vscode.ChatResponseProgressPart) this.progress.push(part.value);
    else if (part instanceof vscode.ChatResponseReferencePart) this.references.push(part.value);
  }

  private addMarkdown(text: string): void {
    const last = this.parts.at(-1);
    if (last instanceof vscode.ChatResponseMarkdownPart) last.value.value += text;
    else this.parts.push(new vscode.ChatResponseMarkdownPart(text));
    this.text += text;
    this.onText?.(text);
  }
}
