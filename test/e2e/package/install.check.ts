import { expect } from 'chai';
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../../support/bundle';
import { pack, run } from './run';

const ALIAS = '@vscode/chat-extension-utils';
const FIXTURES = join(__dirname, 'fixtures');
const NEWEST_TSC = require.resolve('typescript/lib/tsc.js');
const STRICT_JSX =
  '--strict --target es2022 --jsx react --jsxFactory vscpp --jsxFragmentFactory vscppf';

describe('the package', () => {
  let scratch, packed, sources;

  before(() => {
    scratch = mkdtempSync(join(tmpdir(), 'ctm-package-'));
    packed = pack();

    // A repository of the working tree as it is, committed or not.
    const repository = join(scratch, 'repository');
    for (const file of run(ROOT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard')
      .trim()
      .split('\n')) {
      if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file));
    }
    run(repository, 'git', 'init', '-q');
    run(repository, 'git', 'add', '-A');
    run(
      repository,
      'git',
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.invalid',
      'commit',
      '-qm',
      'Test',
    );
    sources = {
      tarball: `file:${packed.tarball}`,
      git: `git+file://${repository}`,
    };
  });
  after(() => rmSync(scratch, { recursive: true, force: true }));

  it('holds only what users need', () => {
    const others = packed.files
      .map(({ path }) => path)
      .filter((path) => !/^dist\/(src|machines|chunks)\/.*\.(m?js|d\.ts)$/.test(path))
      .filter((path) => !/^docs\/.*\.(md|png)$/.test(path));
    expect(packed.files.map(({ path }) => path)).to.include('docs/tutorial.md');
    expect(others).to.have.members([
      'LICENSE',
      'README.md',
      'dist/THIRD_PARTY_NOTICES.txt',
      'dist/bundle.l10n.json',
      'dist/package.json',
      'package.json',
    ]);
  });

  it('is clean by publint and attw', () => {
    const { tarball } = packed;
    // It would suggest "sideEffects", which is in dist/package.json so that it doesn't apply to src.
    const publint = ['publint', 'run', '--strict', '--level', 'warning', tarball];
    expect(run(ROOT, 'npx', ...publint)).to.include('All good');
    expect(run(ROOT, 'npx', 'attw', tarball)).to.include('No problems found');
  });

  /** A new project that depends on the package under a name. */
  function projectWith(name, source, more = {}) {
    const project = mkdtempSync(join(scratch, 'project-'));
    const dependencies = { [name]: source, typescript: '5.6', '@types/vscode': '1.100', ...more };
    writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, dependencies }));
    run(project, 'npm', 'install', '--prefer-offline', '--no-audit');
    for (const file of readdirSync(FIXTURES)) {
      const text = readFileSync(join(FIXTURES, file), 'utf8');
      writeFileSync(join(project, file), text.replaceAll('chat-turn-machine', name));
    }
    return {
      compile: (words, tsc = 'node_modules/typescript/bin/tsc') =>
        run(project, process.execPath, tsc, ...`${STRICT_JSX} ${words}`.split(' ')),
      outputOf: (file) => JSON.parse(run(project, process.execPath, file)),
    };
  }

  for (const source of ['tarball', 'git']) {
    for (const name of ['chat-turn-machine', ALIAS]) {
      it(`installs from ${source} as ${name}, where a participant compiles and runs`, () => {
        const { compile, outputOf } = projectWith(name, sources[source]);
        compile('consumer.tsx --module node16 --noEmit');
        compile('consumer.tsx --module commonjs --moduleResolution node');
        expect(outputOf('consumer.js')).to.deep.equal([
          'Meow.',
          [
            'user: <persona>\ncat\n</persona>',
            'user: Hi',
            'assistant: [call purr {}]',
            'user: [result] Prr',
          ],
          ['ToolResultMetadata', 'stateDiagram-v2'],
        ]);
      });
    }
  }

  it('gives JSX its globals in a project that never imports prompt-tsx', () => {
    const { compile } = projectWith('chat-turn-machine', sources.tarball);
    compile('noImport.tsx --module commonjs --noEmit');
    compile('noImport.tsx --module node16 --noEmit', NEWEST_TSC);
  });

  for (const version of ['0.3.0-alpha.18', '0.3.0-alpha.24', '0.4.0-alpha.5']) {
    it(`compiles with no skipLibCheck beside prompt-tsx ${version}, which renders its elements`, () => {
      const more = { '@vscode/prompt-tsx': version };
      const { compile, outputOf } = projectWith(ALIAS, sources.tarball, more);
      compile('participant.tsx ownCopy.tsx noImport.tsx --module commonjs');
      // The order in which the compiler meets the two sets of globals must not matter.
      compile('noImport.tsx ownCopy.tsx --module node16 --noEmit', NEWEST_TSC);
      const history = ['user: Hi', 'assistant: Meow.'];
      expect(outputOf('ownCopy.js')).to.deep.equal([
        [
          ...history,
          'user: <menu>\n# Today\n```\nfish\n```\n</menu>',
          'assistant: Wait. [call purr {}]',
          'user: [result] Prr',
        ],
        [...history, 'user: Again'],
      ]);
    });
  }
});
