import { expect } from 'chai';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { screenshot } from './chatView';
import { VERSIONS } from './codeServer';
import { useVSCode } from './session';

const files = { 'notes.txt': 'The code word is heron.' };

describe('the example extension', () => {
  const code = useVSCode({ files });

  it('runs a tool, answers, and after a reload knows the call without running it again', async () => {
    await code.chat.type('@guide What is in notes.txt?');
    await code.chat.shows('The code word is heron.');
    await code.chat.unfold();
    await code.chat.response().getByText('Reading a file').first().waitFor();

    await code.reload('turnRecord');
    writeFileSync(code.inWorkspace('notes.txt'), 'The code word is now stork.');
    await code.chat.shows('heron');
    await code.chat.type('@guide What did you read earlier?');
    await code.chat.shows('With no new call');

    const { requests, problems } = await code.call('seen');
    const lines = requests.findLast((request) => request.at(-1).includes('earlier'));
    expect(lines.slice(1, 4)).to.deep.equal([
      'user: What is in notes.txt?',
      'assistant: [call guide_read_file {"path":"notes.txt"}]',
      'user: [result] The code word is heron.',
    ]);
    expect(lines[4]).to.match(/^assistant: A call gave one line[^]*heron/);
    expect([requests.join().includes('stork'), problems]).to.deep.equal([false, []]);
    expect(await code.chat.response().innerText()).not.to.match(
      /Reading a file|Completed \d+ step/,
    );
  });

  const contentOf = (file) =>
    existsSync(code.inWorkspace(file)) && readFileSync(code.inWorkspace(file), 'utf8');
  const choice = (label) =>
    code.page.locator('.interactive-session').getByRole('button', { name: label }).last();

  it('asks in the chat before it writes, and goes on from Allow after a reload', async () => {
    await code.call('run', 'workbench.action.chat.newChat');
    const write = {
      call: 'guide_write_file',
      input: { path: 'notes.txt', content: 'buy `milk` [a](b)' },
    };
    await code.call('script', [{ call: 'guide_read_file', input: { path: 'notes.txt' } }, write]);
    await code.chat.type('@guide Replace my notes');
    await code.chat.shows('This would replace an existing file');
    await code.chat.shows('"content": "buy `milk` [a](b)"');
    await choice('Allow').waitFor();
    await screenshot(code.page, 'a write waits');

    await code.reload('checkpoint');
    writeFileSync(code.inWorkspace('notes.txt'), 'Changed meanwhile.');
    await code.call('script', ['Replaced.']);
    const link = code.chat.response().getByRole('link', { name: 'Allow' });
    await link.waitFor();
    await screenshot(code.page, 'a write waits after a reload');
    await link.click();
    // The question named the file's size, which is another now.
    await code.chat.shows('This has changed since you were asked');
    expect(contentOf('notes.txt')).to.equal('Changed meanwhile.');
    await choice('Allow').click();
    await code.chat.shows('Replaced.');
    expect(contentOf('notes.txt')).to.equal(write.input.content);
    const { requests, problems, result } = await code.call('seen');
    expect([requests.length, problems, result]).to.deep.equal([1, [], undefined]);
    expect(
      requests[0].slice(2).map((line) => line.replace(/ \{.*| (The code).*/, ' $1')),
    ).to.deep.equal([
      'user: Replace my notes',
      'assistant: [call guide_read_file ',
      'user: [result] The code',
      'assistant: [call guide_write_file ',
      'user: [result] Wrote notes.txt.',
    ]);
  });

  for (const [what, act, answer] of [
    ['Skip', () => choice('Skip').click(), 'The user did not allow it'],
    ['another question', () => code.chat.type('@guide What is in notes.txt?'), 'guide_read_file'],
  ]) {
    it(`writes nothing after ${what}`, async () => {
      await code.call('run', 'workbench.action.chat.newChat');
      await code.call('script');
      await code.chat.type('@guide Write no.txt: buy milk');
      await code.chat.shows('This creates a new file.');
      await act();
      await code.chat.shows(answer);
      expect(contentOf('no.txt')).to.equal(false);
    });
  }

  it('describes a file from a command, with typed output', async () => {
    writeFileSync(code.inWorkspace('birds.txt'), 'Herons [wade](command:x).\nKingfishers dive.');
    await code.call('attach', { file: 'birds.txt' });
    await code.call('configure', 'workspace-guide.model', 'Scripted (no AI)');
    const running = code.call('run', 'workspace-guide.describeFile');
    const dialog = code.page.locator('.monaco-dialog-box');
    expect(await dialog.innerText())
      .to.include('It begins: Herons [wade](command:x).')
      .and.include('Keywords: Kingfishers, command, Herons');
    await running;
  });
});

for (const version of VERSIONS) {
  describe(`the example's minified .vsix, alone in VS Code ${version}`, () => {
    const code = useVSCode({ version, files, fixture: false });

    it(`answers with its own scripted model in ${version}`, async () => {
      await code.chat.pickModel('Scripted (no AI)');
      await code.chat.type('@guide Search for "code word"');
      await code.chat.shows('notes.txt:1: The code word is heron.');
    });
  });
}
