import vscode = require('vscode');
import { ARRAY, check, checkOptions, STRING } from '../util/rules';
import { toReference } from './attachments';
import { checkArguments, SHOW } from './checkOptions';
import type { ChatViewOptions } from './options';
import { formatQuestion } from './participant';
import { View } from './View';
import { ViewProvider } from './ViewProvider';

/** A view that {@link registerChatView} has registered. */
export interface ChatView {
  /**
   * Shows the view and asks in it, in place of opening VS Code's chat with `@name`. During a turn it
   * joins the queue, so the handler must not await it. It resolves when its own turn has ended.
   * A failure is shown in the view, and with no model the question is left in the input box. The
   * prompt counts as typed by the user, so it can answer a pause: don't pass on what a model wrote.
   *
   * @example
   * await view.ask('What does this do?', { command: 'explain', attachments: [uri] });
   */
  ask(
    prompt: string,
    options?: {
      /** A slash command, without the slash. */
      command?: string;
      /** Each is a `Uri`, a `Location`, a `{ name, value }` or a whole `ChatPromptReference`. */
      attachments?: readonly unknown[];
    },
  ): Promise<void>;
  /**
   * Shows the view, with the focus in its input box. It sends nothing, and keeps what the user has
   * typed or attached.
   *
   * @example
   * await view.show({ draft: 'Why is this slow?', attachments: [{ name: 'plan', value: plan }] });
   */
  show(options?: {
    /** Text for the input box. */
    draft?: string;
    /** A slash command to put before it, without the slash. */
    command?: string;
    /** Each is a `Uri`, a `Location`, a `{ name, value }` or a whole `ChatPromptReference`. */
    attachments?: readonly unknown[];
    /** Starts a new chat first. The open one stays among the past chats. Default: `false`. */
    newChat?: boolean;
  }): Promise<void>;
  /** Fires when the user votes on an answer. The votes are shown only while there is a listener. */
  readonly onDidReceiveFeedback: vscode.Event<vscode.ChatResultFeedback>;
  /** Stops a running turn and unregisters the view. The chats stay stored. */
  dispose(): void;
}

/**
 * Gives a chat participant's handler a chat view of its own, which needs neither VS Code's Chat view
 * nor a harness. Chats are kept in files under `context.globalStorageUri`, for each workspace, and
 * the picked model in `context.globalState`. It registers the commands `<viewId>.newChat` and
 * `<viewId>.showChats`. The view is added to `context.subscriptions`.
 *
 * @param viewId The id of a view with `"type": "webview"` in the manifest's `contributes.views`.
 * @example
 * // package.json: "views": { "explorer": [{ "type": "webview", "id": "guide.chat", "name": "Guide" }] }
 * const view = registerChatView(context, 'guide.chat', { handler });
 */
export function registerChatView(
  context: vscode.ExtensionContext,
  viewId: string,
  options: ChatViewOptions,
): ChatView {
  checkArguments(context, viewId, options);
  const view = new View(context, viewId, options);

  async function reveal(target: 'chats' | 'input'): Promise<void> {
    await view.focus();
    view.page.send({ type: 'reveal', target });
  }

  const registrations = [
    // So that a hidden view keeps its place in the chat, and is back at once.
    vscode.window.registerWebviewViewProvider(viewId, new ViewProvider(view), {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    registerCommand(`${viewId}.newChat`, () => registered.show({ newChat: true })),
    registerCommand(`${viewId}.showChats`, () => reveal('chats')),
  ];
  const registered: ChatView = {
    async ask(prompt, given = {}) {
      check('ask: "prompt"', prompt, STRING);
      checkOptions('ask', given, { command: STRING, attachments: ARRAY });
      const attachments = given.attachments?.map(toReference);
      // As with the Send button, since the user may be billed for an empty turn.
      if (!prompt.trim() && !given.command && !attachments?.length) return reveal('input');
      await Promise.all([
        reveal('input'),
        view.ask({ prompt, command: given.command, attachments }),
      ]);
    },
    async show(given = {}) {
      checkOptions('show', given, SHOW);
      const { draft: prompt = '', command, attachments, newChat } = given;
      await Promise.all([view.loadDraft(), newChat && view.chats.startNew()]);
      const question = { prompt, command, attachments: attachments?.map(toReference) };
      // The user may have run the same command a moment ago.
      const isThere = view.input.draft.text.startsWith(formatQuestion(question));
      view.input.giveBack(isThere ? { prompt: '', attachments: question.attachments } : question);
      await reveal('input');
    },
    onDidReceiveFeedback: view.onFeedback,
    dispose() {
      view.dispose();
      for (const registration of registrations) registration?.dispose();
    },
  };
  context.subscriptions.push(registered);
  return registered;
}

function registerCommand(id: string, run: () => unknown): vscode.Disposable | undefined {
  try {
    return vscode.commands.registerCommand(id, run);
  } catch {
    // The extension has a command of its own with this id, which stays.
    return undefined;
  }
}
