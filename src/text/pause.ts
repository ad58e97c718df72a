/**
 * Lets whatever else waits for the extension host's one thread run, as awaiting a settled promise
 * does not. A message is a task in Node and in a web worker alike, and no timer delays or fakes it.
 */
export function pause(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.addEventListener('message', () => resolve(port1.close()));
    port1.start();
    port2.postMessage(0);
  });
}

const STRETCH_MS = 15;

/** For long work to await between its steps. It pauses only once the work has run for a while. */
export function pacer(): () => Promise<void> | undefined {
  let since = performance.now();
  return () => {
    if (performance.now() - since < STRETCH_MS) return undefined;
    return pause().then(() => void (since = performance.now()));
  };
}
