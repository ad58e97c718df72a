// `npm run bench` prints every table but `host`, which needs what `npm run test:vscode` does.
// `npm run bench -- warm rounds` prints one table (host, cold, warm, prefixes or size), and of it only
// the work whose name holds the second word.
import '../../dist/src/testing/register';

import { buildSync } from 'esbuild';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { bundleMain } from '../support/bundle';
import { LONG_CHATS, WORK } from './work';

const [only, filter = ''] = process.argv.slice(2);
const COLD_PROCESSES = 7;

// Compiled beforehand, so that no loader runs in a measured process. It is as deep as this file, for
// its relative imports.
const MEASURE = join(__dirname, '../../.cache/bench/measure.cjs');
buildSync({
  entryPoints: [join(__dirname, 'measure.ts')],
  outfile: MEASURE,
  bundle: true,
  platform: 'node',
  packages: 'external',
  external: ['../../dist/*'],
  logLevel: 'error',
});

const node = (...args) => JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
const measure = (...args) => node('--expose-gc', MEASURE, ...args);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const format = (n) => n.toLocaleString('en-US', { maximumFractionDigits: n < 10 ? 2 : 0 });
const percent = (share) => `${Math.round(100 * share)}%`;
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const select = (works) => Object.entries(works).filter(([name]) => name.includes(filter));

function heading(...cells) {
  console.log();
  row(...cells);
  row(...cells.map(() => '---'));
}

/** The cells for the two libraries' results. Some work is measured for ours alone. */
function compare(theirs, ours) {
  return {
    pair: (key, show = format) =>
      [theirs, ours].flatMap((side) => (side ? show(side[key]) : [])).join(' → '),
    ratio: (key) => (theirs ? `${(theirs[key] / ours[key]).toFixed(1)}×` : ''),
  };
}

/** @param measurePairs Takes the libraries in turns, so that a busy moment falls on both. */
function printFirstTurns(title, measurePairs) {
  heading(title, 'Time, ms', 'Less by', 'CPU time, ms', 'Less by');
  for (const [name] of select(WORK).filter(([, { cold }]) => cold)) {
    const pairs = measurePairs(name);
    const [theirs, ours] = [0, 1].map((side) => ({
      ms: median(pairs.map((pair) => pair[side].ms)),
      cpu: median(pairs.map((pair) => pair[side].cpu)),
    }));
    const { pair, ratio } = compare(theirs, ours);
    row(name, pair('ms'), ratio('ms'), pair('cpu'), ratio('cpu'));
  }
}

const TABLES = {
  host() {
    const offline = ['test/e2e/vscode/offline.ts', 'tsx', 'test/bench/measureInHost.ts'];
    printFirstTurns('First turn of a new extension host', (name) => {
      const output = execFileSync('tsx', [...offline, name, `${COLD_PROCESSES}`]);
      // An installation may have printed before it.
      return JSON.parse(String(output).trim().split('\n').at(-1));
    });
  },

  cold() {
    printFirstTurns('First turn of a new process', (name) =>
      Array.from({ length: COLD_PROCESSES }, () =>
        ['original', 'ours'].map((side) => measure('cold', side, name)),
      ),
    );
  },

  warm() {
    const times = ['Time, ms', 'Less by', 'CPU time, ms', 'First run, ms'];
    heading('Work', ...times, '`countTokens` calls', 'Peak memory, MB', 'Text sent');
    for (const [name, { oursOnly }] of select(WORK)) {
      const theirs = oursOnly ? undefined : measure('warm', 'original', name);
      const ours = measure('warm', 'ours', name);
      const { pair, ratio } = compare(theirs, ours);
      const sent = theirs ? percent(ours.characters / theirs.characters) : '';
      const others = ['cpu', 'firstMs', 'calls', 'peakMB'].map((key) => pair(key));
      row(name, pair('ms'), ratio('ms'), ...others, sent);
    }
  },

  prefixes() {
    heading('Past a full window', 'Repeats the request before', 'New text, less by', 'Window used');
    for (const [name] of select(LONG_CHATS)) {
      const { pair, ratio } = compare(
        measure('prefixes', 'original', name),
        measure('prefixes', 'ours', name),
      );
      row(name, pair('repeats', percent), ratio('fresh'), pair('used', percent));
    }
  },

  size() {
    const heap = measure('heap', 'ours').map((megabytes) => megabytes.toFixed(1));
    console.log(`\nHeap after 300, 600 and 900 turns: ${heap.join(', ')} MB.`);

    const folder = mkdtempSync(join(tmpdir(), 'ctm-bench-'));
    const [file, bundle] = [join(folder, 'main.js'), bundleMain().text];
    writeFileSync(file, bundle);
    const load = `const t = performance.now(); require(${JSON.stringify(file)}); console.log(performance.now() - t)`;
    const loads = Array.from({ length: 5 }, () =>
      node('--require', require.resolve('../../dist/src/testing/register'), '-e', load),
    );
    rmSync(folder, { recursive: true });
    const size = format(Buffer.byteLength(bundle) / 1000);
    console.log(
      `Main entry, bundled and minified: ${size} KB, loaded in ${format(median(loads))} ms.`,
    );
  },
};

if (only && !Object.hasOwn(TABLES, only)) {
  console.error(`There is no table "${only}". Choose from: ${Object.keys(TABLES).join(', ')}.`);
  process.exit(1);
}
console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0].model}. Pairs are original → ours.`,
);
for (const [name, print] of Object.entries(TABLES)) {
  if (only ? only === name : name !== 'host') print();
}
