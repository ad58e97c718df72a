import { expect } from 'chai';
import vscode = require('vscode');
import { host } from '../../../src/testing';
import { scripted } from '../../support/chat';
import { createPlainHandler } from '../../support/plainHandler';
import { createGate, openView } from '../../support/view';

const handler = ({ prompt }, { history }, stream) =>
  void stream.markdown(`${prompt.toUpperCase()} after ${history.length / 2}`);
const questions = (shown) => shown.turns.map(({ question }) => question);

/** A view with a chat for each question. The last is open. */
async function withChats(...all) {
  const shown = await openView({ handler });
  for (const question of all) {
    if (shown.turns.length) await shown.click('New Chat');
    await shown.send(question);
    // The list is in the order of the clock.
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
  return shown;
}

async function onChat(shown, title, type, more = {}) {
  const titles = await shown.listChats();
  const { id } = shown.page.chats[titles.indexOf(title)];
  await shown.page.post({ type, id, ...more });
}
const listed = ({ page }) => page.chats.map(({ title }) => title);

describe("the view's past chats", () => {
  it('are listed with their dates, and each goes on from its own history', async () => {
    const before = Date.now();
    const shown = await withChats('Herons', 'Storks');
    expect(await shown.listChats()).to.deep.equal(['Storks', 'Herons']);
    expect(shown.page.chats.map(({ isCurrent }) => isCurrent)).to.deep.equal([true, false]);
    expect(shown.page.chats[1].time).to.be.within(before, Date.now());
    await shown.openChat('Herons');
    await shown.send('More');
    expect([questions(shown), shown.last.text]).to.eql([['Herons', 'More'], 'MORE after 1']);
  });

  it('open at the same chat after a reload, even at a new one', async () => {
    const first = await withChats('Herons', 'Storks');
    await first.openChat('Herons');
    const second = await first.reload();
    expect(questions(second)).to.deep.equal(['Herons']);
    await second.click('New Chat');
    const third = await second.reload();
    expect([third.turns, await third.listChats()]).to.deep.equal([[], ['Storks', 'Herons']]);
  });

  it('open at a chat that was still empty at the reload before', async () => {
    const first = await withChats('Herons');
    await first.click('New Chat');
    const second = await first.reload();
    await second.send('Storks');
    expect(questions(await second.reload())).to.deep.equal(['Storks']);
  });

  it('are not said to be interrupted by an export during a turn', async () => {
    const gate = createGate();
    const shown = await openView({ handler: () => gate.wait() });
    const sent = shown.send('Herons');
    await gate.reached;
    await onChat(shown, 'Herons', 'exportChat');
    gate.open();
    await sent;
    expect(vscode.window.activeTextEditor.document.getText()).not.to.include('was closed');
  });

  it('can be renamed', async () => {
    const shown = await withChats('Herons');
    await onChat(shown, 'Herons', 'renameChat', { title: ' Waders ' });
    await onChat(shown, 'Waders', 'renameChat', { title: ' ' });
    expect([shown.page.title, listed(shown)]).to.deep.equal(['Waders', ['Waders']]);
    expect((await shown.reload()).page.title).to.equal('Waders');
  });

  it('can be deleted, with a way back', async () => {
    const shown = await withChats('Herons', 'Storks');
    await onChat(shown, 'Storks', 'deleteChat');
    expect([shown.turns, listed(shown), shown.notice]).to.eql([
      [],
      ['Herons'],
      'Deleted "Storks".',
    ]);
    await shown.click('Undo');
    expect([questions(shown), listed(shown)]).to.deep.equal([['Storks'], ['Storks', 'Herons']]);
    await onChat(shown, 'Herons', 'deleteChat');
    expect(await (await shown.reload()).listChats()).to.deep.equal(['Storks']);
  });

  it('take no id from the page that the list does not have', async () => {
    const shown = await withChats('Herons');
    for (const type of ['openChat', 'deleteChat', 'exportChat', 'renameChat']) {
      await shown.page.post({ type, id: '../other', title: 'Mine' });
      expect([shown.notice, questions(shown)]).to.eql(['That chat has been deleted.', ['Herons']]);
    }
  });

  describe('with calls', () => {
    async function withCall() {
      const result = new vscode.LanguageModelToolResult([
        new vscode.LanguageModelTextPart('3 rows'),
      ]);
      host.addTool({ name: 'query', invoke: () => result });
      const input = { sql: 'DELETE\nFROM nests' };
      const model = scripted([['I will look.', { call: 'query', input }], 'All gone.']);
      const shown = await openView({ handler: createPlainHandler(vscode.Uri.file('/')), model });
      await shown.send('Tidy *up*');
      return shown;
    }

    it('are found by what was asked, answered or run', async () => {
      const shown = await withCall();
      for (const query of ['tidy', 'GONE', 'from nests', '3 rows', 'tidy delete', '*up*']) {
        expect(await shown.listChats(query), query).to.deep.equal(['Tidy *up*']);
      }
      await shown.listChats('nests');
      expect(shown.page.chats[0].match).to.include('FROM nests');
      expect(await shown.listChats('tidy owls')).to.deep.equal([]);
    });

    it('are exported as markdown', async () => {
      await onChat(await withCall(), 'Tidy *up*', 'exportChat');
      const { document } = vscode.window.activeTextEditor;
      expect(document.languageId).to.equal('markdown');
      expect(document.getText()).to.match(
        /^# Tidy \\\*up\\\*\n[^]*I will look\.\n\n> \*\*query\*\*: Answered\n[^]*FROM nests[^]*> 3 rows\n> ```\n\nAll gone\./,
      );
    });
  });

  describe('in two windows', () => {
    it('keep the questions of both', async () => {
      const first = await withChats('One');
      const second = await openView({ handler }, { ...first.context });
      await first.send('Two');
      await second.send('Three');
      expect([questions(second), second.last.text]).to.eql([
        ['One', 'Two', 'Three'],
        'THREE after 2',
      ]);
    });

    it('forget an answer that the other has retried twice', async () => {
      const first = await withChats('One');
      const second = await openView({ handler }, { ...first.context });
      for (let time = 0; time < 2; time++) await first.click('Retry');
      await second.send('Two');
      expect([questions(second), second.last.text]).to.eql([['One', 'Two'], 'TWO after 1']);
    });

    it('do not retry a turn that is no longer the last, and show the one that runs', async () => {
      const gate = createGate();
      const second = await withChats('One');
      const first = await openView({ handler: () => gate.wait() }, { ...second.context });
      const sent = first.send('Two');
      await gate.reached;
      await second.click('Retry');
      expect(second.notice).to.include('gone on in another window');
      expect(questions(second)).to.deep.equal(['One', 'Two']);
      expect(second.data).to.include({
        status: 'running',
        progress: 'Answering in another window…',
      });
      gate.open();
      await sent;
      second.view.dispose();
    });
  });
});
