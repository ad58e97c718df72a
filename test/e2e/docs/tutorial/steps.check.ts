import { expect } from 'chai';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ROOT } from '../../../support/bundle';
import { takePrintedSteps } from '../../../support/cli';
import { run } from '../../package/run';
import { readSteps } from './readSteps';

describe('a reader of the tutorial', function () {
  this.bail(true);
  const printed = {};
  let scratch, project;

  before(() => {
    scratch = mkdtempSync(join(tmpdir(), 'ctm-tutorial-'));
    project = join(scratch, 'notes');
    mkdirSync(project);
    run(ROOT, 'npm', 'pack', '--silent', '--pack-destination', scratch);
  });
  after(() => rmSync(scratch, { recursive: true, force: true }));

  for (const { title, actions } of readSteps()) {
    it(`follows "${title}"`, () => {
      expect(actions).not.to.deep.equal([]);
      for (const { path, text, command } of actions) {
        if (path) {
          mkdirSync(dirname(join(project, path)), { recursive: true });
          writeFileSync(join(project, path), text);
        } else if (!command.startsWith('code ')) {
          // The last test stands for that command, with a VS Code that it can drive.
          printed[command] = run(project, 'sh', '-c', command.replace('/path/to', scratch));
        }
      }
    });
  }

  it('has a test that ran, and a VSIX that passed its check', () => {
    expect(printed['npm test']).to.match(/\bpass 1\b/);
    expect(Object.values(printed).at(-1)).to.include('has every agent, skill and icon');
  });

  it('gets the same code from the steps that migrate printed as from the page', () => {
    const path = 'src/extension.ts';
    const [before, after] = readSteps()
      .flatMap(({ actions }) => actions)
      .filter((action) => action.path === path);
    writeFileSync(join(project, path), before.text);
    takePrintedSteps(project, printed['npx chat-turn-machine migrate']);
    expect(readFileSync(join(project, path), 'utf8')).to.equal(after.text);
  });

  it('can add the tests of the guide to testing, and they run too', () => {
    const guide = readFileSync(join(ROOT, 'docs/guides/testing.md'), 'utf8');
    const tests = guide
      .match(/(?<=^```ts\n)[^]*?(?=^```$)/gm)
      .filter((code) => /node:test/.test(code));
    tests.forEach((code, index) =>
      writeFileSync(join(project, `test/guide${index}.test.ts`), code),
    );
    expect(run(project, 'npm', 'test')).to.match(/\bpass 3\b/);
    run(project, 'npx', 'tsc');
  });

  // Installing needs the network, and VS Code must not have it. So this part has its own process.
  it('can use the extension in VS Code in all three ways', () => {
    const mocha = ['mocha', '--no-config', '--require', 'tsx/cjs', '--timeout', '600000'];
    const offline = ['tsx', 'test/e2e/vscode/offline.ts', 'npx', ...mocha];
    const spec = join(__dirname, 'inVSCode.ts');
    const vsix = join(project, 'notes-0.0.1.vsix');
    const output = run(ROOT, 'env', `TUTORIAL_VSIX=${vsix}`, 'npx', ...offline, spec);
    console.log(output);
    expect(output).to.include('3 passing');
  });
});
