// Checks a property for many seeds on all cores:
//   npm run test:many -- 1000000 [--from 1] [--property conversations] [--jobs 2] [--features]
import { fork } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildSync } from 'esbuild';
import { howToRepeat } from './howToRepeat';

const NAMES = [
  'conversations',
  'short',
  'stored',
  'pausing',
  'replaying',
  'damage',
  'approvals',
  'whatRan',
  'isolation',
];
const BATCH = 100;
const MAX_FAILURES = 20;
const REPORT_EVERY_MS = 10_000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    from: { type: 'string', default: '1' },
    property: { type: 'string', default: NAMES[0] },
    jobs: { type: 'string', default: `${availableParallelism()}` },
    features: { type: 'boolean' },
  },
});
const { property } = values;
const [count, from, jobs] = [positionals[0] ?? 10_000, values.from, values.jobs].map(Number);
if (![count, from, jobs].every((n) => Number.isInteger(n) && n > 0) || !NAMES.includes(property)) {
  console.error(
    `The count, --from and --jobs are numbers from 1, and --property one of: ${NAMES}.`,
  );
  process.exit(2);
}

// A bundle runs faster than modules that tsx loads, and later edits cannot reach it.
const folder = mkdtempSync(join(tmpdir(), 'ctm-many-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
const outfile = join(folder, 'worker.js');
const entryPoints = [join(__dirname, 'worker.ts')];
buildSync({ entryPoints, outfile, bundle: true, platform: 'node', external: ['vscode'] });

const total = { count: 0, turns: 0, requests: 0, cpuMs: 0 };
const features = {};
const startedAt = Date.now();
let [next, failures] = [from, 0];

function printProgress() {
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  const each = (total.cpuMs / (total.count || 1)).toFixed(1);
  console.log(
    `${total.count} of ${count} in ${seconds} s, ${failures} failed: ` +
      `${total.turns} turns, ${total.requests} requests, ${each} ms of CPU for a conversation`,
  );
}

function take(report) {
  for (const key in total) total[key] += report[key];
  for (const key in report.features) features[key] = (features[key] ?? 0) + report.features[key];
  for (const { seed, text } of report.failures) {
    failures++;
    console.log(
      `Seed ${seed} failed. ${text}${count > 1 ? `\n${howToRepeat(property, seed)}` : ''}`,
    );
  }
}

function work() {
  // Nearly all that a conversation makes is soon garbage.
  const worker = fork(outfile, { execArgv: ['--max-semi-space-size=64'] });
  let batch;
  const feed = () => {
    const size = Math.min(BATCH, from + count - next);
    batch = size > 0 && failures < MAX_FAILURES && { from: next, count: size };
    if (!batch) return worker.disconnect();
    next += size;
    worker.send({ ...batch, property, simplifies: count === 1 });
  };
  worker.on('message', (report) => (take(report), feed()));
  feed();
  return new Promise((resolve) => {
    worker.on('exit', () => {
      if (batch) console.log(`A worker died within the ${batch.count} seeds from ${batch.from}.`);
      resolve(undefined);
    });
  });
}

const timer = setInterval(printProgress, REPORT_EVERY_MS);
void Promise.all(Array.from({ length: Math.min(jobs, Math.ceil(count / BATCH)) }, work)).then(
  () => {
    clearInterval(timer);
    if (values.features) {
      for (const key of Object.keys(features).sort()) console.log(features[key], key);
    }
    printProgress();
    process.exitCode = failures || total.count < count ? 1 : 0;
  },
);
