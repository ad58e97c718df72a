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
