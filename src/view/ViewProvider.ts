import * as v from 'valibot';
import vscode = require('vscode');
import { chatApi } from '../util/chatApi';
import { getErrorMessage } from '../util/errors';
import { handleMessage } from './handleMessage';
import { renderPage } from './page';
import { FromPage } from './protocol';
import type { View } from './View';

/** The page sends these by itself, so a notice stays until the user has done something else. */
const KEEP_NOTICE = ['ready', 'typed', 'complete', 'unfold', 'listChats', 'dismissNotice'];

/** VS Code gives this name to a `CancellationError`, and to a confirmation that was refused. */
const isCancellation = (error: unknown): boolean =>
  error instanceof Error && error.name === 'Canceled';

/** Opens the view's page, keeps it current, and checks each message from it. */
export class ViewProvider implements vscode.WebviewViewProvider {
  constructor(private readonly view: View) {}

  async resolveWebviewView(shown: vscode.WebviewView): Promise<void> {
    const { view } = this;
    const { webview } = shown;
    const showInput = () => view.input.show();
    const chooseModel = () => void view.input.chooseModel();
    // The user comes back from another window, which may have added to this chat.
    const refresh = () => shown.visible && view.chats.current.then((chat) => chat.refresh());
    const listeners = [
      webview.onDidReceiveMessage((message) => this.receive(message, shown)),
      shown.onDidChangeVisibility(refresh),
      shown.onDidChangeVisibility(() => view.page.showWaiting()),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && refresh()),
      vscode.window.onDidChangeActiveTextEditor(showInput),
      vscode.window.onDidChangeTextEditorSelection(showInput),
      vscode.window.onDidChangeActiveColorTheme(() => view.showSetup()),
      // The author's models may come from settings.
      vscode.workspace.onDidChangeConfiguration(chooseModel),
      chatApi.lm.onDidChangeChatModels(chooseModel),
      view.context.languageModelAccessInformation?.onDidChange(chooseModel),
    ];
    shown.onDidDispose(() => {
      for (const listener of listeners) listener?.dispose();
      view.page.close();
    });
    // The chat is read while the page loads.
    void view.chats.current;
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [] };
    webview.html = renderPage(await this.readGrammars());
  }

  private async readGrammars(): Promise<string | undefined> {
    const { options, context, input } = this.view;
    try {
      return await options.grammars?.(context);
    } catch (error) {
      input.warn(getErrorMessage(error));
      return undefined;
    }
  }

  /** VS Code ignores the promise. `host.openView` awaits it. */
  private async receive(message: unknown, shown: vscode.WebviewView): Promise<void> {
    if (!v.is(FromPage, message)) return;
    const { view } = this;
    if (!KEEP_NOTICE.includes(message.type)) view.input.clearNotice();
    try {
      await view.loadDraft();
      await (message.type === 'ready' ? this.fillPage(shown) : handleMessage(view, message));
    } catch (error) {
      // The user has said no to something, which is no news to them.
      if (!isCancellation(error)) view.input.warn(getErrorMessage(error));
    }
    view.input.show();
    await view.savedDraft.flush();
  }

  private async fillPage(shown: vscode.WebviewView): Promise<void> {
    const { view } = this;
    const { text } = view.input.draft;
    const setup = await view.describeSetup();
    const chat = await view.chats.current;
    view.page.open(shown, [
      { type: 'setup', setup },
      chat.describe(),
      ...(text ? [{ type: 'draft', text, onlyIfEmpty: true } as const] : []),
    ]);
    view.page.showWaiting(chat.isWaiting);
    view.input.show();
    await view.input.chooseModel();
    await chat.suggestFixes();
  }
}
