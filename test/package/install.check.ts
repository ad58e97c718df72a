import { expect } from 'chai';
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../support/bundle';

const ALIAS = '@vscode/chat-extension-utils';

function run(cwd, command, ...args) {
  // The outer npm's settings would point the inner one back at this checkout.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(config_(local_)?prefix|package)/.test(name),
    ),
  );
  try {
    return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  } catch (error) {
    throw new Error(`${command} ${args.join(' ')}\n${error.stdout}${error.stderr}`, {
      cause: error,
    });
  }
}

describe('the package', () => {
  let scratch, packed, sources;

  before(() => {
    scratch = mkdtempSync(join(tmpdir(), 'ctm-package-'));
    [packed] = JSON.parse(
      run(ROOT, 'npm', 'pack', '--json', '--silent', '--pack-destination', scratch),
    );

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
      tarball: `file:${join(scratch, packed.filename)}`,
      git: `git+file://${repository}`,
    };
  });
  after(() => rmSync(scratch, { recursive: true, force: true }));

  it('holds only what users need', () => {
    const others = packed.files
      .map(({ path }) => path)
      .filter((path) => !/^dist\/(src|machines)\/.*\.(js|d\.ts)$/.test(path));
    expect(others).to.have.members(['LICENSE', 'README.md', 'package.json']);
  });

  it('is clean by publint and attw', () => {
    const tarball = join(scratch, packed.filename);
    expect(run(ROOT, 'npx', 'publint', 'run', '--strict', tarball)).to.include('All good');
    expect(run(ROOT, 'npx', 'attw', tarball)).to.include('No problems found');
  });

  for (const source of ['tarball', 'git']) {
    for (const name of ['chat-turn-machine', ALIAS]) {
      it(`installs from ${source} as ${name}, where a participant compiles and runs`, () => {
        const project = join(scratch, `${source}-${name.length}`);
        mkdirSync(project);
        const dependencies = {
          [name]: sources[source],
          typescript: '5.6',
          '@types/vscode': '1.95',
        };
        writeFileSync(
          join(project, 'package.json'),
          JSON.stringify({ private: true, dependencies }),
        );
        const install = (...more) =>
          run(project, 'npm', 'install', '--prefer-offline', '--no-audit', ...more);
        install();

        const fixture = (file) => readFileSync(join(__dirname, 'fixtures', file), 'utf8');
        const options =
          '--strict --target es2022 --jsx react --jsxFactory vscpp --jsxFragmentFactory vscppf';
        const compile = (file, more) =>
          run(project, 'npx', 'tsc', file, ...`${options} ${more}`.split(' '));
        writeFileSync(
          join(project, 'consumer.tsx'),
          fixture('consumer.tsx').replaceAll('chat-turn-machine', name),
        );
        compile('consumer.tsx', '--module node16 --noEmit');
        compile('consumer.tsx', '--module commonjs --moduleResolution node');
        expect(JSON.parse(run(project, process.execPath, 'consumer.js'))).to.deep.equal([
          'Meow.',
          [
            'user: <persona>\ncat\n</persona>',
            'user: Hi',
            'assistant: [call purr {}]',
            'user: [result] Prr',
          ],
          ['ToolResultMetadata', 'stateDiagram-v2'],
        ]);
        if (name !== ALIAS || source !== 'tarball') return;

        // What was written for the original compiles unchanged, beside the author's prompt-tsx 0.3.
        // Two copies of prompt-tsx declare the same globals, hence skipLibCheck.
        install('@vscode/prompt-tsx@0.3.0-alpha.24');
        writeFileSync(join(project, 'participant.tsx'), fixture('participant.tsx'));
        compile('participant.tsx', '--module commonjs --noEmit --skipLibCheck');
      });
    }
  }
});
