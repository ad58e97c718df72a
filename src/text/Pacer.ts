import { pause } from './pause';

/** How long work may hold the thread before others get it. */
const STRETCH_MS = 10;
/** Less work than this never pauses, so that a small turn runs alike on any machine. */
const FREE_WORK = 40;

/** Breaks up work that is spread over a turn, and cannot know when the thread was last free. */
export class Pacer {
  private work = 0;
  /** It ends by itself as soon as anything lets go of the thread. */
  private stretch?: { since: number; end: Promise<void> };

  /**
   * What to wait for before the next piece of work, if the thread has been held too long.
   *
   * @param work The size of that piece, where a short message is 1.
   */
  pause(work = 1): Promise<void> | undefined {
    this.work += work;
    if (this.work < FREE_WORK) return undefined;
    const now = performance.now();
    this.stretch ??= { since: now, end: pause().then(() => (this.stretch = undefined)) };
    return now - this.stretch.since < STRETCH_MS ? undefined : this.stretch.end;
  }
}
