import { expect } from 'chai';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../../support/bundle';
import { pack, run } from './run';

const EXAMPLE = join(ROOT, 'examples/sqlite');

describe('the SQLite example, with the packed package', () => {
  let project;
  const runScript = (name, ...args) => run(project, 'npm', 'run', '--silent', name, '--', ...args);

  before(() => {
    project = mkdtempSync(join(tmpdir(), 'ctm-sqlite-'));
    const filter = (path) => !/^.(node_modules|dist)$/.test(path.slice(EXAMPLE.length));
    cpSync(EXAMPLE, project, { recursive: true, filter });
    run(project, 'npm', 'pkg', 'set', `dependencies.chat-turn-machine=file:${pack().tarball}`);
    run(project, 'npm', 'install', '--prefer-offline', '--no-audit');
  });
  after(() => rmSync(project, { recursive: true, force: true }));

  it('has under 250 lines of its own code, comments and blank lines included', () => {
    const source = readdirSync(join(project, 'src'))
      .map((name) => readFileSync(join(project, 'src', name), 'utf8'))
      .join('');
    expect(source.split('\n').length).to.be.below(250);
  });

  it('passes its tests under vitest', () => {
    const { numPassedTests, numTotalTests } = JSON.parse(runScript('test', '--reporter', 'json'));
    expect(numPassedTests).to.equal(numTotalTests).and.be.above(10);
  });

  it('has the tools in its manifest that the command writes', () => {
    expect(runScript('manifest', '--check')).to.include('package.json is up to date.');
  });

  it('compiles, and bundles into one file that holds SQLite', () => {
    runScript('typecheck');
    runScript('build');
    expect(readdirSync(join(project, 'dist'))).to.deep.equal(['extension.js']);
    // The start of a WebAssembly module, in base64 or as text.
    const bundle = readFileSync(join(project, 'dist/extension.js'), 'utf8');
    expect(/AGFzbQ|(\0|\\0|\\x00)asm/.test(bundle)).to.equal(true);
  });
});
