import type * as vscode from 'vscode';
import { Chat } from '../hosts/Chat';
import type { Conversation, ConversationOptions, SendOptions } from '../hosts/conversationTypes';
import { createRequest as createHostRequest } from '../hosts/createRequest';
import { throughHistory } from './metadata';
import type { ScriptedModel } from './scriptedModel';

export type { Conversation, ConversationTurn, SendOptions } from '../hosts/conversationTypes';

const toolInvocationToken = Object.freeze({}) as never;

/**
 * The main entry's `createConversation`, made strict for tests. Results go through JSON on their way
 * into history, as in VS Code, and requests carry a `toolInvocationToken`. `send` also rejects if a
 * scripted model got an invalid request, if the follow-up provider throws, or if the previous turn
 * is still running. The default `participant` is `test.participant`.
 *
 * @example
 * const chat = createConversation(handler, { model: createScriptedModel(['Hello.']) });
 * const { text, record } = await chat.send('Hi');
 */
export function createConversation(
  handler: vscode.ChatRequestHandler,
  setup: Omit<ConversationOptions, 'model'> & { model?: vscode.LanguageModelChat } = {},
): Conversation {
  let isRunning = false;
  /** Each throws if the running turn has gone wrong in a way that VS Code would let pass. */
  const assertions: (() => unknown)[] = [];

  const strictHandler: vscode.ChatRequestHandler = async (request, ...rest) => {
    const { problems = [] } = request.model as Partial<ScriptedModel>;
    const known = problems.length;
    assertions.push(() => {
      if (problems.length === known) return;
      throw new Error(`The model got an invalid request: ${problems.slice(known).join(' ')}`);
    });
    return throughHistory((await handler(request, ...rest)) ?? {});
  };
  const followupProvider: vscode.ChatFollowupProvider | undefined = setup.followupProvider && {
    async provideFollowups(...args) {
      try {
        return await setup.followupProvider!.provideFollowups(...args);
      } catch (error) {
        assertions.push(() => Promise.reject(error));
        return [];
      }
    },
  };
  const chat = new Chat(strictHandler, {
    participant: 'test.participant',
    ...setup,
    followupProvider,
    toolInvocationToken,
    playsVsCode: true,
  });

  async function runStrictly<T>(run: () => Promise<T>): Promise<T> {
    if (isRunning) throw new Error('The previous turn is still running. Await it, or cancel it.');
    isRunning = true;
    assertions.length = 0;
    try {
      const reply = await run();
      for (const assert of assertions) await assert();
      return reply;
    } finally {
      isRunning = false;
    }
  }
  return {
    history: chat.history,
    ready: chat.ready,
    send: (prompt, options) => runStrictly(() => chat.send(prompt, options)),
    continue: (options) => runStrictly(() => chat.continueIfUnfinished(options)),
    cancel: () => chat.cancel(),
  };
}

export const createRequest = (prompt: string, options: SendOptions): vscode.ChatRequest =>
  createHostRequest(prompt, options, options.model!, toolInvocationToken);
