// Installs a model, and runs the tests with it where loopback is the whole network. Its arguments
// go to Mocha. It exits with 77 if the hub refuses every model, and with 1 for any other failure.
// `REAL_MODEL` names another model.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../../support/bundle';
import { installForTests, SHORT_LIST } from './install';

/** What Automake and Meson take for a skipped test. */
const SKIPPED = 77;

function main() {
  const model = installForTests();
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
