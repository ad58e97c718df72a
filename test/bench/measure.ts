// Loads one library in a process of its own, and measures what `run.ts` asks for, a message at a time.
import '../../src/testing/register';

const [entry] = process.argv.slice(2);

const [start, startCpu] = [performance.now(), process.cpuUsage()];
const library = require(entry);
const [loadMs, { user, system }] = [performance.now() - start, process.cpuUsage(startCpu)];
const loading = { ms: loadMs, cpu: (user + system) / 1000 };

// Only now, so that the tokenizer's large heap doesn't slow the loading.
function prepare() {
  const tsx = require(require.resolve('@vscode/prompt-tsx', { paths: [entry] }));
  return { modules: { library, tsx }, ...require('./runOnce'), ...require('./work') };
}

const TASKS = {
  load: () => loading,

  async run(name) {
    const { modules, runOnce, WORK } = prepare();
    const result = await runOnce(modules, WORK[name]);
    return { ...result, peakMB: process.resourceUsage().maxRSS / 1024 };
  },

  /** The heap after each 300 turns. The tokenizer's own cache would grow, so a simple one stands in. */
  async heap() {
    const { modules, createBench, ordinaryTurn } = prepare();
    const megabytes = [];
    for (let seed = 1; seed <= 900; seed++) {
      const countTokens = (text) => text.length >> 2;
      await ordinaryTurn({ ...createBench(modules, seed), countTokens })();
      if (seed % 300 === 0) megabytes.push((gc(), process.memoryUsage().heapUsed / 2 ** 20));
    }
    return megabytes;
  },

  /** What the last requests of a long chat repeat of the one before, and use of the window. */
  async prefixes(name) {
    const { modules, createBench, LONG_CHATS } = prepare();
    const { measureRepeatedPrefix } = require('../support/repeats');
    const { countRequestTokens } = require('../../src/testing/checkRequest');
    const { play, window, last } = LONG_CHATS[name];
    const bench = createBench(modules, 1, { calls: 0, requests: [] });
    await play(bench, window);
    const requests = bench.stats.requests.slice(-last - 1);
    let [same, all, tokens] = [0, 0, 0];
    for (const [i, request] of requests.slice(1).entries()) {
      const shared = measureRepeatedPrefix(requests[i], request);
      same += shared.same;
      all += shared.of;
      tokens += countRequestTokens(request.messages, request.tools ?? [], bench.countTokens);
    }
    return { repeats: same / all, used: tokens / last / window, fresh: all - same };
  },
};

process.on('message', async ([task, name]) => process.send(await TASKS[task](name)));
