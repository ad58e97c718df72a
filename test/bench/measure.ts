// Measures one piece of work for one library, in a process of its own, and prints JSON.
import '../../dist/src/testing/register';

import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { repeated } from '../../src/prompt/repeats';
import { tokensOf } from '../../dist/src/testing/checkRequest';
import { clocks } from './attachmentHold';
import { LONG_CHATS, ordinaryTurn, SMALL_WINDOW, textsOf, WORK } from './work';
import { writer } from './writer';

const [name, side, kind] = process.argv.slice(2);
const entry = require.resolve(side === 'ours' ? '../../dist/src' : '@vscode/chat-extension-utils');
const library = require(entry);
const tsx = require(require.resolve('@vscode/prompt-tsx', { paths: [entry] }));

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const heap = () => (gc(), process.memoryUsage().heapUsed);
const benchOf = (seed, stats = { calls: 0 }) => ({
  library,
  tsx,
  countTokens,
  stats,
  write: writer(seed),
});

/** Starts to watch the event loop. What it returns ends that, and gives the longest wait. */
function watchThread() {
  let [last, longest] = [clocks(), 0];
  const look = () => {
    longest = Math.max(longest, Math.min(...clocks().map((now, i) => now - last[i])));
    last = clocks();
  };
  let next = setImmediate(function again() {
    look();
    next = setImmediate(again);
  });
  return () => (clearImmediate(next), look(), longest);
}

async function measure({ prepare, warmUps = 15, runs = 15 }) {
  const samples = [];
  for (let seed = 1; seed <= warmUps + runs; seed++) {
    const stats = { calls: 0 };
    const run = await prepare(benchOf(seed, stats));
    stats.calls = 0;
    await new Promise(setImmediate);
    const stop = watchThread();
    const start = clocks();
    await run();
    const [ms, cpu] = clocks().map((now, i) => now - start[i]);
    const hold = stop();

    // The floor tokenizes what was sent once. It comes second, so the tokenizer's cache is warm.
    const texts = textsOf(stats.sent);
    const floorStart = performance.now();
    for (const text of texts) countTokens(text);
    samples.push({
      ms,
      cpu,
      hold,
      floor: performance.now() - floorStart,
      calls: stats.calls,
      chars: texts.join('').length,
    });
  }
  const medians = Object.keys(samples[0]).map((key) => [
    key,
    median(samples.slice(warmUps).map((sample) => sample[key])),
  ]);
  return {
    ...Object.fromEntries(medians),
    firstMs: samples[0].ms,
    peakMB: process.resourceUsage().maxRSS / 1024,
  };
}

/** The heap after each 1,000 turns. The tokenizer's own cache would grow, so a simple one stands in. */
async function heapAfterTurns() {
  const megabytes = [];
  for (let seed = 1; seed <= 3000; seed++) {
    await ordinaryTurn({ ...benchOf(seed), countTokens: (text) => text.length >> 2 })();
    if (seed % 1000 === 0) megabytes.push(heap() / 2 ** 20);
  }
  return megabytes;
}

/** What the last 100 requests of a long chat repeat of the one before, and use of the window. */
async function prefixes(chat) {
  const stats = { calls: 0, requests: [] };
  await chat(benchOf(1, stats));
  const requests = stats.requests.slice(-101);
  let [same, all, tokens] = [0, 0, 0];
  for (const [i, request] of requests.slice(1).entries()) {
    const shared = repeated(requests[i], request);
    same += shared.same;
    all += shared.of;
    tokens += tokensOf(request.messages, request.tools ?? [], countTokens);
  }
  return { repeats: same / all, used: tokens / 100 / SMALL_WINDOW };
}

const KINDS = {
  time: () => measure(WORK[name]),
  prefixes: () => prefixes(LONG_CHATS[name]),
  heap: heapAfterTurns,
};

KINDS[kind ?? 'time']().then((result) => console.log(JSON.stringify(result)));
