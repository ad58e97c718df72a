import vscode = require('vscode');
import { getKey } from '../../providers/selectModel';
import { MAX_TIMER_MS, withTimeout } from '../../util/cancellation';
import { DEFAULT_STALL_MS, type Turn } from '../Turn';

/** A tick costs less than a new timer for each part. A stall is noticed at most a tenth late. */
const TICKS = 10;

class StalledError extends Error {
  override readonly name = 'StalledError';
}

/**
 * Waits for a part of the present request, such as its stream. It rejects when the request is
 * cancelled, and cancels it if `stallTimeoutMs` passes without a call of `resetTimer`.
 */
export async function withStallTimeout<T>(
  { live, models, options: { stallTimeoutMs = DEFAULT_STALL_MS } }: Turn,
  work: (resetTimer: () => void) => PromiseLike<T>,
): Promise<T> {
  const { model } = live.rendered!;
  const { source } = live.response!;
  let silentTicks = 0;
  const tick = (): void => {
    // The user may take as long as they like to consent to a vendor, or to enter a key.
    const waitsForUser = !models.memory.consented.has(model.vendor) || getKey(model)?.isAsking;
    silentTicks = waitsForUser ? 0 : silentTicks + 1;
    if (silentTicks > TICKS) source.cancel();
  };
  const timer = setInterval(tick, Math.min(stallTimeoutMs / TICKS, MAX_TIMER_MS));
  try {
    return await withTimeout(() => work(() => (silentTicks = 0)), { token: source.token });
  } catch (error) {
    if (silentTicks <= TICKS) throw error;
    throw new StalledError(vscode.l10n.t('The model sent nothing for {0} ms.', stallTimeoutMs));
  } finally {
    clearInterval(timer);
  }
}
