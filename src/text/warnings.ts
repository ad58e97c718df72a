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
  const distances = names.map((other) => editDistance(name.toLowerCase(), other.toLowerCase()));
  const nearest = names[distances.indexOf(Math.min(...distances))];
  return nearest === undefined ? '' : ` The nearest name is "${nearest}".`;
}

function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, j) => j);
  for (let i = 0; i < from.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < to.length; j++) {
      next.push(Math.min(row[j]! + Number(from[i] !== to[j]), row[j + 1]! + 1, next[j]! + 1));
    }
    row = next;
  }
  return row.at(-1)!;
}
