/** Keeps the errors of an author's listener from the turn, also an async one's, and reports the first. */
export function isolateListener<Args extends unknown[]>(
  name: string,
  listener: (...args: Args) => unknown,
): (...args: Args) => void {
  let warned = false;
  const warn = (error: unknown): void => {
    if (!warned) console.warn(`chat-turn-machine: ${name} threw; the turn goes on.`, error);
    warned = true;
  };
  return (...args) => {
    try {
      const returned = listener(...args);
      if (returned instanceof Promise) returned.catch(warn);
    } catch (error) {
      warn(error);
    }
  };
}
