import { expect } from 'chai';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { RELEASE, ROOT } from '../../support/bundle';
import { run } from './run';

/** An expected type error that is gone: more programs compile than did. */
const UNUSED_EXPECT_ERROR = 2578;

const [docs, examples, types] = ['test/e2e/docs', 'test/integration/examples', 'test/api/types'];

describe(`the manual's samples and the example of the release ${RELEASE}, on today's source`, () => {
  const folder = join(ROOT, '.cache', `programs-${RELEASE}`);
  const edit = (path, old, replacement) => {
    const file = join(folder, path);
    writeFileSync(file, readFileSync(file, 'utf8').replace(old, replacement));
  };

  before(() => {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    const tar = join(folder, 'release.tar');
    const paths = ['README.md', 'docs', 'examples', 'test', 'tsconfig.json', 'package.json'];
    execFileSync('git', ['archive', '-o', tar, RELEASE, ...paths], { cwd: ROOT });
    execFileSync('tar', ['-xf', tar], { cwd: folder });
    for (const name of ['src', 'machines']) {
      cpSync(join(ROOT, name), join(folder, name), { recursive: true });
    }
    // The release's tests take this one constant from inside the library.
    edit(
      'test/support/chat.ts',
      /^import \{ DEFAULT_STALL_MS .*/m,
      'const DEFAULT_STALL_MS = 3e5;',
    );

    // The changelog's steps: write the manifest again, and build no partial `TurnView` by hand.
    const cli = ['-r', 'tsx/cjs', '-r', '../src/testing/register.ts', '../src/cli/main.ts'];
    run(join(folder, 'examples'), process.execPath, ...cli, 'manifest', 'src/tools.ts');
    edit(`${types}/api.tsx`, /^export function byHand[^]*?^}/m, '');
  });

  it('pass the tests that the release had for them', () => {
    const requires = ['tsx/cjs', './src/testing/register.ts', './test/support/hooks.ts'].flatMap(
      (one) => ['-r', one],
    );
    const specs = [`${docs}/recipes.test.tsx`, `${examples}/*.test.ts`];
    const args = ['--no-config', '--timeout', '60000', ...requires, ...specs];
    expect(run(folder, join(ROOT, 'node_modules/.bin/mocha'), ...args)).to.match(/\d\d passing/);
  });

  it('compile', () => {
    const list = (path) => readdirSync(join(folder, path)).map((name) => join(folder, path, name));
    // The tests above have written each sample to a file.
    const files = [...list(`${docs}/generated`), join(folder, types, 'api.tsx')];
    const { options } = ts.getParsedCommandLineOfConfigFile(
      join(folder, 'tsconfig.json'),
      {},
      ts.sys,
    );
    const program = ts.createProgram([...files, join(folder, docs, 'handler.d.ts')], {
      ...options,
      types: ['node', 'mocha'],
      declaration: false,
      noEmit: true,
    });
    const errors = files
      .flatMap((file) => program.getSemanticDiagnostics(program.getSourceFile(file)))
      .filter(({ code }) => code !== UNUSED_EXPECT_ERROR);
    expect(ts.formatDiagnostics(errors, ts.createCompilerHost({}))).to.equal('');
    expect(files.length).to.be.above(15);
  });
});
