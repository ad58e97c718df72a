import { StalledError } from '../../providers/faults';
import { MAX_TIMER_MS } from '../../util/cancellation';

export const DEFAULT_STALL_MS = 300_000;

/** A tick costs less than a new timer for each part. A stall is noticed at most a tenth late. */
const TICKS = 10;

/**
 * Hands on the parts of a response. It resolves at the stream's end, with the stream's error if it
 * has one or goes silent. It rejects if `take` throws or the signal aborts.
 *
 * @param waitsForUser While this holds, silence is no stall.
 */
export function watchStream(
  stream: AsyncIterable<unknown>,
  stallMs: number,
  signal: AbortSignal,
  take: (part: unknown) => void,
  waitsForUser?: () => boolean | undefined,
): Promise<{ error: unknown } | undefined> {
  return new Promise((resolve, reject) => {
    let silent = 0;
    let over = false;
    const settle = (finish: () => void): void => {
      over = true;
      clearInterval(timer);
      signal.removeEventListener('abort', abort);
      finish();
    };
    const abort = (): void => settle(() => reject(signal.reason));
    const tick = (): void => {
      silent = waitsForUser?.() ? 0 : silent + 1;
      if (silent > TICKS) settle(() => resolve({ error: new StalledError(stallMs) }));
    };
    const timer = setInterval(tick, Math.min(stallMs / TICKS, MAX_TIMER_MS));
    signal.addEventListener('abort', abort);

    const read = async (): Promise<void> => {
      for await (const part of stream) {
        // Some providers ignore the token.
        if (over) return;
        silent = 0;
        try {
          take(part);
        } catch (error) {
          return settle(() => reject(error));
        }
      }
      settle(() => resolve(undefined));
    };
    read().catch((error: unknown) => settle(() => resolve({ error })));
  });
}
