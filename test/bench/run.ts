// `npm run bench` measures the working tree beside the latest release and the original, in all tables
// but `host`, which needs what `npm run test:vscode` does. `npm run bench -- warm rounds` prints one
// table (host, cold, warm, prefixes, heap, storage or size), and of it only the work whose name holds the second word.
// With `--write`, whole tables go into docs/performance.md.
// The release is built once, in .cache/bench, unless RELEASE_FOLDER names a built checkout of it.
import '../../src/testing/register';

import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { measureVsix } from '../e2e/package/run';
import { bundle, RELEASE } from '../support/bundle';
import { LIBRARIES, startProcess } from './libraries';
import { heading, row, writeTables } from './tables';
import { LONG_CHATS, WORK } from './work';

const { values: flags, positionals } = parseArgs({
  options: { write: { type: 'boolean' } },
  allowPositionals: true,
});
const [only, filter = ''] = positionals;
const SHORT_QUESTION = 'One short question, no tools';
const LOADING = 'Loading the bundle';
/** Over the release's time, for any row, and over the original's, for loading. */
const [TOLERANCE, LOADING_BUDGET] = [1.1, 5];

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const medians = (samples) =>
  Object.fromEntries(
    Object.keys(samples[0]).map((key) => [key, median(samples.map((one) => one[key]))]),
  );
const format = (n) => n.toLocaleString('en-US', { maximumFractionDigits: n < 10 ? 2 : 0 });
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const times = (ratio) => `${ratio.toFixed(2)}×`;
const select = (works) => Object.entries(works).filter(([name]) => name.includes(filter));
/** One figure of each library that was measured. */
const list = (results, key, show = format) => results.map((one) => show(one[key])).join(' → ');

const worse = [];
const TIME_COLUMNS = ['Time, ms', 'Over the original', 'Over the release', 'By CPU time'];

/** Each run is compared with the one beside it, since a shared machine's speed drifts within seconds. */
const compare = (runs, others, key) => median(others.map((other, n) => runs[n][key] / other[key]));

/** @param samples The runs of each library. */
function timeCells(name, samples) {
  const [now, release, original] = samples.toReversed();
  const overRelease = compare(now, release, 'ms');
  const overOriginal = original && medians(now).ms / medians(original).ms;
  const isSlower = overRelease > TOLERANCE;
  if (isSlower) worse.push(name);
  if (name === LOADING && overOriginal > LOADING_BUDGET) worse.push(`${name}, for its budget`);
  return [
    list(samples.map(medians), 'ms'),
    original ? times(overOriginal) : '',
    times(overRelease) + (isSlower ? ' **slower**' : ''),
    times(compare(now, release, 'cpu')),
  ];
}

async function inNewProcess(file, measure) {
  const { ask, end } = startProcess(file);
  try {
    return await measure(ask);
  } finally {
    await end();
  }
}

/** The runs of each library. They take turns, so that a busy moment falls on all. */
async function measureCold(processes, form, measure) {
  const samples = LIBRARIES.map(() => []);
  for (let n = 0; n < processes; n++) {
    for (const [i, library] of LIBRARIES.entries()) {
      samples[i].push(await inNewProcess(library[form], measure));
    }
  }
  return samples;
}

/** The runs of one warm process for each library. The original is slow, so it has a limit of time. */
async function runInWarmProcesses(libraries, name) {
  const processes = libraries.map(({ entry }) => startProcess(entry));
  const runInTurns = async (runs, msOfOriginal) => {
    const samples = processes.map(() => []);
    for (let n = 0; n < runs; n++) {
      for (const [i, { ask }] of processes.entries()) {
        const spent = samples[i].reduce((sum, run) => sum + run.ms, 0);
        if (libraries[i].name === 'original' && spent > msOfOriginal) continue;
        samples[i].push(await ask('run', name));
      }
    }
    return samples;
  };
  try {
    await runInTurns(name === SHORT_QUESTION ? 200 : 6, 1000);
    return await runInTurns(name === SHORT_QUESTION ? 101 : 7, 4000);
  } finally {
    await Promise.all(processes.map(({ end }) => end()));
  }
}

/** The same code can stay a tenth slower in one process than in the next, so ours get five each. */
async function measureWarm(libraries, name) {
  const samples = await runInWarmProcesses(libraries, name);
  for (let n = 1; n < 5; n++) {
    const [release, now] = await runInWarmProcesses(libraries.slice(-2), name);
    samples.at(-2).push(...release);
    samples.at(-1).push(...now);
  }
  return samples;
}

/** How many processes each library gets, in which form it is loaded, and what is measured. */
const COLD = {
  [LOADING]: [21, 'bundled', (ask) => ask('load')],
  'Loading with no bundler': [11, 'entry', (ask) => ask('load')],
  'Loading the bundle, and one short question': [
    11,
    'bundled',
    async (ask) => {
      const [load, turn] = [await ask('load'), await ask('run', SHORT_QUESTION)];
      return { ms: load.ms + turn.ms, cpu: load.cpu + turn.cpu };
    },
  ],
  'The first turn, of 100 rounds': [21, 'entry', (ask) => ask('run', '100 rounds')],
};

