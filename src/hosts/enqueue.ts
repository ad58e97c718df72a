import type * as vscode from 'vscode';
import { throwIfCancelled, untilCancelled } from '../util/cancellation';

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
