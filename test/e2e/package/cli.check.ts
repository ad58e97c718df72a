import { expect } from 'chai';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ROOT } from '../../support/bundle';
import { applyPrintedLines } from '../../support/cli';
import { pack, run } from './run';

const TSC =
  'tsc --strict --noUnusedLocals --target es2022 --module node16 --outDir dist src/extension.ts';

/** Activates the compiled extension under the stand-in, and asks it at each entry point. */
const USE_EXTENSION = `
  const vscode = require('vscode');
  const { createConversation, createScriptedModel, host } = require('chat-turn-machine/testing');
  const model = createScriptedModel([]);
  const context = host.createContext();
  context.extension = { packageJSON: require('./package.json') };
  host.contribute(context.extension.packageJSON);
  host.addModel(model);
  vscode.commands.registerCommand('birds.birder.chat.focus', () => {});
  const warnings = [];
  console.warn = (text) => warnings.push(text);
  require('./dist/extension').activate(context);

  (async () => {
    const participant = await createConversation(host.handlerOf('birds.birder'), { model }).send('Hi.');
    await vscode.commands.executeCommand('birds.identify');
    const view = JSON.stringify(context.workspaceState.keys().map((key) => context.workspaceState.get(key)));
    const input = { question: 'Small.', command: 'identify' };
    const { content } = await vscode.lm.invokeTool('birder_ask', { input });
    console.log(JSON.stringify({ participant: participant.text, view, tool: content[0].value, warnings }));
  })();`;

const TOOL = `
  import * as vscode from 'vscode';
  import { defineTool } from 'chat-turn-machine';
  export const read = defineTool({ name: 'read', description: vscode.Uri.file('/a').path, invoke: () => '' });
  setInterval(() => {}, 1000);`;

describe('the packed commands', () => {
  let project;

  before(() => {
    project = mkdtempSync(join(tmpdir(), 'ctm-cli-'));
    cpSync(join(__dirname, '../harness/plain'), project, { recursive: true });
    const packages = [pack().tarball, 'typescript@5.6', '@types/vscode@1.100'];
    run(project, 'npm', 'install', '--prefer-offline', '--no-audit', ...packages);
  });
  after(() => rmSync(project, { recursive: true, force: true }));

  it('move a plain participant, with only the printed lines to add', () => {
    applyPrintedLines(project, run(project, 'npx', 'chat-turn-machine', 'migrate'));
    run(project, 'npx', ...TSC.split(' '));

    const register = 'chat-turn-machine/testing/register';
    const seen = JSON.parse(run(project, process.execPath, '-r', register, '-e', USE_EXTENSION));
    expect(seen.participant).to.equal('Answered: Hi. Earlier: nothing.');
    expect(seen.view).to.include('Identified: Grey.');
    expect(seen.tool).to.include('Identified: Small.').and.include('Where does it nest?');
    expect(seen.warnings).to.deep.equal([]);

    expect(run(project, join(ROOT, 'node_modules/.bin/vsce'), 'ls', '--no-dependencies'))
      .to.include('agents/birder.agent.md')
      .and.include('skills/birder-list-all/SKILL.md');
    expect(run(project, 'npx', 'chat-turn-machine', 'migrate')).to.equal(
      'No file needs to change.\n',
    );
  });

  /** Runs `manifest` in a new extension inside the project, which finds the package above it. */
  function withModule(name, files, manifest = {}) {
    const cwd = mkdtempSync(join(project, 'extension-'));
    for (const [path, text] of Object.entries({
      ...files,
      'package.json': JSON.stringify(manifest),
    })) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
    const bin = join(project, 'node_modules/.bin/chat-turn-machine');
    return {
      run: (...flags) => spawnSync(bin, ['manifest', name, ...flags], { cwd, encoding: 'utf8' }),
      read: () => JSON.parse(readFileSync(join(cwd, 'package.json'), 'utf8')),
    };
  }

  for (const [kind, [name, files, manifest]] of Object.entries({
    TypeScript: ['tools.ts', { 'tools.ts': TOOL }],
    'TypeScript with path aliases': [
      'tools.ts',
      {
        'tools.ts': "export * from '~/read';",
        'lib/read.ts': TOOL,
        'tsconfig.json': '{ "compilerOptions": { "paths": { "~/*": ["./lib/*"] } } }',
      },
    ],
    'TypeScript in a package of ES modules': [
      'tools.ts',
      { 'tools.ts': "export * from './read.js'; await 0;", 'read.ts': TOOL },
      { type: 'module' },
    ],
    'an .mjs file': ['tools.mjs', { 'tools.mjs': TOOL }],
  })) {
    it(`write the manifest from ${kind}, and end though it left a timer`, () => {
      const extension = withModule(name, files, manifest);
      expect(extension.run()).to.include({ status: 0, stdout: 'Added read.\n', stderr: '' });
      expect(extension.read().contributes.languageModelTools[0].modelDescription).to.equal('/a');
    });
  }

  it('exit with 1 if the manifest differs, or a module throws or never finishes', () => {
    const stale = withModule('tools.ts', { 'tools.ts': TOOL }).run('--check');
    expect([stale.status, stale.stdout.includes('+++ package.json')]).to.deep.equal([1, true]);
    for (const [source, error] of [
      ['throw new Error("No key.")', 'a.mjs could not be loaded: No key.'],
      ['await new Promise(() => {})', 'A module never finished loading.'],
    ]) {
      const outcome = withModule('a.mjs', { 'a.mjs': source }).run();
      expect(outcome).to.include({ status: 1, stderr: `error: ${error}\n` });
    }
  });
});
