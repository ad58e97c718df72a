import vscode = require('vscode');
import type { InputData, ToPage, TurnData } from './protocol';

/** What a handler writes within this time reaches the page as one message. */
const BATCH_MS = 40;

/** Sends messages to the page, while there is one. A page that opens is sent everything anew. */
export class PageChannel {
  private view: vscode.WebviewView | undefined;
  private isWaiting = false;
  /** Text for the input box, and what a command reveals, exist nowhere else, and wait for a page. */
  private waiting: ToPage[] = [];
  private shownInput: string | undefined;
  private batch: Extract<ToPage, { type: 'turn' | 'text' }> | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;

  get isOpen(): boolean {
    return !!this.view;
  }

  open(view: vscode.WebviewView, first: readonly ToPage[]): void {
    this.close();
    this.view = view;
    for (const message of [...first, ...this.waiting.splice(0)]) this.send(message);
  }

  close(): void {
    this.view = this.shownInput = undefined;
    this.flush();
  }

  send(message: ToPage): void {
    this.flush();
    if (this.view) void this.view.webview.postMessage(message);
    else if (message.type === 'draft' || message.type === 'reveal') this.waiting.push(message);
  }

  /** Each key that is pressed in an editor could change the input box, but few do. */
  showInput(input: InputData): void {
    const json = JSON.stringify(input);
    if (json !== this.shownInput) this.send({ type: 'input', input });
    this.shownInput = json;
  }

  /** A hidden view gets a badge while its turn waits for the user, who would not know otherwise. */
  showWaiting(isWaiting = this.isWaiting): void {
    this.isWaiting = isWaiting;
    if (!this.view) return;
    const value = isWaiting && !this.view.visible ? 1 : 0;
    if (value === (this.view.badge?.value ?? 0)) return;
    this.view.badge = value
      ? { value, tooltip: vscode.l10n.t('Waiting for your answer') }
      : undefined;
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
    if (this.batch) void this.view?.webview.postMessage(this.batch);
    this.batch = this.timer = undefined;
  }
}
