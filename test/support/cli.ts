import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The bytes of every file in a folder, by path. */
export const readFolder = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((path) => statSync(join(folder, path)).isFile())
      .sort()
      .map((path) => [path, readFileSync(join(folder, path), 'latin1')]),
  );

/**
 * Does what `migrate` printed, word for word, in a file that ends with the function that creates
 * the participants.
 */
export function applyPrintedLines(folder, output) {
  const edit = (path, change) =>
    writeFileSync(join(folder, path), change(readFileSync(join(folder, path), 'utf8')));
  // First, while the numbers of the lines still hold.
  for (const [, path, line, code] of output.matchAll(/^- (\S+):(\d+) addresses .*\n(.*)/gm)) {
    edit(path, (text) =>
      text
        .split('\n')
        .with(line - 1, code)
        .join('\n'),
    );
  }
  for (const [, path, code] of output.matchAll(/^Add to the top of (\S+):\n\n((?: {4}.*\n)+)/gm)) {
    edit(path, (text) => code + text);
  }
  const atEnd = /^Add to the end of .* \((\S+):\d+\):\n\n((?: {4}.*\n)+)/gm;
  for (const [, path, code] of output.matchAll(atEnd)) {
    edit(path, (text) => text.replace(/\};?\s*$/, (end) => code + end));
  }
}
