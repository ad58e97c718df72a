// Keeps a handler from calling the tools that run it. Some offer their model all of `lm.tools`.
import vscode = require('vscode');
import { isObject, toJson } from '../util/json';
import { throwIfCancelled, untilCancelled } from './waiting';

/** One call of a handler that has not returned yet. */
interface Run {
  /** The chat that its invocation token names. */
  chat: string | undefined;
  /** How often its model has asked for one of the handler's own tools, unanswered. */
  selfCalls: number;
  /** Grows by one when it starts to wait for its model, and by one when that ends. */
  waitsStarted: number;
  waitsEnded: number;
  done: Promise<void>;
}

const handlers = new WeakMap<vscode.ChatRequestHandler, { tools: Set<string>; runs: Set<Run> }>();

/** A handler that leaves its model alone for this long may be waiting for the call that has come. */
const IDLE_MS = 3000;

export function addOwnTool(handler: vscode.ChatRequestHandler, name: string): void {
  const known = handlers.get(handler) ?? { tools: new Set<string>(), runs: new Set<Run>() };
  handlers.set(handler, known);
  known.tools.add(name);
}

/** What tells one chat from another. The token is officially opaque, so there may be nothing. */
export function identifyChat(toolInvocationToken: unknown): string | undefined {
  if (!isObject(toolInvocationToken)) return undefined;
  const { sessionResource: uri, sessionId } = toolInvocationToken;
  if (isObject(uri)) return toJson([uri.scheme, uri.authority || '', uri.path, uri.query || '']);
  return [uri, sessionId].find((value) => typeof value === 'string');
}

/** Calls a handler. If it has tools, it gets a model that is never offered them. */
export function callHandler(
  handler: vscode.ChatRequestHandler,
  ...[request, context, stream, token]: Parameters<vscode.ChatRequestHandler>
): ReturnType<vscode.ChatRequestHandler> {
  const known = handlers.get(handler);
  if (!known) return handler(request, context, stream, token);

  let finish = (): void => {};
  const done = new Promise<void>((resolve) => (finish = resolve));
  const chat = identifyChat(request.toolInvocationToken);
  const run: Run = { chat, selfCalls: 0, waitsStarted: 0, waitsEnded: 0, done };
  known.runs.add(run);
  const model = hideTools(request.model, known.tools, run);
  const result = (async () => handler({ ...request, model }, context, stream, token))();
  const end = (): void => (known.runs.delete(run), finish());
  untilCancelled(result, token).then(end, end);
  return result;
}

/**
 * Resolves once a call of the handler's tool is known not to come from the handler itself, and to
 * `false` if it may. Nothing marks a call that has been through `lm.invokeTool`. But a handler that
 * makes one waits for it, so the call is another's if the handler returns first.
 */
export async function isFromOutside(
  handler: vscode.ChatRequestHandler,
  toolInvocationToken: unknown,
  token: vscode.CancellationToken,
): Promise<boolean> {
  const { runs } = handlers.get(handler)!;
  const chat = identifyChat(toolInvocationToken);
  for (const run of [...runs].filter((run) => chat === undefined || chat === run.chat)) {
    if (run.selfCalls) return (run.selfCalls--, false);
    while (runs.has(run)) {
      const { waitsEnded } = run;
      let timer: ReturnType<typeof setTimeout> | undefined;
      const later = new Promise((resolve) => (timer = setTimeout(resolve, IDLE_MS)));
      await untilCancelled(Promise.race([run.done, later]), token);
      clearTimeout(timer);
      throwIfCancelled(token);
      if (runs.has(run) && run.waitsStarted === waitsEnded) return false;
    }
  }
  return true;
}

function hideTools(
  model: vscode.LanguageModelChat,
  names: ReadonlySet<string>,
  run: Run,
): vscode.LanguageModelChat {
  async function wait<T>(pending: T | PromiseLike<T>): Promise<T> {
    run.waitsStarted++;
    try {
      return await pending;
    } finally {
      run.waitsEnded++;
    }
  }
  async function* watch<T>(parts: AsyncIterable<T>): AsyncGenerator<T> {
    const iterator = parts[Symbol.asyncIterator]();
    try {
      for (let next; !(next = await wait(iterator.next())).done;) {
        const part = next.value;
        if (part instanceof vscode.LanguageModelToolCallPart && names.has(part.name)) {
          run.selfCalls++;
        }
        yield part;
      }
    } finally {
      await iterator.return?.();
    }
  }
  const own: vscode.LanguageModelChat = {
    ...model,
    countTokens: (...args) => model.countTokens(...args),
    async sendRequest(messages, options, token) {
      const tools = options?.tools?.filter(({ name }) => !names.has(name));
      const toolMode = tools?.length ? options?.toolMode : undefined;
      const sent =
        tools?.length === options?.tools?.length ? options : { ...options, tools, toolMode };
      const response = await wait(model.sendRequest(messages, sent, token));
      return {
        get stream() {
          return watch(response.stream);
        },
        get text() {
          return watch(response.text);
        },
      };
    },
  };
  // VS Code's models are frozen, and an author's may have its fields on a prototype.
  return Object.create(model, Object.getOwnPropertyDescriptors(own)) as vscode.LanguageModelChat;
}
