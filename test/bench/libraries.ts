// The three libraries that are compared, and the processes that measure them.
import { buildSync } from 'esbuild';
import { execFileSync, fork } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundle, RELEASE, ROOT } from '../support/bundle';

const CACHE = join(ROOT, '.cache/bench');
const ORIGINAL = '@vscode/chat-extension-utils';

// Compiled beforehand, so that no loader runs in a measured process.
const MEASURE = join(CACHE, 'measure.cjs');
buildSync({
  entryPoints: [join(__dirname, 'measure.ts')],
  outfile: MEASURE,
  bundle: true,
  platform: 'node',
  external: ['vscode', 'gpt-tokenizer', '@vscode/prompt-tsx'],
  logLevel: 'error',
});

/** The latest release, with its own dependencies. It is built once. */
function buildRelease() {
  const cwd = join(CACHE, RELEASE);
  if (existsSync(join(cwd, 'dist/bundle.l10n.json'))) return cwd;
  console.error(`Building ${RELEASE} in ${cwd}…`);
  mkdirSync(cwd, { recursive: true });
  execFileSync('git', ['archive', '-o', join(cwd, 'source.tar'), RELEASE], { cwd: ROOT });
  execFileSync('tar', ['-xf', 'source.tar'], { cwd });
  execFileSync('npm', ['ci', '--prefix', cwd, '--prefer-offline', '--no-audit'], { cwd });
  return cwd;
}

/** A library's entry as Node loads it, and a bundle of only `sendChatParticipantRequest`. */
function describeLibrary(name, entry, entryForBundlers = entry) {
  const source = `export { sendChatParticipantRequest } from ${JSON.stringify(entryForBundlers)};`;
  const { text, bytes } = bundle(source);
  const bundled = join(CACHE, `${name}.cjs`);
  writeFileSync(bundled, text);
  return { name, entry, bundled, bytes };
}

export const LIBRARIES = [
  describeLibrary('original', require.resolve(ORIGINAL)),
  describeLibrary(
    'release',
    join(process.env.RELEASE_FOLDER ?? buildRelease(), 'dist/src/index.js'),
  ),
  describeLibrary('now', join(ROOT, 'dist/src/index.js'), join(ROOT, 'dist/src/index.mjs')),
];

/** A new process that loads a library. `ask` gives it a task of `measure.ts`. */
export function startProcess(file) {
  const child = fork(MEASURE, [file], { execArgv: ['--expose-gc'] });
  const exited = new Promise((resolve) => child.once('exit', resolve));
  const fail = (code) => Promise.reject(new Error(`Measuring ${file} ended with ${code}.`));
  return {
    ask(...message) {
      child.send(message);
      const answer = new Promise((resolve) => child.once('message', resolve));
      return Promise.race([answer, exited.then(fail)]);
    },
    end: () => (child.kill(), exited),
  };
}
