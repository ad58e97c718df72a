import type * as AsyncHooks from 'async_hooks';
import type * as vscode from 'vscode';
import { identifyCall } from '../tools/identifyCall';
import type { Turn } from './Turn';
import { attachHost, type TurnHost } from './TurnHost';

/** The turn that another runs in, and the call that started it, unless a custom state did. */
export interface Parent {
  turn: Turn;
  callId?: string;
  /** Fires when the call times out, or the turn is stopped. */
  token: vscode.CancellationToken;
  /** The turn has approval or redaction, which must reach a child whatever its token. */
  isGuarded?: boolean;
  /** The tool has returned, and left work behind, such as a timer. That gets only the safeguards. */
  hasReturned?: boolean;
  /** The child belongs to another chat, to which the tool has sent a question. */
  isOtherChat?: boolean;
}

/** Several only if turns have made the same call through VS Code at once. */
type Candidates = readonly Parent[];

const byToken = new WeakMap<vscode.CancellationToken, Candidates>();

// Asked for at run time, so that a bundler for the web, where there is none, doesn't look for it.
const hooks: typeof AsyncHooks | undefined = globalThis.process?.getBuiltinModule?.('async_hooks');
const byAsyncContext = hooks && new hooks.AsyncLocalStorage<Candidates>();
/** The guarded calls that are running, where there is no async context. */
const running = new Set<Candidates>();
/** A stopped call counts as running for this long. If it never ended, it would stop every later turn. */
const LINGER_MS = 60_000;

/** Runs a tool that was given this token, so that a turn which it starts can find its parent. */
export async function runAsParent<T>(
  parents: Candidates,
  token: vscode.CancellationToken,
  invoke: () => Promise<T>,
): Promise<T> {
  byToken.set(token, parents);
  // Following the async context slows every promise of the process a little.
  if (!parents.some(({ isGuarded }) => isGuarded)) return invoke();
  if (byAsyncContext) {
    // Copies, since the call of a wrapper goes on after the tool that it wraps has returned.
    const own = parents.map((parent) => ({ ...parent }));
    try {
      return await byAsyncContext.run(own, invoke);
    } finally {
      for (const parent of own) parent.hasReturned = true;
    }
  }
  running.add(parents);
  const forget = () => running.delete(parents);
  const listener = token.onCancellationRequested(() => setTimeout(forget, LINGER_MS));
  try {
    return await invoke();
  } finally {
    listener.dispose();
    forget();
  }
}

/**
 * Calls a handler for one of this library's conversations. If a tool has started that, the handler's
 * turns keep the restrictions of the tool's turn, but none of its permissions.
 */
export function callInHost(
  host: TurnHost,
  handler: vscode.ChatRequestHandler,
  ...args: Parameters<vscode.ChatRequestHandler>
): ReturnType<vscode.ChatRequestHandler> {
  attachHost(host, ...args);
  const parents = byAsyncContext?.getStore();
  if (!parents) return handler(...args);
  // Not copies, since `hasReturned` is set later.
  const marked = parents.map(
    (one) => Object.create(one, { isOtherChat: { value: true } }) as Parent,
  );
  return byAsyncContext!.run(marked, () => handler(...args));
}

const depth = ({ turn }: Parent): number => turn.input.parent?.depth ?? 0;

/** The innermost turn whose tool was given this token, or is making this call. */
export function findParent(token: vscode.CancellationToken | undefined): Parent | undefined {
  const [given, caller] = [token && byToken.get(token), byAsyncContext?.getStore()].map(pickOne);
  return given && (!caller || depth(given) > depth(caller)) ? given : caller;
}

/**
 * A web extension cannot tell who is calling. There, a turn that starts outside any chat while a
 * guarded tool runs is taken for that tool's, since the other mistake would skip an approval.
 */
export const presumeParent = (): Parent | undefined => pickOne([...running].flat());

interface Call {
  name: string;
  input: object;
}

/** The calls that are running. Neither token nor context passes through VS Code. */
const runningCalls = new Map<Parent, Call>();

/** Makes a call so that a registered tool of this extension that it reaches can find its parent. */
export async function runAsCaller<T>(
  parent: Parent,
  call: Call,
  invoke: () => Promise<T>,
): Promise<T> {
  runningCalls.set(parent, call);
  try {
    return await invoke();
  } finally {
    runningCalls.delete(parent);
  }
}

/** Runs a registered tool inside the guarded turn that has called it, if one has. */
export function runForCaller<T>(
  call: Call,
  token: vscode.CancellationToken,
  invoke: () => Promise<T>,
): Promise<T> {
  const callers = listCallers(call);
  const isGuarded = callers.some((caller) => caller.isGuarded);
  return isGuarded ? runAsParent(callers, token, invoke) : invoke();
}

function listCallers(call: Call): Candidates {
  return [...runningCalls].flatMap(([parent, one]) =>
    one.name === call.name && identifyCall(one) === identifyCall(call) ? parent : [],
  );
}

/** The turn that is calling a registered agent with this task. */
export function findCaller(agent: string, task: string): Parent | undefined {
  const calls = [...runningCalls].filter(
    ([, { name, input }]) => name === agent && 'task' in input && input.task === task,
  );
  return pickOne(calls.map(([parent]) => parent));
}

function pickOne(calls: Candidates = []): Parent | undefined {
  if (calls.every(({ turn }) => turn === calls[0]!.turn)) return calls.at(-1);
  throw new Error(
    'Several turns may have started this one, so it is unclear whose approval and redaction apply. ' +
      'Try again. Inside an ad hoc tool, pass the token that the tool was given to runTurn.',
  );
}
