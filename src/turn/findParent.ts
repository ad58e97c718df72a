import type * as AsyncHooks from 'async_hooks';
import type * as vscode from 'vscode';
import type { Turn } from './Turn';

/** The turn that another runs in, and the call that started it, unless a custom state did. */
export interface Parent {
  turn: Turn;
  callId?: string;
  /** Fires when the call times out, or the turn is stopped. */
  token: vscode.CancellationToken;
}

const byToken = new WeakMap<vscode.CancellationToken, Parent>();

// Asked for at run time, so that a bundler for the web, where there is none, doesn't look for it.
const hooks: typeof AsyncHooks | undefined = globalThis.process?.getBuiltinModule?.('async_hooks');
const byAsyncContext = hooks && new hooks.AsyncLocalStorage<Parent>();
/** The guarded calls that are running, where there is no async context. */
const running = new Set<Parent>();

/**
 * Runs an ad hoc tool so that a turn which it starts can find its parent.
 *
 * @param guarded The parent has approval or redaction, which must reach a child whatever its token.
 * Following the async context slows every promise of the process a little, so only then is it done.
 */
export async function runAsParent<T>(
  parent: Parent,
  guarded: boolean,
  invoke: () => Promise<T>,
): Promise<T> {
  byToken.set(parent.token, parent);
  if (!guarded) return invoke();
  if (byAsyncContext) return byAsyncContext.run(parent, invoke);
  running.add(parent);
  try {
    return await invoke();
  } finally {
    running.delete(parent);
  }
}

const depth = ({ turn }: Parent): number => turn.input.parent?.depth ?? 0;

/** The innermost turn whose tool was given this token, or is making this call. */
export function findParent(token: vscode.CancellationToken | undefined): Parent | undefined {
  const [given, caller] = [token && byToken.get(token), byAsyncContext?.getStore()];
  return given && (!caller || depth(given) > depth(caller)) ? given : caller;
}

/**
 * A web extension cannot tell who is calling. There, a turn that starts outside any chat while a
 * guarded tool runs is taken for that tool's, since the other mistake would skip an approval.
 */
export const presumeParent = (): Parent | undefined => pickOne([...running]);

/** The calls of registered tools that are running. Neither token nor context passes through VS Code. */
const registeredCalls = new Map<Parent, { name: string; input: object }>();

/** Runs a registered tool so that it can find its parent, if it is an agent of this extension. */
export async function runAsCaller<T>(
  parent: Parent,
  name: string,
  input: object,
  invoke: () => Promise<T>,
): Promise<T> {
  registeredCalls.set(parent, { name, input });
  try {
    return await invoke();
  } finally {
    registeredCalls.delete(parent);
  }
}

/** The turn that is calling a registered agent with this task. */
export function findCaller(agent: string, task: string): Parent | undefined {
  const calls = [...registeredCalls].filter(
    ([, { name, input }]) => name === agent && 'task' in input && input.task === task,
  );
  return pickOne(calls.map(([parent]) => parent));
}

function pickOne(calls: readonly Parent[]): Parent | undefined {
  if (calls.every(({ turn }) => turn === calls[0]!.turn)) return calls.at(-1);
  throw new Error(
    'Several turns may have started this one, so it is unclear whose approval and redaction apply. ' +
      'Try again. Inside an ad hoc tool, pass the token that the tool was given to runTurn.',
  );
}
