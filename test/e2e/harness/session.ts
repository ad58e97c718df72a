// As Mocha's root hooks, this starts VS Code once, with the Copilot harness chosen. It has the
// packed example, and a plain participant that `migrate` has just moved.
import { buildSync } from 'esbuild';
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { until } from '../../support/browser';
import { ROOT } from '../../support/bundle';
import { takePrintedSteps } from '../../support/cli';
import { startProvider } from '../copilot/provider/server';
import { screenshot } from '../vscode/chatView';
import { launchVSCode } from '../vscode/launch';

const SETTINGS = {
  'chat.defaultToCopilotHarness': true,
  'chat.editor.preferCopilotHarness': true,
  'chat.agentHost.allowSignedOutWhenUsable': true,
  'chat.agentHost.ahpJsonlLoggingEnabled': true,
};

/** The running VS Code, the loopback `provider`, and the folders of the two extensions. */
export const session = { example: join(ROOT, 'examples') };

function migratePlainParticipant(folder) {
  cpSync(join(__dirname, 'plain'), folder, { recursive: true });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(join(ROOT, 'node_modules/typescript'), join(folder, 'node_modules/typescript'));
  const args = ['-r', require.resolve('tsx/cjs'), join(ROOT, 'src/cli/main.ts'), 'migrate'];
  const options = { cwd: folder, encoding: 'utf8' };
  takePrintedSteps(folder, execFileSync(process.execPath, args, options));
  buildSync({
    entryPoints: [join(folder, 'src/extension.ts')],
    outdir: join(folder, 'dist'),
    tsconfig: join(ROOT, 'tsconfig.json'),
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    external: ['vscode'],
  });
}

export const mochaHooks = {
  async beforeAll() {
    session.migrated = mkdtempSync(join(tmpdir(), 'ctm-migrated-'));
    migratePlainParticipant(session.migrated);
    session.provider = await startProvider();
    session.code = await launchVSCode({
      fixture: join(__dirname, '../copilot/fixture'),
      copilot: true,
      extensions: [session.migrated],
      settings: SETTINGS,
      files: { 'notes.txt': 'The word is heron.' },
    });
    await openChat();
  },
  async afterEach() {
    const { state, title } = this.currentTest;
    if (state === 'failed') await screenshot(session.code.page, title);
  },
  async afterAll() {
    session.provider?.close();
    await session.code?.close();
    rmSync(session.migrated, { recursive: true, force: true });
  },
};

/** Runs a function in the extension host. All that it has there is `{ vscode, given }`. */
export const inHost = (run, given) => session.code.call('evaluate', String(run), given);

/** Opens the Chat view, and waits until it shows the Copilot harness as chosen. */
async function openChat() {
  await inHost(({ vscode }) => vscode.commands.executeCommand('workbench.action.chat.open'));
  const { page } = session.code;
  await page.locator('.chat-session-target-picker-item', { hasText: 'Copilot' }).first().waitFor();
}

/** The two extensions' tools as VS Code passed them on, from the log of its protocol with the harness. */
export function readPassedTools() {
  const { inData } = session.code;
  const readLatest = () => {
    const logs = readdirSync(inData(), { recursive: true }).filter((name) =>
      /ahp.*\.jsonl$/.test(name),
    );
    // The last line may be half written.
    const lines = logs.flatMap((name) =>
      readFileSync(inData(name), 'utf8').split('\n').slice(0, -1),
    );
    let latest = [];
    for (const line of lines) {
      JSON.parse(line, (key, value) => {
        if (key === 'tools' && value?.[0]?.inputSchema) latest = value;
        return value;
      });
    }
    const byExtension = ['guide', 'birder'].map((start) =>
      latest.filter(({ name }) => name.startsWith(start)),
    );
    return byExtension.every((tools) => tools.length) && byExtension.flat();
  };
  return until('VS Code to pass its tools on', readLatest, 120_000);
}
