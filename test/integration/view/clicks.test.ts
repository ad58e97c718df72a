import { expect } from 'chai';
import vscode = require('vscode');
import { host } from '../../../src/testing';
import { openView } from '../../support/view';

const OPEN_CHAT = 'workbench.action.chat.open';
const trusted = (text, isTrusted) => Object.assign(new vscode.MarkdownString(text), { isTrusted });

function recordCommands(...names) {
  const runs = [];
  for (const name of names) {
    vscode.commands.registerCommand(name, (...args) => void runs.push([name, ...args]));
  }
  return runs;
}

/** A view with one turn, whose answer `write` has written. */
async function answerWith(write, options = {}) {
  const handler = ({ prompt }, { history }, stream) =>
    void (history.length ? stream.markdown(prompt) : write(stream));
  const shown = await openView({ handler, ...options });
  await shown.send('Hi');
  const post = (message) => shown.page.post({ turn: shown.page.turns[0].id, ...message });
  const follow = (block, href) => post({ type: 'link', block, href });
  return Object.assign(shown, { post, follow });
}

describe('a click in the view', () => {
  it('runs a command link only from markdown that has it and trusts it', async () => {
    const runs = recordCommands('a', 'b', 'c');
    const shown = await answerWith((stream) => {
      stream.markdown('[x](command:a)');
      stream.markdown(trusted('[x](command:a) [x](command:b)', { enabledCommands: ['a'] }));
      stream.markdown(trusted('[x](command:b)', true));
      stream.markdown('[x](command:c)');
    });
    for (const block of [-1, 0, 1, 2, 3, 4]) {
      for (const name of 'abc') await shown.follow(block, `command:${name}?[${block}]`);
    }
    expect(runs).to.deep.equal([
      ['a', 1],
      ['b', 2],
    ]);
  });

  it('runs a command link in the welcome only if that trusts it', async () => {
    const runs = recordCommands('a', 'b');
    const markdown = trusted('[x](command:a) [x](command:b)', { enabledCommands: ['a'] });
    const shown = await answerWith(() => {}, { welcome: { markdown } });
    for (const name of 'ab') {
      await shown.post({ type: 'link', turn: 0, block: 0, href: `command:${name}` });
    }
    expect(runs).to.deep.equal([['a']]);
  });

  it("runs a button with the handler's command and arguments, and by no link", async () => {
    const runs = recordCommands('a', 'b');
    const argument = new Map();
    const button = { title: 'Go', command: 'a', arguments: [argument] };
    const shown = await answerWith((stream) => stream.button(button));
    const [{ action: key }] = shown.data.blocks[0].items;
    for (const href of [key, `anchor:${key}`, key.replace('item', 'anchor')]) {
      await shown.follow(0, href);
    }
    for (const message of [null, 'a', { type: 'run' }]) await shown.page.post(message);
    await shown.post({ type: 'action', key: 'b' });
    expect(runs).to.deep.equal([]);
    await shown.post({ type: 'action', key, command: 'b', args: [1] });
    expect(runs).to.have.length(1);
    expect(runs[0]).to.have.ordered.members(['a', argument]);
  });

  it('opens files from the workspace, but nothing on another host or of another scheme', async () => {
    const runs = recordCommands('vscode.open');
    const folder = host.openFolder('/project');
    const shown = await answerWith((stream) => stream.markdown('Text.'));
    const refused = ['file://host/a', 'file:////host/a', '//host/a', '/%5Chost/a', 'vscode://a/b'];
    for (const href of [...refused, 'src/a%20b.ts#L3-L5']) await shown.follow(0, href);
    expect(runs.map(([, uri, { selection }]) => [uri.path, selection.start.line])).to.deep.equal([
      [`${folder.path}/src/a b.ts`, 2],
    ]);
  });

  it('says why a button failed, until the next click', async () => {
    const shown = await answerWith((stream) => stream.button({ title: 'Go', command: 'gone' }));
    await shown.click('Go');
    expect(shown.notice).to.include("command 'gone' not found");
    await shown.send('Next');
    expect(shown.notice).to.equal(undefined);
  });

  it('asks here for a button that opens the chat with its name, and passes on others', async () => {
    const runs = recordCommands(OPEN_CHAT);
    const targets = ['@other Hi', { query: '@guide Half', isPartialQuery: true }, '@guide Whole'];
    const write = (stream) =>
      targets.forEach((one, index) =>
        stream.button({ title: `${index}`, command: OPEN_CHAT, arguments: [one] }),
      );
    const shown = await answerWith(write, { participant: 'guide' });
    for (const label of '012') await shown.click(label);
    expect([runs, shown.draft, shown.last.text]).to.deep.equal([
      [[OPEN_CHAT, '@other Hi']],
      'Half',
      'Whole',
    ]);
  });

  describe('on a block of code', () => {
    const ANSWER = '1. Run:\n   ```SQL\n   SELECT 1\n   FROM birds\n   ```\n\n```js\nlet a;\n```';
    const withActions = (...codeActions) =>
      answerWith((stream) => stream.markdown(ANSWER), { codeActions });

    it("gives the author's action the code, in its languages only", async () => {
      const runs = [];
      const run = (block) => runs.push(block);
      const shown = await withActions({ title: 'Run', languages: ['sql'], run });
      await shown.click('Run');
      await shown.post({ type: 'code', key: '0', code: 'let a;', language: 'js' });
      await shown.post({ type: 'code', key: '0', code: 'DROP TABLE birds', language: 'sql' });
      expect(runs).to.deep.equal([{ code: 'SELECT 1\nFROM birds', language: 'sql' }]);
    });

    it('shows the error of an action, and the chat goes on', async () => {
      const run = () => Promise.reject(new Error('No connection.'));
      const shown = await withActions({ title: 'Run', run });
      await shown.click('Run');
      expect(shown.notice).to.equal('No connection.');
      await shown.send('Next');
      expect(shown.last.text).to.equal('Next');
    });

    it('shows only the start of a long error', async () => {
      const run = () => Promise.reject(new Error('row '.repeat(100_000)));
      const shown = await withActions({ title: 'Run', run });
      await shown.click('Run');
      expect(shown.notice).to.match(/^row row .{400,500}…$/);
    });

    it('inserts it at the cursor, or says that there is none', async () => {
      const shown = await withActions();
      await shown.click('Insert at Cursor');
      expect(shown.notice).to.include('Open a file');
      const document = host.openEditor(vscode.Uri.parse('untitled:a'), 'one two');
      await vscode.window.showTextDocument(document, { selection: new vscode.Range(0, 4, 0, 7) });
      await shown.click('Insert at Cursor');
      expect(document.getText()).to.equal('one let a;');
    });

    it("opens it in a new editor, by VS Code's name for its language", async () => {
      host.contribute({ contributes: { languages: [{ id: 'javascript', extensions: ['.js'] }] } });
      await (await withActions()).click('Open in New Editor');
      const { document } = vscode.window.activeTextEditor;
      expect([document.getText(), document.languageId]).to.deep.equal(['let a;', 'javascript']);
    });
  });
});
