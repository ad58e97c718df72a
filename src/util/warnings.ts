import { distance } from 'fastest-levenshtein';

const MAX_REMEMBERED = 1000;
const warned = new Set<string>();

/** Tells the extension's author, once in the process. */
export function warnOnce(message: string): void {
  if (warned.has(message) || warned.size >= MAX_REMEMBERED) return;
  warned.add(message);
  console.warn(`chat-turn-machine: ${message}`);
}

/** A sentence, after a space, that suggests the nearest of some names. Empty if there are none. */
export function didYouMean(name: string, names: readonly string[]): string {
  const distances = names.map((other) => distance(name.toLowerCase(), other.toLowerCase()));
  const nearest = names[distances.indexOf(Math.min(...distances))];
  return nearest === undefined ? '' : ` The nearest name is "${nearest}".`;
}

/** Wraps an author's listener so that its errors and rejections don't reach us. The first is logged. */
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
