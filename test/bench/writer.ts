/** A seeded source of text that never repeats, so that no cache helps across runs. */
export function writer(seed) {
  let state = seed * 2654435761 + 1;
  const next = (below) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % below;
  const vocabulary = (
    'the a of to and in is that for it with as on this function returns value error request file ' +
    'module import export const class handler state result window token stream message editor ' +
    'configuration workspace parameter interface asynchronous dependency validation cache index'
  ).split(' ');
  const word = () => vocabulary[next(vocabulary.length)];
  const name = () => word() + word().replace(/^./, (c) => c.toUpperCase()) + next(1000);
  const line = () =>
    next(2)
      ? `  const ${name()} = await ${name()}(${word()}, ${next(100_000)});`
      : `${Array.from({ length: 6 + next(8) }, word).join(' ')}.`;
  const text = (length) => {
    const lines = [];
    for (let size = 0; size < length; size += lines.at(-1).length + 1) lines.push(line());
    return lines.join('\n');
  };
  return { name, line, text };
}
