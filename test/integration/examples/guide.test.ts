import { expect } from 'chai';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import manifest from '../../../examples/package.json';
import { createHandler } from '../../../examples/src/participant';
import { ask, listFolder, readFile, search } from '../../../examples/src/tools';
import { registerTools } from '../../../src';
import { createConversation, host } from '../../../src/testing';
import { callsOf, folderWith, logged, scripted } from '../../support/chat';
import { invoke } from '../../support/hosts';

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
    registerTools([ask, listFolder, readFile, search]);
    const chat = createConversation(createHandler({}), { model: scripted([calls, 'Done.']) });
    const { record } = await chat.send('Go');
    return callsOf(record.paused ? (await chat.send('Allow')).record : record);
  }

  it('answers behind its tool, which package.json declares as the code defines it', async () => {
    host.openFolder(at('project').fsPath);
    host.contribute(manifest);
    const model = scripted([{ call: 'guide_read_file', input: { path: 'README.md' } }, 'A heron.']);
    host.addModel(model);
    const warnings = await logged('warn', () => registerTools([ask, listFolder, readFile, search]));
    expect(warnings).to.deep.equal([]);
    expect(await invoke('guide_ask', { question: 'What is this?' })).to.match(/^A heron\./);
    expect(model.requests[1].lines).to.include('user: [result] # Heron');
  });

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

  it('searches a file of over a megabyte, and names one that it must skip', async () => {
    writeFileSync(at('project/big.log').fsPath, `${'line\n'.repeat(300_000)}a stork`);
    writeFileSync(at('project/image.bin').fsPath, Buffer.from([0, 1]));
    const [{ result }] = await results({ call: 'guide_search', input: { text: 'stork' } });
    expect(result.split('\n')).to.deep.equal([
      'big.log:300001: a stork',
      'Files that were skipped: 1',
      'image.bin: The file is not UTF-8 text.',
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