function printStorage(title, command, ...args) {
  const lines = String(execFileSync(command, args)).trim().split('\n');
  heading(title, 'Figure');
  for (const [name, figure] of JSON.parse(lines.at(-1))) row(name, format(figure));
}

const TABLES = {
  host() {
    const command = ['test/e2e/vscode/offline.ts', 'tsx', 'test/bench/measureInHost.ts'];
    const output = execFileSync('tsx', [...command, '100 rounds', '7']);
    // An installation may have printed before it.
    const pairs = JSON.parse(String(output).trim().split('\n').at(-1));
    const [original, now] = [0, 1].map((side) => medians(pairs.map((pair) => pair[side])));
    heading('In a new extension host', 'Time, ms: original → now', 'Over the original');
    row('The first turn, of 100 rounds', list([original, now], 'ms'), times(now.ms / original.ms));
    const inHost = ['test/e2e/vscode/offline.ts', 'tsx', 'test/bench/measureStorage.ts', 'host'];
    printStorage('Chats in files, in an extension host', 'tsx', ...inHost);
  },

  async cold() {
    heading('In a new process', ...TIME_COLUMNS);
    for (const [name, how] of select(COLD)) {
      row(name, ...timeCells(name, await measureCold(...how)));
    }
  },

  async warm() {
    heading('Once warm', ...TIME_COLUMNS, '`countTokens` calls', 'Peak memory, MB', 'Text sent');
    for (const [name, { oursOnly }] of select(WORK)) {
      const samples = await measureWarm(LIBRARIES.slice(oursOnly ? 1 : 0), name);
      const results = samples.map(medians);
      const sent = oursOnly ? '' : percent(results.at(-1).characters / results[0].characters);
      row(name, ...timeCells(name, samples), list(results, 'calls'), list(results, 'peakMB'), sent);
    }
  },

  async prefixes() {
    heading('Past a full window', 'Repeats the request before', 'New text, less by', 'Window used');
    for (const [name] of select(LONG_CHATS)) {
      const results = await Promise.all(
        LIBRARIES.map(({ entry }) => inNewProcess(entry, (ask) => ask('prefixes', name))),
      );
      const [original, release, now] = results;
      // Less than half a point is a change of wording.
      const hasFallen = now.repeats < release.repeats - 0.005;
      if (hasFallen) worse.push(name);
      const repeats = list(results, 'repeats', percent) + (hasFallen ? ' **fell**' : '');
      row(name, repeats, times(original.fresh / now.fresh), list(results, 'used', percent));
    }
  },

  async heap() {
    const heap = await inNewProcess(LIBRARIES.at(-1).entry, (ask) => ask('heap'));
    heading('The heap, after turns of 3 rounds', 'MB');
    heap.forEach((megabytes, i) => row(`${300 * (i + 1)} turns`, megabytes.toFixed(1)));
  },

  storage() {
    const args = ['--expose-gc', '--require', 'tsx/cjs', 'test/bench/measureStorage.ts'];
    printStorage('Chats in files', process.execPath, ...args);
  },

  size() {
    const kilobytes = (bytes) => format(bytes / 1000);
    const sizeOf = (...lines) => bundle(lines.join('\n')).bytes;
    const send = "export { sendChatParticipantRequest } from './dist/src/index.mjs';";
    const view = "export { registerChatView } from './dist/src/view';";
    const all = "export * from './dist/src/index.mjs';";
    heading('What an extension ships', 'KB', 'Budget');
    row('`sendChatParticipantRequest`', list(LIBRARIES, 'bytes', kilobytes), 550);
    row('All of the main entry', kilobytes(sizeOf(all)), 650);
    const onTop = kilobytes(sizeOf(send, view) - sizeOf(send));
    row('`registerChatView`, on top of the first, with no grammars', onTop, 650);
    row('The VSIX of a small participant with no bundler', kilobytes(measureVsix()), '2,000');
  },
};

async function main() {
  const machine = `Node ${process.version}, ${cpus().length} × ${cpus()[0].model}`;
  console.log(`${machine}. Figures are original → ${RELEASE} → now, or the last two.`);
  for (const [name, print] of Object.entries(TABLES)) {
    if (only ? only === name : name !== 'host') await print();
  }
  if (flags.write && !filter) await writeTables();
  console.log(`\nWorse than the release, or over budget: ${worse.join('; ') || 'nothing'}.`);
  console.log(`This took ${Math.round(performance.now() / 1000)} s.`);
}

if (only && !Object.hasOwn(TABLES, only)) {
  console.error(`There is no table "${only}". Choose from: ${Object.keys(TABLES).join(', ')}.`);
  process.exit(1);
}
void main();
