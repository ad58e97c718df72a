import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { launchBrowser, until } from '../../support/browser';
import { CODE_SERVERS, VERSION } from './codeServer';
import { assertOffline } from './offline';
import { packExample, packExtension } from './pack';

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'files.autoSave': 'off',
  'window.dialogStyle': 'custom',
  'extensions.autoCheckUpdates': false,
  'git.enabled': false,
  // Participants run only in the Local harness, which is no longer the default since 1.143.
  'chat.defaultToCopilotHarness': false,
  'chat.editor.preferCopilotHarness': false,
  // In 1.151 an attachment is otherwise a word in the input, which a test's typing would replace.
  'chat.inlineAttachments.enabled': false,
  // Spinners and a blinking cursor keep the browser busy while a test waits.
  'workbench.reduceMotion': 'on',
  'editor.cursorBlinking': 'solid',
};

/**
 * Starts real VS Code in a browser, with the example extension and the one in the folder `fixture`,
 * unless either is false. `call` runs one of the fixture's commands in the extension host.
 * `extensions` lists further folders or .vsix files, and `settings` further user settings.
 * With `copilot`, VS Code's own Copilot Chat runs too, signed out.
 */
export async function launchVSCode({
  version = VERSION,
  files = {},
  fixture = join(__dirname, 'fixture'),
  example = true,
  extensions = [],
  settings = {},
  copilot = false,
} = {}) {
  assertOffline();
  if (!Object.hasOwn(CODE_SERVERS, version)) {
    throw new Error(
      `There is no VS Code ${version} here. There are: ${Object.keys(CODE_SERVERS)}.`,
    );
  }
  const scratch = mkdtempSync(join(tmpdir(), 'ctm-vscode-'));
  const at = (...path) => join(scratch, ...path);
  const all = { 'data/User/settings.json': JSON.stringify({ ...SETTINGS, ...settings }) };
  for (const folder of ['home', 'workspace']) mkdirSync(at(folder));
  for (const [name, content] of Object.entries(files)) all[`workspace/${name}`] = content;
  for (const [name, content] of Object.entries(all)) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), content);
  }

  const codeServer = CODE_SERVERS[version]();
  const [program, ...entry] = codeServer.command;
  const env = {
    ...process.env,
    PATH: codeServer.PATH,
    // Copilot reads instructions and skills from the home folder, and writes there.
    HOME: at('home'),
    EXTENSIONS_GALLERY: '{}',
    FIXTURE_PORT_FILE: at('fixture.port'),
  };
  const folders = [
    '--user-data-dir',
    at('data'),
    '--extensions-dir',
    at('extensions'),
    '--config',
    at('config.yaml'),
  ];
  const installs = [example && packExample(), fixture, ...extensions]
    .filter(Boolean)
    .flatMap((path, index) => ['--install-extension', packExtension(path, at(`packed-${index}`))]);
  if (installs.length) {
    execFileSync(program, [...entry, ...folders, ...installs], { env, stdio: 'pipe' });
  }
  const flags = [
    '--bind-addr',
    '127.0.0.1:0',
    '--auth',
    'none',
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-workspace-trust',
    // Without this, the page's `payload` is ignored.
    ...(copilot ? ['--vscode-option', 'enable-smoke-test-driver'] : []),
  ];
  const server = spawn(program, [...entry, ...folders, ...flags], { env, detached: true });
  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (data) => (log += data));

  // The whole group that we started: code-server has children of its own.
  const kill = () => process.kill(-server.pid, 'SIGKILL');
  // That group doesn't hear a Ctrl+C.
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

  async function call(command, ...args) {
    const port = await until(
      'the fixture extension',
      () => existsSync(env.FIXTURE_PORT_FILE) && readFileSync(env.FIXTURE_PORT_FILE, 'utf8'),
    );
    const response = await fetch(`http://127.0.0.1:${port}/${command}`, {
      method: 'POST',
      body: JSON.stringify(args),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(text);
    return JSON.parse(text);
  }

  try {
    browser = await launchBrowser();
    const page = await (
      await browser.newContext({ viewport: { width: 1400, height: 1000 }, reducedMotion: 'reduce' })
    ).newPage();
    page.setDefaultTimeout(60_000);
    const [origin] = await until('code-server', () => /http:\/\/127\.0\.0\.1:\d+/.exec(log));
    const query = new URLSearchParams({ folder: at('workspace') });
    if (copilot) {
      // Copilot is disabled until the user has set chat up, unless it is the one under development.
      const uri = `vscode-remote://${new URL(origin).host}${codeServer.copilot}`;
      query.set('payload', JSON.stringify([['extensionDevelopmentPath', uri]]));
    }
    await page.goto(`${origin}/?${query}`);

    /**
     * Chats reach the disk some seconds late, and a question may get there before its answer. So this
     * first waits until one chat holds all the given texts.
     */
    async function reload(...saved) {
      const holdsAll = (chat) => saved.every((text) => chat.includes(text));
      const chats = () =>
        readdirSync(at('data'), { recursive: true }).filter((name) =>
          /chatSessions.*\.jsonl?$/.test(name),
        );
      await until(
        `"${saved}" to be saved`,
        () =>
          !saved.length || chats().some((name) => holdsAll(readFileSync(at('data', name), 'utf8'))),
        120_000,
      );
      await Promise.all([page.waitForEvent('load'), call('reload')]);
      await call('ready');
    }
    if (fixture) await call('ready');
    return {
      page,
      call,
      reload,
      close,
      inData: (name = '') => at('data', name),
      inWorkspace: (name) => at('workspace', name),
    };
  } catch (error) {
    const hostLogs = readdirSync(at('data'), { recursive: true }).filter((name) =>
      name.endsWith('exthost.log'),
    );
    for (const name of hostLogs) log += readFileSync(at('data', name), 'utf8');
    await close();
    throw new Error(`VS Code did not start:\n${log}`, { cause: error });
  }
}
