import type * as vscode from 'vscode';
import type { InputData, ToPage, TurnData } from './protocol';

/** What a handler writes within this time reaches the page as one message. */
const BATCH_MS = 40;

/** Sends messages to the page, while there is one. A page that opens is sent everything anew. */
export class PageChannel {
  private webview: vscode.Webview | undefined;
  /** Text for the input box, and what a command reveals, exist nowhere else, and wait for a page. */
  private waiting: ToPage[] = [];
  private shownInput: string | undefined;
  private batch: Extract<ToPage, { type: 'turn' | 'text' }> | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;

  get isOpen(): boolean {
    return !!this.webview;
  }

  open(webview: vscode.Webview, first: readonly ToPage[]): void {
    this.close();
    this.webview = webview;
    for (const message of [...first, ...this.waiting.splice(0)]) this.send(message);
  }

  close(): void {
    this.webview = this.shownInput = undefined;
    this.flush();
  }

  send(message: ToPage): void {
    this.flush();
    if (this.webview) void this.webview.postMessage(message);
    else if (message.type === 'draft' || message.type === 'reveal') this.waiting.push(message);
  }

  /** Each key that is pressed in an editor could change the input box, but few do. */
  showInput(input: InputData): void {
    const json = JSON.stringify(input);
    if (json !== this.shownInput) this.send({ type: 'input', input });
    this.shownInput = json;
  }

  /** Says that the running turn has changed: only by that text at its end, if one is given. */
  update(turn: TurnData, text?: string): void {
    const { batch } = this;
    this.batch =
      text === undefined || batch?.type === 'turn'
        ? { type: 'turn', turn }
        : { type: 'text', text: (batch?.text ?? '') + text };
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  private flush(): void {
    clearTimeout(this.timer);
    if (this.batch) void this.webview?.postMessage(this.batch);
    this.batch = this.timer = undefined;
  }
}
