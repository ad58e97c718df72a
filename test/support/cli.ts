import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The bytes of every file in a folder, by path, but for those in node_modules. */
export const readFolder = (folder) =>
  Object.fromEntries(
    readdirSync(folder)
      .filter((name) => name !== 'node_modules')
      .flatMap((name) =>
        statSync(join(folder, name)).isFile()
          ? name
          : readdirSync(join(folder, name), { recursive: true }).map((path) => join(name, path)),
      )
      .filter((path) => statSync(join(folder, path)).isFile())
      .sort()
      .map((path) => [path, readFileSync(join(folder, path), 'latin1')]),
  );

/** The numbered steps that `migrate` printed, each with its `text` and any `code`. */
export const readPrintedSteps = (output) =>
  Array.from(output.matchAll(/^\d+\. (.*)\n(?:(`{3,})\n([^]*?)\n\2\n)?/gm), ([, text, , code]) => ({
    text,
    code,
  }));

/**
 * Takes the steps that `migrate` printed, word for word and in order, up to building the VSIX.
 * It fails on a step that leaves anything to judgement. It returns the command of the last step.
 */
export function takePrintedSteps(folder, output) {
  const steps = readPrintedSteps(output);
  for (const { text, code } of steps.slice(0, -1)) {
    const [, created] = /^(?:Create|Replace all of) (\S+?)(?: with)?:$/.exec(text) ?? [];
    const [, path, action] = /^In (\S+), (.*)[:.]$/.exec(text) ?? [];
    if (created) writeFileSync(join(folder, created), `${code}\n`);
    else if (action === 'add at the end') appendFileSync(join(folder, path), `\n${code}\n`);
    else if (action) editLines(join(folder, path), action, code);
    else throw new Error(`This step names no file: ${text}`);
  }
  return steps.at(-1).code;
}

function editLines(file, action, code) {
  const lines = readFileSync(file, 'utf8').split('\n');
  const [first = 0, last = first] = action.match(/\d+/g)?.map(Number) ?? [];
  const added = code === undefined ? [] : [code];
  if (/^add (after line \d+|at the top)$/.test(action)) lines.splice(first, 0, ...added);
  else if (/^(replace|delete) line/.test(action)) {
    lines.splice(first - 1, last - first + 1, ...added);
  } else throw new Error(`This step is not one of those known: ${action}`);
  writeFileSync(file, lines.join('\n'));
}
