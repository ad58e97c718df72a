import type * as vscode from 'vscode';
import { callInHost } from '../turn/findParent';
import type { TurnHost } from '../turn/TurnHost';
import { chatApi } from '../util/chatApi';
import { isObject } from '../util/json';
import type { RunningTurn } from './RunningTurn';
import { getOwnTools, startRun, type Run } from './selfCalls';
import { wrapModels } from './wrapModels';

type Model = vscode.LanguageModelChat;

/**
 * Calls a chat's handler, one turn at a time, and watches its model. That is never offered the
 * handler's own tools, and its calls show where a paragraph of the answer ends.
 */
export class HandlerCaller {
  private readonly wrap = wrapModels((...args) => this.sendRequest(...args));
  private current: { turn: RunningTurn; run: Run; hasCall: boolean } | undefined;

  constructor(
    private readonly handler: vscode.ChatRequestHandler,
    private readonly alwaysWatches: boolean,
  ) {}

  async call(
    turn: RunningTurn,
    host: TurnHost | undefined,
    given: vscode.ChatRequest,
    context: vscode.ChatContext,
    token: vscode.CancellationToken,
  ): Promise<vscode.ChatResult> {
    const { handler } = this;
    const { run, toolInvocationToken, end } = startRun(handler, given.toolInvocationToken);
    const listener = token.onCancellationRequested(end);
    this.current = { turn, run, hasCall: false };
    const watches = this.alwaysWatches || getOwnTools(handler);
    const model = watches ? this.wrap(given.model) : given.model;
    const args = [{ ...given, model, toolInvocationToken }, context, turn.response.stream] as const;
    try {
      const result = await (host
        ? callInHost(host, handler, ...args, token)
        : handler(...args, token));
      // An arrow function returns whatever its last call did, and only an object can be stored.
      return isObject(result) ? result : {};
    } finally {
      end();
      listener.dispose();
    }
  }

  private async sendRequest(
    model: Model,
    ...[messages, options, token]: Parameters<Model['sendRequest']>
  ): Promise<vscode.LanguageModelChatResponse> {
    const current = this.current!;
    if (current.hasCall) current.turn.startRound();
    [current.hasCall, current.run.selfCalls] = [false, 0];

    const hidden = getOwnTools(this.handler);
    const tools = options?.tools?.filter(({ name }) => !hidden?.has(name));
    const toolMode = tools?.length ? options?.toolMode : undefined;
    const sent =
      tools?.length === options?.tools?.length ? options : { ...options, tools, toolMode };
    const response = await model.sendRequest(messages, sent, token);

    const watch = (next: IteratorResult<unknown>): IteratorResult<unknown> => {
      if (!(next.value instanceof chatApi.LanguageModelToolCallPart)) return next;
      current.hasCall = true;
      current.turn.noteModelCall(next.value.name);
      if (hidden?.has(next.value.name)) current.run.selfCalls++;
      return next;
    };
    // Not a generator, whose `return` would wait for a part that may never come.
    const iterate = (): AsyncIterableIterator<unknown> => {
      const parts = response.stream[Symbol.asyncIterator]();
      return {
        next: async () => watch(await parts.next()),
        return: async () => (await parts.return?.()) ?? { done: true, value: undefined },
        [Symbol.asyncIterator]() {
          return this;
        },
      };
    };
    let stream: AsyncIterableIterator<unknown> | undefined;
    return Object.create(response, {
      stream: { enumerable: true, get: () => (stream ??= iterate()) },
      text: { enumerable: true, get: () => response.text },
    }) as vscode.LanguageModelChatResponse;
  }
}
