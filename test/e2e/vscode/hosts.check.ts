import { expect } from 'chai';
import { join } from 'node:path';
import { until } from '../../support/browser';
import { screenshot } from './chatView';
import { useVSCode } from './session';

describe('one handler at every entry point', () => {
  const code = useVSCode({
    example: false,
    fixture: join(__dirname, 'hostsFixture'),
    files: { 'notes.txt': 'The code word is heron.' },
  });
  beforeEach(async () => {
    await code.call('run', 'notifications.clearAll');
    await code.call('seen');
  });

  const ask = (name, input) => code.call('invoke', `${name}_ask`, input);
  const findId = (result) => /pass conversation "(\w+)"/.exec(result)[1];
  const dialog = () => code.page.locator('.monaco-dialog-box');
  const press = (name) => dialog().getByRole('button', { name, exact: true }).click();
  const writes = async () => (await code.call('seen')).writes;
  const WRITE = 'Call hosts_write {"sql":"DELETE FROM birds"}';

  for (const name of ['library', 'plain']) {
    it(`the ${name} handler answers alike in all three, and remembers after a reload`, async () => {
      await code.call('run', 'workbench.action.chat.newChat');
      let conversation;
      async function askAll(question) {
        const participant = await code.call('ask', `@${name} ${question}`);
        const result = await ask(name, { question, conversation });
        conversation = findId(result);
        const { text, parts } = await code.call('send', name, question);
        const all = ['Markdown', 'Anchor', 'FileTree', 'CommandButton'];
        expect(parts).to.deep.equal(name === 'plain' ? all : ['Markdown']);
        return [participant, result.split(/the notes|\n/)[0], text];
      }
      const thrice = (text) => [text, text, text];

      expect(await askAll('Call hosts_lookup')).to.deep.equal(thrice('The tool said: heron'));
      expect((await code.call('seen')).lookups).to.equal(3);
      expect(await askAll(`And earlier, ${name}?`)).to.deep.equal(thrice('Earlier results: heron'));
      await code.reload(`And earlier, ${name}?`, 'Earlier results');
      await code.chat.shows('Earlier results');
      expect(await askAll('Still earlier?')).to.deep.equal(thrice('Earlier results: heron'));
      expect((await code.call('seen')).lookups).to.equal(0);
    });

    it(`the ${name} handler is not offered its own tool, and cannot call it`, async () => {
      const result = await ask(name, {
        question: `Call ${name}_ask {"question":"Call hosts_lookup"}`,
      });
      expect(result)
        .to.match(/^The tool said: /)
        .and.not.include('heron');
      const { offered, lookups } = await code.call('seen');
      expect(offered).to.include('hosts_lookup').and.not.include(`${name}_ask`);
      expect(lookups).to.equal(0);
    });
  }

  it("refuses a handler's own call of its tool, by the token that VS Code passes on", async () => {
    await code.call('run', 'workbench.action.chat.newChat');
    expect(await code.call('ask', '@outer self_ask {"question":"Hi"}')).to.match(
      /^Error: Nothing was run: this call comes from self_ask itself/,
    );
  });

  it("leaves a participant's own tool out when VS Code calls the handler", async () => {
    await code.call('ask', '@library Hello');
    expect((await code.call('seen')).offered)
      .to.include('hosts_lookup')
      .and.not.include('library_ask');
  });

  it('turns anchors and a tree into text, and a button into a notification', async () => {
    const result = await ask('plain', { question: 'Hello', files: ['notes.txt'] });
    const notes = code.inWorkspace('notes.txt');
    for (const text of [
      `the notes (${notes}:2-3)`,
      '- src/\n  - a.ts',
      'Button "Open Notes"',
      `References:\n- ${notes}`,
    ]) {
      expect(result).to.include(text);
    }
    const button = code.page
      .locator('.notifications-toasts')
      .getByRole('button', { name: 'Open Notes' });
    await button.waitFor();
    await screenshot(code.page, 'a button behind a tool');
    await button.click();
    expect(await until('the click', async () => (await code.call('seen')).clicks[0])).to.equal(
      notes,
    );
  });

  it("goes on with the calling chat's conversation, and starts another in a new chat", async () => {
    const through = (question) =>
      code.call('ask', `@outer library_ask ${JSON.stringify({ question })}`);
    await code.call('run', 'workbench.action.chat.newChat');
    await through('Call hosts_lookup');
    expect(await through('And earlier?')).to.include('Earlier results: heron');
    await code.call('run', 'workbench.action.chat.newChat');
    expect(await through('And earlier?')).to.include('Earlier results: none');
  });

  it('delivers an answer of 50 KB whole, in pages, from one run', async () => {
    const pages = [await ask('library', { question: 'Make it long' })];
    await code.call('seen');
    for (let next; (next = /and conversation "(.*)"\.\]$/.exec(pages.at(-1)));) {
      pages.push(await ask('library', { question: 'next', conversation: next[1] }));
    }
    const whole = await code.call('longAnswer');
    expect(Buffer.byteLength(whole)).to.be.above(50_000);
    expect(pages.map((page) => page.replace(/\n\n\[Page .*$/, '')).join('')).to.equal(whole);
    for (const page of pages) expect(Buffer.byteLength(page)).to.be.below(8192);
    expect((await code.call('seen')).offered).to.deep.equal([]);
  });

  for (const name of ['library', 'copying']) {
    it(`only a person approves a call of the ${name} handler`, async () => {
      let asking = ask(name, { question: WRITE });
      await dialog().getByText('DELETE FROM birds').waitFor();
      await screenshot(code.page, `an approval behind a tool, ${name}`);
      await code.page.keyboard.press('Escape');
      const conversation = findId(await asking);
      expect(await ask(name, { question: 'Allow', conversation })).to.include('Nothing to do.');
      expect(await writes()).to.deep.equal([]);

      asking = ask(name, { question: WRITE, conversation });
      await press('Allow');
      expect(await asking).to.include('The tool said: Written.');
      expect(await writes()).to.deep.equal([{ sql: 'DELETE FROM birds' }]);
    });
  }

  it('runs nothing on a model\'s "Allow" after a reload that took the dialog away', async () => {
    const conversation = findId(await ask('copying', { question: 'Hello' }));
    ask('copying', { question: WRITE, conversation }).catch(() => {});
    await dialog().waitFor();
    await code.reload();
    expect(await ask('copying', { question: 'Allow', conversation })).to.include('Nothing to do.');
    expect(await writes()).to.deep.equal([]);
  });

  it("asks by VS Code's own confirmation, once, and runs the repaired input", async () => {
    await code.call('run', 'workbench.action.chat.newChat');
    await code.chat.type('@outer hosts_write {"sql":"DELETE FROM birds","rows":"2"}');
    const allow = code.page
      .getByText('Allow in this Session', { exact: true })
      .filter({ visible: true });
    await allow.waitFor();
    await code.page
      .getByText('Run the tool "Write Rows"?')
      .filter({ visible: true })
      .first()
      .waitFor();
    await screenshot(code.page, 'the confirmation of a registered tool');
    expect(await writes()).to.deep.equal([]);
    await allow.click();
    await code.chat.shows('Written.');
    expect(await writes()).to.deep.equal([{ sql: 'DELETE FROM birds', rows: 2 }]);
    await code.chat.unfold();
    await code.chat
      .response()
      .getByText('Writing *all* [rows](command:hosts.click)')
      .first()
      .waitFor();
  });

  it("holds the approval of a registered agent's inner tool", async () => {
    let asking = code.call('invoke', 'hosts_agent', { task: WRITE });
    await dialog().waitFor();
    await code.page.keyboard.press('Escape');
    await asking;
    expect(await writes()).to.deep.equal([]);
    asking = code.call('invoke', 'hosts_agent', { task: WRITE });
    await press('Allow');
    expect(await asking).to.equal('The tool said: Written.');
    expect(await writes()).to.have.length(1);
  });

  it('says what is wrong with bad input', async () => {
    for (const [input, message] of [
      [{}, /question/],
      [{ question: 'Hi', command: 'fix' }, /no command "fix"/],
      [{ question: 'Hi', conversation: 'gone' }, /no conversation "gone"/],
      [{ question: 'Hi', files: ['gone.txt'] }, /"gone.txt" was not found/],
    ]) {
      expect(await ask('library', input))
        .to.match(/^Error: /)
        .and.match(message);
    }
    expect(await code.call('registerUndeclared')).to.match(/lacks "undeclared".*manifest/);
  });

  it('answers two calls at once on one conversation, one after the other', async () => {
    const conversation = findId(await ask('plain', { question: 'Hello' }));
    await Promise.all(
      [1, 2].map(() => ask('plain', { question: 'Call hosts_lookup', conversation })),
    );
    expect(await ask('plain', { question: 'earlier?', conversation })).to.include('heron, heron');
  });
});
