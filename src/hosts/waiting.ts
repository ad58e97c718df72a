import vscode = require('vscode');

/** What the work gives, or `undefined` if it is still not done `graceMs` after the token fires. */
export async function untilCancelled<T>(
  work: T | PromiseLike<T>,
  token: vscode.CancellationToken,
  graceMs = 0,
): Promise<T | undefined> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let listener: vscode.Disposable | undefined;
  const late = new Promise<undefined>((resolve) => {
    listener = token.onCancellationRequested(() => {
      if (graceMs) timer = setTimeout(() => resolve(undefined), graceMs);
      else resolve(undefined);
    });
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
    listener?.dispose();
  }
}

/** A source that is also cancelled by `outer`. Dispose of it when the work is done. */
export function linkCancellation(outer?: vscode.CancellationToken): vscode.CancellationTokenSource {
  const source = new vscode.CancellationTokenSource();
  const { token } = source;
  const cancel = (): void => source.cancel();
  if (outer?.isCancellationRequested) cancel();
  const listener = outer?.onCancellationRequested(cancel);
  return { token, cancel, dispose: () => (listener?.dispose(), source.dispose()) };
}

export function throwIfCancelled(token: vscode.CancellationToken): void {
  if (token.isCancellationRequested) throw new vscode.CancellationError();
}

const queues = new WeakMap<object, Map<string, Promise<unknown>>>();

/**
 * Runs work after all that was queued under the same owner and key: at once, if there is none. Work
 * that is cancelled while it waits rejects then, and never runs.
 */
export function enqueue<T>(
  owner: object,
  key: string,
  token: vscode.CancellationToken,
  work: () => Promise<T>,
): Promise<T> {
  const tails = queues.get(owner) ?? new Map<string, Promise<unknown>>();
  queues.set(owner, tails);
  const previous = tails.get(key);
  const done = (async () => {
    if (previous) await untilCancelled(previous, token);
    throwIfCancelled(token);
    return work();
  })();
  const release = (): void => void (tails.get(key) === tail && tails.delete(key));
  const tail: Promise<unknown> = previous
    ? Promise.allSettled([previous, done]).then(release)
    : done.then(release, release);
  tails.set(key, tail);
  return done;
}
