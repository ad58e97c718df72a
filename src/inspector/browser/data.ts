import { useEffect, useState } from 'preact/hooks';

const given = JSON.parse(document.getElementById('data')!.textContent) as {
  turn: string;
  stored?: [string, unknown][];
};
export const linkedTurn = given.turn;
/** A live page fetches its JSON. Any other holds all of it. */
export const isLive = !given.stored;
export let hasStopped = false;

const loaded = new Map(given.stored);
/** One request at a time, so that no old answer can replace a newer one. */
let queue = Promise.resolve();

async function load(path: string): Promise<void> {
  const response = await fetch(path).catch(() => undefined);
  // In a remote window, a proxy answers for a server that has gone.
  hasStopped = !response?.headers.has('x-turn-trace');
  if (!hasStopped && response!.ok) loaded.set(path, await response!.json());
}

/** The JSON at a path, as it was last loaded. It is loaded again whenever `version` changes. */
export function useJson<T>(path: string | undefined, version?: unknown): T | undefined {
  const [, redraw] = useState({});
  useEffect(() => {
    if (isLive && path) queue = queue.then(() => load(path)).then(() => redraw({}), console.error);
  }, [path, version]);
  return loaded.get(path ?? '') as T | undefined;
}

/** A number that goes up whenever it is time to ask the extension for news. */
export function useTick(): number {
  const [tick, setTick] = useState(0);
  useEffect(() => {
    if (isLive) setTimeout(() => void queue.then(() => setTick(tick + 1)), hasStopped ? 2000 : 400);
  }, [tick]);
  return tick;
}
