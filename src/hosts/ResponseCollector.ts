import vscode = require('vscode');

export type HistoryPart = vscode.ChatResponseTurn['response'][number];

interface Listeners {
  onText?: (text: string) => void;
  onPart?: (part: vscode.ChatResponsePart) => void;
}

/** A response stream that collects what is written to it, by VS Code's rules. */
export class ResponseCollector {
  /** What history keeps: markdown, with neighbours merged, anchors, buttons and file trees. */
  readonly parts: HistoryPart[] = [];
  readonly references: (vscode.Uri | vscode.Location)[] = [];
  readonly progress: string[] = [];
  text = '';
  closed = false;

  constructor(
    private readonly token: vscode.CancellationToken,
    private readonly listeners: Listeners = {},
    private readonly canMerge = haveSameSettings,
  ) {}

  readonly stream: vscode.ChatResponseStream = {
    markdown: (value) => this.push(new vscode.ChatResponseMarkdownPart(value)),
    anchor: (value, title) => this.push(new vscode.ChatResponseAnchorPart(value, title)),
    progress: (value) => this.push(new vscode.ChatResponseProgressPart(value)),
    reference: (value, icon) => this.push(new vscode.ChatResponseReferencePart(value, icon)),
    button: (command) => this.push(new vscode.ChatResponseCommandButtonPart(command)),
    filetree: (value, baseUri) => this.push(new vscode.ChatResponseFileTreePart(value, baseUri)),
    push: (part) => this.push(part),
  };

  private push(part: vscode.ChatResponsePart): void {
    if (this.closed) throw new Error('Response stream has been closed');
    if (this.token.isCancellationRequested) return;
    this.collect(part);
    this.listeners.onPart?.(part);
  }

  private collect(part: unknown): void {
    if (part instanceof vscode.ChatResponseMarkdownPart) this.addMarkdown(part.value);
    else if (part instanceof vscode.ChatResponseAnchorPart) this.parts.push(part);
    else if (part instanceof vscode.ChatResponseCommandButtonPart) this.parts.push(part);
    else if (part instanceof vscode.ChatResponseFileTreePart) this.parts.push(part);
    else if (part instanceof vscode.ChatResponseProgressPart) this.progress.push(part.value);
    else if (part instanceof vscode.ChatResponseReferencePart) this.references.push(part.value);
  }

  private addMarkdown(markdown: vscode.MarkdownString): void {
    const last = this.parts.at(-1);
    if (last instanceof vscode.ChatResponseMarkdownPart && this.canMerge(last.value, markdown)) {
      last.value.value += markdown.value;
    } else {
      // A copy, as the next piece is appended to it.
      const copy = createMarkdown(markdown.value, getMarkdownSettings(markdown));
      this.parts.push(new vscode.ChatResponseMarkdownPart(copy));
    }
    this.text += markdown.value;
    this.listeners.onText?.(markdown.value);
  }
}

type MarkdownSettings = Partial<
  Pick<vscode.MarkdownString, 'isTrusted' | 'supportThemeIcons' | 'supportHtml' | 'baseUri'>
>;

/** Those of a markdown string's settings that are on. */
export function getMarkdownSettings(markdown: vscode.MarkdownString): MarkdownSettings {
  const keys = ['isTrusted', 'supportThemeIcons', 'supportHtml', 'baseUri'] as const;
  return Object.fromEntries(keys.flatMap((key) => (markdown[key] ? [[key, markdown[key]]] : [])));
}

export const createMarkdown = (value: string, settings: MarkdownSettings): vscode.MarkdownString =>
  Object.assign(new vscode.MarkdownString(value), settings);

/** A model's text must not gain the trust of the markdown beside it. */
function haveSameSettings(a: vscode.MarkdownString, b: vscode.MarkdownString): boolean {
  return JSON.stringify(getMarkdownSettings(a)) === JSON.stringify(getMarkdownSettings(b));
}
