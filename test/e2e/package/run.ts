import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../../support/bundle';

/** The output of a command. If it fails, the error holds that output. */
export function run(cwd, command, ...args) {
  // The outer npm's settings would point the inner one back at this checkout.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(config_(local_)?prefix|package)/.test(name),
    ),
  );
  try {
    return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  } catch (error) {
    throw new Error(`${command} ${args.join(' ')}\n${error.stdout}${error.stderr}`, {
      cause: error,
    });
  }
}

let packed;

/** The package's `tarball` and the list of its `files`. It is built once for all tests. */
export function pack() {
  if (packed) return packed;
  const folder = mkdtempSync(join(tmpdir(), 'ctm-packed-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const [{ filename, files }] = JSON.parse(
    run(ROOT, 'npm', 'pack', '--json', '--silent', '--pack-destination', folder),
  );
  return (packed = { tarball: join(folder, filename), files });
}

let project;

/** A small extension that has the packed package as its one dependency. It is made once for all tests. */
export function installedExtension() {
  if (project) return project;
  const folder = mkdtempSync(join(tmpdir(), 'ctm-extension-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  cpSync(join(__dirname, 'extension'), folder, { recursive: true });
  run(folder, 'npm', 'install', '--prefer-offline', '--no-audit', pack().tarball);
  return (project = folder);
}

/** The bytes of that extension as vsce packs it, with all its dependencies and no bundler. */
export function measureVsix() {
  const flags = ['--skip-license', '--allow-missing-repository', '--out', 'all.vsix'];
  run(installedExtension(), join(ROOT, 'node_modules/.bin/vsce'), 'package', ...flags);
  return statSync(join(installedExtension(), 'all.vsix')).size;
}
