// Keeps a handler from calling the tools that run it. Some offer their model all of `lm.tools`.
import type * as vscode from 'vscode';
import { isObject, toJson } from '../util/json';
import { createRandomId } from './exchange';

/** One call of a handler that has not returned yet. */
export interface Run {
  id: string;
  /** The chat that its invocation token names. */
  chat: string | undefined;
  /** How often its model's last response has asked for one of the handler's own tools. */
  selfCalls: number;
}

const handlers = new WeakMap<vscode.ChatRequestHandler, { tools: Set<string>; runs: Set<Run> }>();

/** VS Code copies a token on its way through `lm.invokeTool`, with the fields that it doesn't know. */
const MARK = 'chatTurnMachineRuns';

/** A handler that calls its own tool with no token cannot be told from a stranger, but it must end. */
const MAX_RUNS_WITH_NO_CHAT = 64;

export function addOwnTool(handler: vscode.ChatRequestHandler, name: string): void {
  const known = handlers.get(handler) ?? { tools: new Set<string>(), runs: new Set<Run>() };
  handlers.set(handler, known);
  known.tools.add(name);
}

export const getOwnTools = (handler: vscode.ChatRequestHandler): ReadonlySet<string> | undefined =>
  handlers.get(handler)?.tools;

/** What tells one chat from another. The token is officially opaque, so there may be nothing. */
export function identifyChat(toolInvocationToken: unknown): string | undefined {
  if (!isObject(toolInvocationToken)) return undefined;
  const { sessionResource: uri, sessionId } = toolInvocationToken;
  if (!isObject(uri)) return [uri, sessionId].find((value) => typeof value === 'string');
  // The ids of stored conversations are made from this, so with no fragment it must not change.
  const { scheme, authority, path, query, fragment } = uri;
  return toJson([scheme, authority || '', path, query || '', ...(fragment ? [fragment] : [])]);
}

const readMarks = (token: unknown): unknown[] =>
  isObject(token) && Array.isArray(token[MARK]) ? token[MARK] : [];

/** Counts a handler as running until `end`. A call that it makes with the new token is known as its own. */
export function startRun<Token>(
  handler: vscode.ChatRequestHandler,
  given: Token,
): { run: Run; toolInvocationToken: Token; end(): void } {
  const run = { id: createRandomId(), chat: identifyChat(given), selfCalls: 0 };
  const runs = handlers.get(handler)?.runs.add(run);
  const toolInvocationToken =
    runs && run.chat ? { ...given, [MARK]: [...readMarks(given), run.id] } : given;
  return { run, toolInvocationToken, end: () => void runs?.delete(run) };
}

/** Whether a call of the handler's tool comes from the handler, which would wait for itself. */
export function isSelfCall(handler: vscode.ChatRequestHandler, token: unknown): boolean {
  const runs = [...handlers.get(handler)!.runs];
  if (runs.some(({ id }) => readMarks(token).includes(id))) return true;
  const chat = identifyChat(token);
  const asking = runs.find((run) => run.selfCalls && (chat === undefined || chat === run.chat));
  if (asking) asking.selfCalls--;
  return !!asking || (!chat && runs.filter((run) => !run.chat).length >= MAX_RUNS_WITH_NO_CHAT);
}
