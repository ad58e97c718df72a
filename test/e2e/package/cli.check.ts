import { expect } from 'chai';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { MANIFEST, OPENERS, REGISTRATIONS } from '../../integration/cli/shapes';
import { ROOT } from '../../support/bundle';
import { takePrintedSteps } from '../../support/cli';
import { pack, run } from './run';

const STRICT = {
  module: 'node16',
  target: 'es2022',
  noEmit: true,
  strict: true,
  exactOptionalPropertyTypes: true,
  noUncheckedIndexedAccess: true,
  noUnusedLocals: true,
  skipLibCheck: true,
};

const TOOL = `
  import * as vscode from 'vscode';
  import { defineTool } from 'chat-turn-machine';
  export const read = defineTool({ name: 'read', description: vscode.Uri.file('/a').path, invoke: () => '' });
  setInterval(() => {}, 1000);`;

describe('the packed commands', () => {
  let project;

  before(() => {
    project = mkdtempSync(join(tmpdir(), 'ctm-cli-'));
    writeFileSync(join(project, 'package.json'), '{}');
    const packages = [pack().tarball, 'typescript@5.6', '@types/vscode@1.100'];
    run(project, 'npm', 'install', '--prefer-offline', '--no-audit', ...packages);
  });
  after(() => rmSync(project, { recursive: true, force: true }));

  /** A new extension inside the project, which finds the packages above it. */
  function createExtension(files, manifest = {}) {
    const cwd = mkdtempSync(join(project, 'extension-'));
    for (const [path, text] of Object.entries({
      ...files,
      'package.json': JSON.stringify(manifest),
    })) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
    return cwd;
  }

  const getBin = () => join(project, 'node_modules/.bin/chat-turn-machine');

  it('print steps after which each kind of source compiles strictly', () => {
    const all = [
      ...Object.values(REGISTRATIONS),
      ...Object.values(OPENERS).map((one) => one.files),
    ];
    for (const files of all) {
      const folder = createExtension(files, MANIFEST);
      takePrintedSteps(folder, run(folder, getBin(), 'migrate'));
    }
    const config = { compilerOptions: STRICT, include: ['extension-*/src'] };
    writeFileSync(join(project, 'strict.json'), JSON.stringify(config));
    const compiled = run(project, 'npx', 'tsc', '--project', 'strict.json', '--listFiles');
    expect(compiled.match(/chatViews\.ts$/gm)).to.have.length.above(Object.keys(OPENERS).length);
  });

  function withModule(name, files, manifest, hasTsx) {
    const cwd = createExtension(files, manifest);
    if (hasTsx) {
      mkdirSync(join(cwd, 'node_modules'));
      symlinkSync(join(ROOT, 'node_modules/tsx'), join(cwd, 'node_modules/tsx'));
    }
    return {
      run: (...flags) =>
        spawnSync(getBin(), ['manifest', name, ...flags], { cwd, encoding: 'utf8' }),
      read: () => JSON.parse(readFileSync(join(cwd, 'package.json'), 'utf8')),
    };
  }

  for (const [kind, [name, files, manifest, hasTsx]] of Object.entries({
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
      { 'tools.ts': "export * from './read.js';", 'read.ts': TOOL },
      { type: 'module' },
    ],
    "an ES module that awaits at its top, with the author's tsx": [
      'tools.ts',
      { 'tools.ts': "export * from './read.js'; await 0;", 'read.ts': TOOL },
      { type: 'module' },
      true,
    ],
    'an .mjs file': ['tools.mjs', { 'tools.mjs': TOOL }],
  })) {
    it(`write the manifest from ${kind}, and end though it left a timer`, () => {
      const extension = withModule(name, files, manifest, hasTsx);
      expect(extension.run()).to.include({ status: 0, stdout: 'Added read.\n', stderr: '' });
      expect(extension.read().contributes.languageModelTools[0].modelDescription).to.equal('/a');
    });
  }

  it('ask for tsx if only that can run a module', () => {
    expect(withModule('a.mts', { 'a.mts': `${TOOL} await 0;` }).run()).to.include({
      status: 1,
      stderr:
        'error: a.mts could not be loaded: a.mts runs only as an ES module. Run "npm install --save-dev tsx".\n',
    });
  });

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
