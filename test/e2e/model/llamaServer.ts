import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { until } from '../../support/browser';
import { getChatTemplate } from './chatTemplate';
import { findLlamaProgram, installCpuBackEnd, installModel } from './install';

/** Linux reports CPU time in these, whatever the kernel's own clock. */
const TICKS_PER_SECOND = 100;

/**
 * Starts llama.cpp's server on loopback. It always picks the likeliest token, and has one slot, whose
 * cache is the last request. `LLAMA_ARG_THREADS` limits its threads.
 */
export async function startLlamaServer(model, { contextSize, maxOutputTokens }) {
  const flags = {
    model: installModel(model),
    alias: model,
    host: '127.0.0.1',
    port: 0,
    'chat-template': getChatTemplate(model),
    'ctx-size': contextSize,
    predict: maxOutputTokens,
    'batch-size': 128,
    parallel: 1,
    'cache-ram': 0,
    seed: 1,
    temp: 0,
    // A request may bring a temperature of its own.
    'top-k': 1,
    threads: process.env.LLAMA_ARG_THREADS ?? Math.min(availableParallelism(), 8),
    poll: 0,
  };
  const args = Object.entries(flags).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const env = {
    ...process.env,
    LD_PRELOAD: installCpuBackEnd(),
    // Threads that spin while they wait are very slow on a busy machine.
    OMP_WAIT_POLICY: 'passive',
    KMP_BLOCKTIME: '0',
  };
  const server = spawn(
    findLlamaProgram('llama-server'),
    ['--jinja', ...args, '--metrics', '--offline', '--no-ui', '--no-warmup'],
    { env },
  );
  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (data) => (log += data));
  const kill = () => server.kill('SIGKILL');
  process.once('exit', kill);
  let ended = false;
  const closed = once(server, 'close')
    .catch((error) => (log += error))
    .finally(() => (ended = true));

  const findOrigin = () => /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(log)?.[1];
  await until('llama-server', () => ended || findOrigin(), 300_000);
  if (ended) throw new Error(`llama-server did not start:\n${log}`);
  const origin = findOrigin();
  const get = (path, init) => fetch(origin + path, init);

  return {
    origin,
    maxOutputTokens,
    async countTokens(content) {
      const response = await get('/tokenize', {
        method: 'POST',
        body: JSON.stringify({ content }),
      });
      return (await response.json()).tokens.length;
    },
    /** The server's own totals so far. Prompt tokens from its cache are not among `evaluated`. */
    async measure() {
      const metrics = await (await get('/metrics')).text();
      const read = (name) => Number(new RegExp(`^llamacpp:${name} (.*)`, 'm').exec(metrics)[1]);
      const [user, system] = readFileSync(`/proc/${server.pid}/stat`, 'utf8').split(' ').slice(13);
      return {
        evaluated: read('prompt_tokens_total'),
        busy: read('requests_processing') > 0,
        cpuSeconds: (Number(user) + Number(system)) / TICKS_PER_SECOND,
      };
    },
    async close() {
      process.off('exit', kill);
      kill();
      await closed;
    },
  };
}
