// Measures one piece of work for one library, in a process of its own, and prints JSON.
import '../../dist/src/testing/register';

import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { measureRepeatedPrefix } from '../../dist/src/prompt/repeats';
import { countRequestTokens } from '../../dist/src/testing/checkRequest';
import { createBench, runOnce } from './runOnce';
import { LONG_CHATS, ordinaryTurn, WORK } from './work';

const [kind, side, name] = process.argv.slice(2);
const entry = require.resolve(side === 'ours' ? '../../dist/src' : '@vscode/chat-extension-utils');
const modules = {
  library: require(entry),
  tsx: require(require.resolve('@vscode/prompt-tsx', { paths: [entry] })),
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Up to 15 runs, but fewer once they have taken this long. */
async function runFor(work, ms, least) {
  const [samples, end] = [[], performance.now() + ms];
  while (samples.length < least || (samples.length < 15 && performance.now() < end)) {
    samples.push(await runOnce(modules, work));
  }
  return samples;
}

async function warm(work) {
  const [first] = await runFor(work, 1200, 1);
  const samples = await runFor(work, 1500, first.ms > 3000 ? 1 : 3);
  const medians = Object.keys(first).map((key) => [key, median(samples.map((one) => one[key]))]);
  const peakMB = process.resourceUsage().maxRSS / 1024;
  return { ...Object.fromEntries(medians), firstMs: first.ms, peakMB };
}

/** The heap after each 300 turns. The tokenizer's own cache would grow, so a simple one stands in. */
async function heapAfterTurns() {
  const megabytes = [];
  for (let seed = 1; seed <= 900; seed++) {
    await ordinaryTurn({
      ...createBench(modules, seed),
      countTokens: (text) => text.length >> 2,
    })();
    if (seed % 300 === 0) megabytes.push((gc(), process.memoryUsage().heapUsed / 2 ** 20));
  }
  return megabytes;
}

/** What the last requests of a long chat repeat of the one before, and use of the window. */
async function prefixes({ play, window, last }) {
  const stats = { calls: 0, requests: [] };
  await play(createBench(modules, 1, stats), window);
  const requests = stats.requests.slice(-last - 1);
  let [same, all, tokens] = [0, 0, 0];
  for (const [i, request] of requests.slice(1).entries()) {
    const shared = measureRepeatedPrefix(requests[i], request);
    same += shared.same;
    all += shared.of;
    tokens += countRequestTokens(request.messages, request.tools ?? [], countTokens);
  }
  return { repeats: same / all, used: tokens / last / window, fresh: all - same };
}

const KINDS = {
  cold: () => runOnce(modules, WORK[name]),
  warm: () => warm(WORK[name]),
  prefixes: () => prefixes(LONG_CHATS[name]),
  heap: heapAfterTurns,
};

KINDS[kind]().then((result) => console.log(JSON.stringify(result)));
