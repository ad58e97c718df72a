// Installs a model, and runs the tests with it where loopback is the whole network. Its arguments
// go to Mocha. It exits with 77 if the hub refuses every model, and with 1 for any other failure.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../../support/bundle';
import { findLlamaProgram, HubRefusal, installModel } from './install';

/** The first is the smallest that reliably begins a call when it is shown one example. */
const SHORT_LIST = ['SmolLM2-360M', 'SmolLM2-1.7B'];

/** What Automake and Meson take for a skipped test. */
const SKIPPED = 77;

function installAnyModel() {
  for (const name of SHORT_LIST) {
    try {
      installModel(name);
      return name;
    } catch (error) {
      if (!(error.cause instanceof HubRefusal)) throw error;
      console.error(error.cause.message);
    }
  }
}

function main() {
  findLlamaProgram('llama-server');
  const model = installAnyModel();
  if (!model) {
    console.error(`NO TEST MET A REAL MODEL: Hugging Face refused ${SHORT_LIST.join(' and ')}.`);
    return SKIPPED;
  }
  const bin = (name) => join(ROOT, 'node_modules/.bin', name);
  const mocha = [bin('mocha'), '--config', join(__dirname, '.mocharc.json')];
  const { status } = spawnSync(
    bin('tsx'),
    [join(__dirname, '../vscode/offline.ts'), ...mocha, ...process.argv.slice(2)],
    { cwd: ROOT, env: { ...process.env, REAL_MODEL: model }, stdio: 'inherit' },
  );
  return status === 0 ? 0 : 1;
}

process.exitCode = main();
