/** How long work may hold the thread before others get it. */
const SLICE_MS = 10;
/** Less work than this never pauses, so that a small prompt is built alike on any machine. */
const FREE_WORK = 40;

/** Breaks up long work. Awaiting a promise that has settled lets nothing else in the host run. */
export class Pacer {
  private work = 0;
  private since = 0;
  private pausing?: Promise<void>;

  /** Some work begins, after the thread was free. */
  begin(): void {
    this.work = 0;
    this.since = performance.now();
  }

  /**
   * What to wait for before the next piece of work, if the thread has been held too long.
   *
   * @param work The size of that piece, where a short message is 1.
   */
  pause(work = 1): Promise<void> | undefined {
    this.work += work;
    if (this.work < FREE_WORK || performance.now() - this.since < SLICE_MS) return undefined;
    return (this.pausing ??= nextTask().then(() => {
      this.pausing = undefined;
      this.since = performance.now();
    }));
  }
}

/** A message is a task in Node and in a web worker alike, and no timer delays or fakes it. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.addEventListener('message', () => resolve(port1.close()));
    port1.start();
    port2.postMessage(0);
  });
}
