/** Lets whatever else waits for the extension host's one thread run. */
export const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 0));

const STRETCH_MS = 15;

/** For long work to await between its steps. It pauses only once the work has run for a while. */
export function pacer(): () => Promise<void> | undefined {
  let since = performance.now();
  return () => {
    if (performance.now() - since < STRETCH_MS) return undefined;
    return pause().then(() => void (since = performance.now()));
  };
}
