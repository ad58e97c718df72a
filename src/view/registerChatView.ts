import * as v from 'valibot';
import vscode = require('vscode');
import { checkConversationOptions, checkSendOptions } from '../hosts/checkOptions';
import { check, STRING } from '../util/rules';
import type { ChatViewOptions } from './options';
import { readManifest } from './participant';
import { ViewProvider } from './ViewProvider';

/** A view that {@link registerChatView} has registered. */
export interface ChatView {
  /**
   * Shows the view and asks in it, in place of opening VS Code's chat with `@name`. It waits for a
   * turn that is running, so the handler must not await it. It resolves when its own turn has ended.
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
      /** Values to attach, such as a `Uri` or a `Location`, or whole `ChatPromptReference`s. */
      attachments?: readonly unknown[];
    },
  ): Promise<void>;
  /** Stops a running turn and unregisters the view. The chat stays stored. */
  dispose(): void;
}

/**
 * Gives a chat participant's handler a chat view of its own, which needs neither VS Code's Chat view
 * nor a harness. The chat is kept in `context.workspaceState` and the picked model in
 * `context.globalState`. The view is added to `context.subscriptions`.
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
  const provider = new ViewProvider(context, viewId, options);
  // So that a hidden view keeps its place in the chat, and is back at once.
  const registration = vscode.window.registerWebviewViewProvider(viewId, provider, {
    webviewOptions: { retainContextWhenHidden: true },
  });
  const view: ChatView = {
    async ask(prompt, { command, attachments } = {}) {
      check('ask: "prompt"', prompt, STRING);
      checkSendOptions(prompt, { command, attachments });
      await Promise.all([provider.focus(), provider.ask({ prompt, command, attachments })]);
    },
    dispose() {
      provider.dispose();
      registration.dispose();
    },
  };
  context.subscriptions.push(view);
  return view;
}

function checkArguments(
  context: vscode.ExtensionContext,
  viewId: string,
  options: ChatViewOptions,
): void {
  check('registerChatView: "context"', context, [
    v.object({ subscriptions: v.array(v.unknown()), workspaceState: v.object({}) }),
    'the ExtensionContext that activate gets',
  ]);
  check('registerChatView: "viewId"', viewId, STRING);
  checkConversationOptions('registerChatView', options?.handler, options);
  check('registerChatView: "commands"', options.commands, [
    v.optional(v.array(v.object({ name: v.pipe(v.string(), v.regex(/^[^\s/]\S*$/)) }))),
    'an array of { name, description? }, with no slash or space in a name',
  ]);

  // Otherwise there would be no view, or an empty one, and no error.
  const manifest = readManifest(context);
  const views = Object.values(manifest?.contributes?.views ?? {}).flat();
  if (manifest && !views.some(({ id, type }) => id === viewId && type === 'webview')) {
    throw new Error(
      `registerChatView: package.json has no webview "${viewId}". Add ` +
        `{ "type": "webview", "id": "${viewId}", "name": "Chat" } to a container in contributes.views.`,
    );
  }
}
