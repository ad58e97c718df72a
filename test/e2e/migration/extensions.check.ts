// Three extensions, each with another build. Their author installs the packed package, runs
// `migrate`, and does only what it prints.
import { expect } from 'chai';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { ROOT } from '../../support/bundle';
import { takePrintedSteps } from '../../support/cli';
import { pack, run } from '../package/run';

const PASSED = 'has every agent, skill and icon that it contributes.\n';

describe('an author who follows migrate', function () {
  this.bail(true);
  const packed = [];
  let scratch;

  before(() => {
    scratch = mkdtempSync(join(tmpdir(), 'ctm-migration-'));
    mkdirSync(join(scratch, 'bin'));
    symlinkSync(join(ROOT, 'node_modules/.bin/vsce'), join(scratch, 'bin/vsce'));
  });
  after(() => rmSync(scratch, { recursive: true, force: true }));

  /** @param install The command that installs the library, given the tarball's name. */
  function migrate(build, install) {
    const folder = join(scratch, build);
    const tarball = basename(pack().tarball);
    cpSync(join(__dirname, build), folder, { recursive: true });
    cpSync(pack().tarball, join(folder, tarball));
    // Of this repository's programs, the author has only vsce.
    const PATH = process.env.PATH.split(delimiter).filter((path) => !path.startsWith(ROOT));
    const sh = (command) =>
      run(
        folder,
        'env',
        `PATH=${[join(scratch, 'bin'), ...PATH].join(delimiter)}`,
        'sh',
        '-c',
        `${command} 2>&1`,
      );

    sh(`${install(tarball)} --prefer-offline --no-audit`);
    const output = sh('npx chat-turn-machine migrate');
    const command = takePrintedSteps(folder, output);
    const vsix = join(folder, command.split(' ').at(-1));
    packed.push(vsix);
    return { folder, vsix, output, check: () => (sh('npm run package'), sh(command)) };
  }

  it("ships with tsc alone, with the library under the original's name", () => {
    const { vsix, check } = migrate(
      'tsc',
      (tarball) => `npm install @vscode/chat-extension-utils@file:${tarball}`,
    );
    expect(check()).to.equal(`ferns-1.0.0.vsix ${PASSED}`);
    // With no bundler, it holds the library and all that it depends on.
    expect(statSync(vsix).size).to.be.below(2_000_000);
  });

  it('ships with esbuild, once the new folders are among the files that its build copies', () => {
    const { folder, output, check } = migrate(
      'esbuild',
      (tarball) => `npm install -D ./${tarball}`,
    );
    expect(check).to.throw(/^error: The agent .*\nerror: The skill .*rigger-tie/m);

    expect(output).to.include('as you do for a release, with agents/ and skills/ in it');
    const script = join(folder, 'build.mjs');
    const text = readFileSync(script, 'utf8');
    writeFileSync(script, text.replace("'media'", "'media', 'agents', 'skills'"));
    expect(check()).to.equal(`knots-2.0.0.vsix ${PASSED}`);
  });

  it('ships with webpack', () => {
    const { check } = migrate('webpack', (tarball) => `npm install -D ./${tarball}`);
    expect(check()).to.equal(`stars-3.0.0.vsix ${PASSED}`);
  });

  // Installing needs the network, and VS Code must not have it. So this part has its own process.
  it('has three extensions that answer in their views in VS Code', () => {
    const mocha = ['mocha', '--no-config', '--require', 'tsx/cjs', '--timeout', '600000'];
    const offline = ['tsx', 'test/e2e/vscode/offline.ts', 'npx', ...mocha];
    const spec = join(__dirname, 'inVSCode.ts');
    const output = run(ROOT, 'env', `MIGRATED=${packed.join(delimiter)}`, 'npx', ...offline, spec);
    console.log(output);
    expect(output).to.include('6 passing');
  });
});
