import type * as vscode from 'vscode';
import { Chat } from './Chat';
import { checkConversationOptions, checkSendOptions } from './checkOptions';
import type { Conversation, ConversationOptions } from './conversationTypes';

/**
 * Calls a participant's handler turn after turn, as VS Code does, but with no Chat view: from a
 * command, a script or a panel of your own. The handler need not use this library.
 *
 * @example
 * const chat = createConversation(handler, { store: context, id: 'review' });
 * const { text } = await chat.send('What does this do?', { attachments: [uri] });
 * await chat.send('And who calls it?', { onText: (piece) => output.append(piece) });
 */
export function createConversation(
  handler: vscode.ChatRequestHandler,
  options: ConversationOptions = {},
): Conversation {
  checkConversationOptions('createConversation', handler, options);
  if (!options.store !== !options.id) {
    throw new TypeError('createConversation: "store" and "id" must be given together.');
  }
  const chat = new Chat(handler, options);
  return {
    history: chat.history,
    ready: chat.ready,
    async send(prompt, sent = {}) {
      checkSendOptions(prompt, sent);
      return chat.send(prompt, sent);
    },
    async continue(sent = {}) {
      checkSendOptions('', sent);
      return chat.continueIfUnfinished(sent);
    },
    cancel: () => chat.cancel(),
  };
}
