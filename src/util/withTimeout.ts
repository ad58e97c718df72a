import type * as vscode from 'vscode';

/** A timer with a longer delay fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;
const STOPPED = 'the turn was stopped';

export class TimeoutError extends Error {
  override readonly name = 'TimeoutError';
}

export function throwIfStopped(token?: vscode.CancellationToken): void {
  if (token?.isCancellationRequested) throw new Error(STOPPED);
}

/** Stops waiting for the work after `ms`, with a `TimeoutError`, or on Stop. After Stop it starts none. */
export async function withTimeout<T>(
  work: () => T | PromiseLike<T>,
  { ms = Infinity, token }: { ms?: number; token?: vscode.CancellationToken },
): Promise<T> {
  throwIfStopped(token);
  let timer: ReturnType<typeof setTimeout> | undefined;
  let listener: vscode.Disposable | undefined;
  try {
    return await new Promise<T>((resolve, reject) => {
      const timeOut = () => reject(new TimeoutError(`no answer came within ${ms} ms`));
      if (ms <= MAX_TIMER_MS) timer = setTimeout(timeOut, ms);
      listener = token?.onCancellationRequested(() => reject(new Error(STOPPED)));
      Promise.resolve(work()).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    listener?.dispose();
  }
}
