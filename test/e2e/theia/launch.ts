import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchBrowser, until } from '../../support/browser';
import { installNode, pathWith } from '../vscode/codeServer';
import { assertOffline } from '../vscode/offline';
import { packExtension } from '../vscode/pack';
import { installTheia } from './install';

const SETTINGS = { 'security.workspace.trust.enabled': false };

/** Starts real Theia in a browser. `extensions` are folders or .vsix files. */
export async function launchTheia({ extensions, files = {}, settings = {} }) {
  assertOffline();
  const scratch = mkdtempSync(join(tmpdir(), 'ctm-theia-'));
  const at = (...path) => join(scratch, ...path);
  for (const folder of ['home', 'config', 'plugins', 'workspace']) mkdirSync(at(folder));
  writeFileSync(at('config/settings.json'), JSON.stringify({ ...SETTINGS, ...settings }));
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(at('workspace', name), content);
  }
  for (const [index, path] of extensions.entries()) {
    const vsix = packExtension(path, at(`packed-${index}`));
    execFileSync('unzip', ['-q', vsix, '-d', at('plugins', String(index))]);
  }

  const env = {
    ...process.env,
    PATH: pathWith(installNode()),
    HOME: at('home'),
    THEIA_CONFIG_DIR: at('config'),
    // By default each webview has a host name of its own, which the browser could not resolve.
    THEIA_WEBVIEW_EXTERNAL_ENDPOINT: '{{hostname}}',
  };
  const flags = ['--hostname=127.0.0.1', '--port=0', `--plugins=local-dir:${at('plugins')}`];
  const server = spawn('node', ['lib/backend/main.js', at('workspace'), ...flags], {
    cwd: installTheia(),
    env,
    detached: true,
  });
  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (data) => (log += data));

  // The whole group that we started, which doesn't hear a Ctrl+C.
  const kill = () => process.kill(-server.pid, 'SIGKILL');
  process.once('exit', kill);
  server.once('exit', () => process.off('exit', kill));

  let browser;
  async function close() {
    await browser?.close();
    if (server.exitCode === null) {
      kill();
      await once(server, 'exit');
    }
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  try {
    browser = await launchBrowser();
    const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
    page.setDefaultTimeout(120_000);
    const findOrigin = () => /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(log)?.[1];
    await page.goto(await until('Theia', findOrigin, 120_000));
    const started = () => page.locator('.theia-preload').waitFor({ state: 'detached' });
    await started();
    return {
      page,
      close,
      reload: () => page.reload().then(started),
      inWorkspace: (name) => at('workspace', name),
    };
  } catch (error) {
    await close();
    throw new Error(`Theia did not start:\n${log}`, { cause: error });
  }
}
