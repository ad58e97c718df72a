import { patched } from '../support/chat';

const realImmediate = setImmediate;
export const settle = () => new Promise((resolve) => realImmediate(resolve));

/** Time that passes only when all else waits, so that timers cost nothing and keep their order. */
export class Clock {
  now = 1_000_000;
  timers = new Set();

  private start(run, ms = 0, repeats = false) {
    const timer = { run, ms, repeats, at: this.now + ms };
    this.timers.add(timer);
    return timer;
  }

  /** Runs `body` with this clock in place of the real one. */
  install(body) {
    const clear = (timer) => void this.timers.delete(timer);
    const timers = {
      setTimeout: (run, ms) => this.start(run, ms),
      setInterval: (run, ms) => this.start(run, ms, true),
      clearTimeout: clear,
      clearInterval: clear,
    };
    const now = { now: () => this.now };
    return patched(globalThis, timers, () =>
      patched(Date, now, () => patched(performance, now, body)),
    );
  }

  /** Lets time pass until `promise` settles. `onIdle` is called when no timer is left to do that. */
  async until(promise, onIdle) {
    let settled = false;
    const done = () => (settled = true);
    promise.then(done, done);
    for (await settle(); !settled; await settle()) {
      let next;
      for (const timer of this.timers) if (!next || timer.at < next.at) next = timer;
      if (!next) {
        onIdle();
        continue;
      }
      this.now = next.at;
      if (next.repeats) next.at += next.ms;
      else this.timers.delete(next);
      next.run();
    }
    return promise;
  }
}
