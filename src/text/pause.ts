/** Lets whatever else waits for the extension host's one thread run. */
export const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 0));
