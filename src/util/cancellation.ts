import vscode = require('vscode');

/** A timer with a longer delay fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export class TimeoutError extends Error {
  override readonly name = 'TimeoutError';
}

export function throwIfCancelled(token?: vscode.CancellationToken): void {
  if (token?.isCancellationRequested) throw new vscode.CancellationError();
}

/** `setTimeout`, but it never fires if there is no delay, or one too long for a timer. */
export function startTimer(callback: () => void, ms = Infinity): vscode.Disposable {
  const timer = ms <= MAX_TIMER_MS ? setTimeout(callback, Math.max(0, ms)) : undefined;
  return { dispose: () => clearTimeout(timer) };
}

/** A source that is also cancelled by any of these tokens. Dispose of it when the work is done. */
export function linkCancellation(
  ...tokens: (vscode.CancellationToken | undefined)[]
): vscode.CancellationTokenSource {
  const source = new vscode.CancellationTokenSource();
  const { token } = source;
  const cancel = (): void => source.cancel();
  if (tokens.some((outer) => outer?.isCancellationRequested)) cancel();
  const listeners = tokens.map((outer) => outer?.onCancellationRequested(cancel));
  return { token, cancel, dispose: () => [...listeners, source].forEach((one) => one?.dispose()) };
}

/** What the work gives, or `undefined` if it is still not done `graceMs` after the token fires. */
export async function untilCancelled<T>(
  work: T | PromiseLike<T>,
  token: vscode.CancellationToken | undefined,
  graceMs = 0,
): Promise<T | undefined> {
  let timer: vscode.Disposable | undefined;
  let listener: vscode.Disposable | undefined;
  const late = new Promise<undefined>((resolve) => {
    listener = token?.onCancellationRequested(() => {
      if (graceMs) timer = startTimer(() => resolve(undefined), graceMs);
      else resolve(undefined);
    });
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    timer?.dispose();
    listener?.dispose();
  }
}

/**
 * Starts the work, unless the token has fired. Stops waiting for it after `ms`, with a
 * `TimeoutError`, or when the token fires, with a `CancellationError`.
 */
export async function withTimeout<T>(
  work: () => T | PromiseLike<T>,
  { ms, token }: { ms?: number; token?: vscode.CancellationToken },
): Promise<T> {
  throwIfCancelled(token);
  let timer: vscode.Disposable | undefined;
  let listener: vscode.Disposable | undefined;
  try {
    return await new Promise<T>((resolve, reject) => {
      timer = startTimer(() => reject(new TimeoutError(`no answer came within ${ms} ms`)), ms);
      listener = token?.onCancellationRequested(() => reject(new vscode.CancellationError()));
      Promise.resolve(work()).then(resolve, reject);
    });
  } finally {
    timer?.dispose();
    listener?.dispose();
  }
}
