#!/usr/bin/env node
// The library and the author's modules import `vscode`, so the stand-in must load first.
import '../testing/register';
import { runCli } from './runCli';

// Node would otherwise leave in silence if a module awaits something that never happens.
process.once('beforeExit', () => {
  console.error('error: A module never finished loading.');
  process.exitCode = 1;
});

void runCli(process.argv.slice(2), process.cwd()).then(({ code, stdout, stderr }) => {
  // An author's module may have left a timer or a watcher running.
  process.stdout.write(stdout, () => process.stderr.write(stderr, () => process.exit(code)));
});
