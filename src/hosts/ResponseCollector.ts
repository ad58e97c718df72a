import vscode = require('vscode');
import type { CallCard } from '../turn/TurnHost';
import { chatApi } from '../util/chatApi';
import type { HistoryPart, PlacedCall } from './exchange';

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
  /** By id, in the order in which they came. */
  readonly calls = new Map<string, PlacedCall>();
  text = '';
  closed = false;
  /** Something has happened since the last markdown, such as a call, so the next is a new paragraph. */
  endsParagraph = false;
  /** How many parts come before the last card. No markdown is merged into those. */
  private beforeCard = 0;

  constructor(
    private readonly token: vscode.CancellationToken,
    private readonly listeners: Listeners = {},
    /** All neighbouring markdown becomes one part. */
    private readonly mergesAll = false,
  ) {}

  readonly stream: vscode.ChatResponseStream = {
    markdown: (value) => this.push(new chatApi.ChatResponseMarkdownPart(value)),
    anchor: (value, title) => this.push(new chatApi.ChatResponseAnchorPart(value, title)),
    progress: (value) => this.push(new chatApi.ChatResponseProgressPart(value)),
    reference: (value, icon) => this.push(new chatApi.ChatResponseReferencePart(value, icon)),
    button: (command) => this.push(new chatApi.ChatResponseCommandButtonPart(command)),
    filetree: (value, baseUri) => this.push(new chatApi.ChatResponseFileTreePart(value, baseUri)),
    push: (part) => this.push(part),
  };

  /** A new card takes its place after the parts so far, and a changed one keeps its place. */
  addCall(card: CallCard): void {
    const at = this.calls.get(card.id)?.at ?? (this.beforeCard = this.parts.length);
    this.calls.set(card.id, { ...card, at });
  }

  private push(given: vscode.ChatResponsePart): void {
    if (this.closed) throw new Error('Response stream has been closed');
    if (this.token.isCancellationRequested) return;
    const part = given instanceof chatApi.ChatResponseMarkdownPart ? this.separate(given) : given;
    this.collect(part);
    this.listeners.onPart?.(part);
  }

  private separate(part: vscode.ChatResponseMarkdownPart): vscode.ChatResponseMarkdownPart {
    const { value } = part.value;
    if (!this.endsParagraph || !value) return part;
    this.endsParagraph = false;
    const between = /\n*$/.exec(this.text.slice(-2))![0] + /^\n*/.exec(value)![0];
    if (!this.text || between.length >= 2) return part;
    const separated = '\n\n'.slice(between.length) + value;
    return new chatApi.ChatResponseMarkdownPart(
      createMarkdown(separated, getMarkdownSettings(part.value)),
    );
  }

  private collect(part: unknown): void {
    if (part instanceof chatApi.ChatResponseMarkdownPart) this.addMarkdown(part.value);
    else if (part instanceof chatApi.ChatResponseAnchorPart) this.parts.push(part);
    else if (part instanceof chatApi.ChatResponseCommandButtonPart) this.parts.push(part);
    else if (part instanceof chatApi.ChatResponseFileTreePart) this.parts.push(part);
    else if (part instanceof chatApi.ChatResponseProgressPart) this.progress.push(part.value);
    else if (part instanceof chatApi.ChatResponseReferencePart) this.references.push(part.value);
  }

  private addMarkdown(markdown: vscode.MarkdownString): void {
    const last = this.parts.at(-1);
    if (
      last instanceof chatApi.ChatResponseMarkdownPart &&
      (this.mergesAll ||
        (this.parts.length > this.beforeCard && haveSameSettings(last.value, markdown)))
    ) {
      last.value.value += markdown.value;
    } else {
      // A copy, as the next piece is appended to it.
      const copy = createMarkdown(markdown.value, getMarkdownSettings(markdown));
      this.parts.push(new chatApi.ChatResponseMarkdownPart(copy));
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
