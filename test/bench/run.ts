// `npm run bench`, or `npm run bench -- rounds` for the work whose name holds a word.
import '../../dist/src/testing/register';

import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { bundleMain } from '../support/bundle';
import { printAttachmentHolds } from './attachmentHold';
import { LONG_CHATS, WORK } from './work';

const filter = process.argv[2] ?? '';
const node = (...args) => JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
const measure = (...args) =>
  node('--expose-gc', '--require', 'tsx/cjs', join(__dirname, 'measure.ts'), ...args);
const format = (n) => n.toLocaleString('en-US', { maximumFractionDigits: n < 10 ? 2 : 0 });
const ratio = (theirs, ours) => (ours ? `${(theirs / ours).toFixed(1)}×` : 'none');
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);

console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0].model}. Pairs are original → ours.\n`,
);
row(
  'Work',
  'Time, ms',
  'Less by',
  'CPU time, ms',
  'Floor, ms',
  'First run, ms',
  'Longest hold, ms',
  '`countTokens` calls',
  'Fewer by',
  'Peak memory, MB',
  'Text sent',
);
row(...Array(11).fill('---'));
for (const [name, { oursOnly }] of Object.entries(WORK).filter(([name]) => name.includes(filter))) {
  const theirs = oursOnly ? undefined : measure(name, 'original');
  const ours = measure(name, 'ours');
  const pair = (key) =>
    [theirs?.[key], ours[key]]
      .filter((n) => n !== undefined)
      .map(format)
      .join(' → ');
  const times = (key) => (theirs ? ratio(theirs[key], ours[key]) : '');
  const share = theirs ? `${Math.round((100 * ours.chars) / theirs.chars)}%` : '';
  row(
    name,
    pair('ms'),
    times('ms'),
    pair('cpu'),
    format(ours.floor),
    pair('firstMs'),
    pair('hold'),
    pair('calls'),
    times('calls'),
    pair('peakMB'),
    share,
  );
}

if ('prefixes'.includes(filter)) {
  console.log();
  row('Past a full window of 32,000', 'Repeats the request before', 'Window used');
  row(...Array(3).fill('---'));
  for (const name of Object.keys(LONG_CHATS)) {
    const sides = ['original', 'ours'].map((side) => measure(name, side, 'prefixes'));
    const pair = (key) => sides.map((side) => `${Math.round(100 * side[key])}%`).join(' → ');
    row(name, pair('repeats'), pair('used'));
  }
}

if (!filter) {
  const heap = measure('', 'ours', 'heap').map((megabytes) => megabytes.toFixed(1));
  console.log(`\nHeap after 1,000, 2,000 and 3,000 turns: ${heap.join(', ')} MB.`);

  const folder = mkdtempSync(join(tmpdir(), 'ctm-bench-'));
  const [file, bundle] = [join(folder, 'main.js'), bundleMain().text];
  writeFileSync(file, bundle);
  const load = `const t = performance.now(); require(${JSON.stringify(file)}); console.log(performance.now() - t)`;
  const loads = Array.from({ length: 9 }, () =>
    node('--require', require.resolve('../../dist/src/testing/register'), '-e', load),
  );
  rmSync(folder, { recursive: true });
  const ms = format(loads.sort((a, b) => a - b)[4]);
  console.log(
    `Main entry, bundled and minified: ${format(Buffer.byteLength(bundle) / 1000)} KB, loaded in ${ms} ms.`,
  );
}

if ('attachments'.includes(filter)) printAttachmentHolds();
