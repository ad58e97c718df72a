// The page's line to the extension.
import type { FromPage, ToPage } from '../protocol';

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

export const host = acquireVsCodeApi();

const MAX_REST_MS = 500;

/**
 * Passes on the extension's messages, all that have come by each frame. After a frame that was
 * costly to draw, it rests for twice as long, which leaves the thread free for typing.
 */
export function listen(listener: (message: ToPage) => void): void {
  const waiting: ToPage[] = [];
  let restUntil = 0;

  function deliver() {
    const start = performance.now();
    for (const message of waiting.splice(0)) listener(message);
    // This runs once the frame is drawn.
    setTimeout(() => {
      const now = performance.now();
      restUntil = now + Math.min(2 * (now - start), MAX_REST_MS);
    });
  }

  function schedule() {
    const rest = restUntil - performance.now();
    if (rest > 0) setTimeout(schedule, rest);
    else requestAnimationFrame(deliver);
  }

  addEventListener('message', ({ data }: MessageEvent<ToPage>) => {
    if (waiting.push(data) === 1) setTimeout(schedule);
  });
}
