import { expect } from 'chai';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import manifest from '../../examples/package.json';
import { createHandler } from '../../examples/src/participant';
import { registerTools } from '../../examples/src/tools';
import { createConversation, host } from '../../src/testing';
import { callsOf, folderWith, scripted } from '../support/chat';

describe('the example', () => {
  let at;
  beforeEach(() => {
    at = folderWith({
      'project/README.md': '# Heron',
      'project/src/a.ts': 'const heron = 1;',
      'secret.txt': 'heron outside',
    });
    symlinkSync(at().fsPath, at('project/out').fsPath);
  });

  async function results(...calls) {
    host.openFolder(at('project').fsPath);
    host.contribute(manifest);
    host.answerDialogs(() => 'Allow');
    registerTools();
    const chat = createConversation(createHandler({}), { model: scripted([calls, 'Done.']) });
    return callsOf((await chat.send('Go')).record);
  }

  it('lists, reads and searches the workspace', async () => {
    const calls = await results(
      { call: 'guide_list_folder' },
      { call: 'guide_read_file', input: { path: './src/a.ts' } },
      { call: 'guide_search', input: { text: 'HERON' } },
    );
    expect(calls.map(({ result }) => result)).to.deep.equal([
      'README.md\nout/\nsrc/',
      'const heron = 1;',
      'README.md:1: # Heron\nsrc/a.ts:1: const heron = 1;',
    ]);
  });

  it('reads and writes nothing outside it', async () => {
    const paths = [
      '../secret.txt',
      'src/../../secret.txt',
      '..\\secret.txt',
      at('secret.txt').fsPath,
      'out/secret.txt',
    ];
    const calls = await results(
      ...paths.flatMap((path) => [
        { call: 'guide_read_file', input: { path } },
        { call: 'guide_write_file', input: { path, content: 'x' } },
      ]),
      { call: 'guide_list_folder', input: { path: 'out' } },
    );
    for (const { result } of calls) {
      expect(result).to.match(/not inside the workspace|symbolic link/);
    }
    expect(readFileSync(at('secret.txt').fsPath, 'utf8')).to.equal('heron outside');
  });

  it('runs two turns in the terminal, and writes their page', () => {
    const output = execFileSync(
      process.execPath,
      ['-r', 'tsx/cjs', 'examples/terminal.ts', at('project').fsPath],
      { encoding: 'utf8' },
    );
    const [intro, first, second] = output.split('\n> ');
    expect(intro).to.include('The model is scripted');
    expect(first).to.match(/\[render\][^]*\[invokeTools\][^]*# Heron\n {2}\[done\]/);
    expect(second).to.include('# Heron').and.not.include('[invokeTools]');
    const [, page] = /browser: (.*)/.exec(second);
    expect(existsSync(page)).to.equal(true);
    rmSync(dirname(page), { recursive: true });
  });
});
