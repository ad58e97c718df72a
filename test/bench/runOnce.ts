import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { textsOf } from './work';
import { writer } from './writer';

/** What a piece of work needs: a library with its prompt-tsx, a tokenizer, and text from a seed. */
export const createBench = (modules, seed, stats = { calls: 0 }) => ({
  ...modules,
  countTokens,
  stats,
  write: writer(seed),
});

let runs = 0;

/** Times one run, on text that no earlier run has had. */
export async function runOnce(modules, { prepare }) {
  const stats = { calls: 0 };
  const begun = performance.now();
  const run = await prepare(createBench(modules, ++runs, stats));
  stats.calls = 0;
  // Making a long history leaves garbage, which the library should not be charged for collecting.
  if (runs > 1 && performance.now() - begun > 20) globalThis.gc?.();
  await new Promise(setImmediate);
  const [start, startCpu] = [performance.now(), process.cpuUsage()];
  await run();
  const [ms, { user, system }] = [performance.now() - start, process.cpuUsage(startCpu)];
  const characters = textsOf(stats.sent).join('').length;
  return { ms, cpu: (user + system) / 1000, calls: stats.calls, characters };
}
