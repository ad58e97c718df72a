import { expect } from 'chai';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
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

  for (const [choice, file, answer] of [
    ['Allow', 'yes.txt', 'Wrote yes.txt'],
    ['Cancel', 'no.txt', 'The user did not allow it'],
  ]) {
    it(`asks before it writes a file, and the user chooses ${choice}`, async () => {
      await code.chat.type(`@guide Write ${file}: buy milk`);
      const dialog = code.page.locator('.monaco-dialog-box', { hasText: 'guide_write_file' });
      expect(await dialog.innerText())
        .to.include(file)
        .and.include('buy milk');
      expect(existsSync(code.inWorkspace(file))).to.equal(false);
      await dialog.getByRole('button', { name: choice, exact: true }).click();
      await code.chat.shows(answer);
      const written =
        existsSync(code.inWorkspace(file)) && readFileSync(code.inWorkspace(file), 'utf8');
      expect(written).to.equal(choice === 'Allow' && 'buy milk');
    });
  }
});

for (const version of ['1.139', '1.109']) {
  describe(`the example's minified .vsix, alone in VS Code ${version}`, () => {
    const code = useVSCode({ version, files, fixture: false });

    it(`answers with its own scripted model in ${version}`, async () => {
      await code.chat.pickModel('Scripted (no AI)');
      await code.chat.type('@guide Search for "code word"');
      await code.chat.shows('notes.txt:1: The code word is heron.');
    });
  });
}
