import { expect } from 'chai';
import * as vscode from 'vscode';
import { approveTools, createConversation, defineParticipantTool } from '../../../src';
import { ChatList } from '../../../src/hosts/storage/ChatList';
import { host } from '../../../src/testing';
import { ledger } from '../../../src/tools/ApprovalLedger';
// The `workspaceState` that the release 27ab5cd left, with chats of all three scopes.
import released from '../../fixtures/chats/27ab5cd-workspace-state.json';
import { patched, scripted, tick, tool } from '../../support/chat';
import { answerWith, declareAndRegister, echo, handlerWith, invoke } from '../../support/hosts';
import { openView } from '../../support/view';
import { afterCrash, DAY_MS, isStored, later, listFiles } from '../../support/windows';

const QUESTIONS = ['Which bird is it?', 'Pay 5', 'Allow', 'Pay 7'];
const REVIEW = 'chat-turn-machine/conversation/My%20review%2F1';
const VIEW = 'chat-turn-machine/view/guide.chat';
const CALLER = { sessionResource: vscode.Uri.parse('chat://local/one') };

describe('the chats that the release 27ab5cd stored', () => {
  let context, pay, handler, model;
  beforeEach(() => {
    context = { ...host.createContext(), workspaceState: host.createMemento(released) };
    pay = tool('pay', () => 'Paid.');
    const states = [approveTools({ tools: ['pay'], ask: 'chat' })];
    handler = handlerWith({ tools: [tool('lookup'), pay], states });
    model = scripted(() => 'Done.');
  });
  async function open(id, store = context, own = handler) {
    const chat = createConversation(own, { store, id, model });
    await chat.ready;
    return chat;
  }
  const questions = ({ history }) => history.flatMap(({ prompt }) => prompt ?? []);

  for (const [what, choose] of Object.entries({
    'moved to files': () => context,
    'moved from globalState': () => ({
      ...host.createContext(),
      globalState: host.createMemento(released),
    }),
    'in their Memento': () => context.workspaceState,
  })) {
    it(`go on from a waiting approval, ${what}`, async () => {
      const store = choose();
      const chat = await open('My review/1', store);
      expect(questions(chat)).to.deep.equal(QUESTIONS);
      expect(chat.history[0].references[0].value.toString()).to.equal('untitled:notes.txt');
      // Every workspace gets a copy from globalState, so another may have run the call.
      const answers = what.includes('globalState') ? ['Allow', 'Allow'] : ['Allow'];
      for (const answer of answers) await chat.send(answer);
      expect(pay.runs).to.deep.equal([{ amount: 7 }]);
      expect(model.requests[0].text).to.include('[result] heron').and.include('It is paid.');
      expect(questions(await open('My review/1', store))).to.eql([...QUESTIONS, ...answers]);
    });

    it(`go on behind a tool, from the same chat of VS Code's, ${what}`, async () => {
      const store = choose();
      declareAndRegister(
        defineParticipantTool({ name: 'guide_ask', description: '.', handler, model, store }),
      );
      // They were last used long ago, but the release made no promise to delete them.
      await later(100 * DAY_MS, () => invoke('guide_ask', { question: 'And?' }, CALLER));
      expect(model.requests[0].text).to.match(/Which bird[^]*heron[^]*Pay 5[^]*Paid\.[^]*And\?/);
    });
  }

  it('open whole in the view, and leave workspaceState', async () => {
    const shown = await openView({ handler, model }, context);
    expect(shown.turns.map(({ question }) => question)).to.deep.equal(QUESTIONS);
    expect(shown.turns.slice(2).map(({ status }) => status)).to.deep.equal(['done', 'waiting']);
    expect(shown.last.text).to.include('"amount": 7');
    expect(shown.turns[0].text).to.equal('A heron.');
    expect(shown.turns[0].calls).to.have.length(1);
    expect(shown.turns[0].calls[0]).to.include({ status: 'ok', result: 'heron' });
    expect(shown.turns[0].attachments).to.include('notes.txt').and.include('notes.txt:1-2');
    expect(await shown.listChats()).to.deep.equal(['Which bird is it?']);
    await shown.click('Allow');
    expect(pay.runs).to.deep.equal([{ amount: 7 }]);
    expect(context.workspaceState.get(VIEW)).to.equal(undefined);
    expect((await shown.reload()).turns).to.deep.equal(shown.turns);
  });

  it('do not say that a call has not run, if they are moved again after it did', async () => {
    await (await open('My review/1')).send('Allow');
    const next = { ...afterCrash(context), workspaceState: host.createMemento(released) };
    ledger.clear();
    await open('My review/1', next);
    const entries = listFiles(next).filter(({ uri }) => uri.path.endsWith('/runs.txt'));
    expect(entries.map(({ text }) => text)).to.deep.equal(['["ok"]']);
  });

  it('continue a turn that a reload had interrupted', async () => {
    const chat = await open('interrupted', context, echo);
    expect((await chat.continue()).text).to.equal('Hi Hang');
  });

  it("continue such a turn if the release said so in the user's language", async () => {
    const english = 'The window was closed before this response was complete.';
    const german = 'Das Fenster wurde geschlossen.';
    const translated = JSON.parse(JSON.stringify(released).replaceAll(english, german));
    const store = { ...context, workspaceState: host.createMemento(translated) };
    const t = (message) => (message === english ? german : message);
    const chat = await patched(vscode.l10n, { t }, () => open('interrupted', store, echo));
    expect((await chat.continue())?.text).to.equal('Hi Hang');
  });

  it('open whole, and once, wherever the move is interrupted', async () => {
    const crashes = [];
    const { fs } = vscode.workspace;
    const crashAfter =
      (method) =>
      async (...args) => {
        await method(...args);
        crashes.push(afterCrash(context));
      };
    const watched = { writeFile: crashAfter(fs.writeFile), rename: crashAfter(fs.rename) };
    await patched(fs, watched, async () => {
      await open('My review/1');
      await new ChatList(context, { view: 'guide.chat' }).list();
      await new ChatList(context, { tool: 'guide_ask' }).list();
    });
    expect(crashes.length).to.be.above(30);
    const shown = answerWith();
    const readAll = async (store, scope) => {
      const list = new ChatList(store, scope);
      const chats = await Promise.all((await list.list()).map(({ id }) => list.read(id)));
      return chats.map((exchanges) => exchanges.map(({ request }) => request.prompt));
    };
    for (const store of crashes) {
      expect(questions(await open('My review/1', store))).to.deep.equal(QUESTIONS);
      expect(await readAll(store, { view: 'guide.chat' })).to.deep.equal([QUESTIONS]);
      expect(await readAll(store, { tool: 'guide_ask' })).to.deep.equal([QUESTIONS.slice(0, 2)]);
    }
    expect(shown).to.deep.equal([]);
  });

  it('stay in workspaceState, and open, if the disk is full', async () => {
    const writeFile = () => Promise.reject(new Error('The disk is full.'));
    const chat = await patched(vscode.workspace.fs, { writeFile }, () => open('My review/1'));
    expect(questions(chat)).to.deep.equal(QUESTIONS);
    expect(context.workspaceState.get(REVIEW)).to.deep.equal(released[REVIEW]);
  });

  it('do not come back after they were deleted, if another window writes its Memento again', async () => {
    const list = new ChatList(context, { view: 'guide.chat' });
    await list.delete((await list.list())[0].id);
    await later(2 * DAY_MS, () => list.list());
    const next = { ...afterCrash(context), workspaceState: host.createMemento(released) };
    expect(await new ChatList(next, { view: 'guide.chat' }).list()).to.deep.equal([]);
  });

  for (const [what, damage, left] of [
    ['an answer is cut off', (chat) => ({ ...chat, turns: chat.turns.with(1, '{"tu') }), QUESTIONS],
    ['it is no object', () => 'nonsense', []],
    ['its version is unknown', (chat) => ({ ...chat, version: 9 }), []],
  ]) {
    it(`open as far as they can, and are kept aside, if ${what}`, async () => {
      const [shown, damaged] = [answerWith(), damage(released[REVIEW])];
      await context.workspaceState.update(REVIEW, damaged);
      expect(questions(await open('My review/1'))).to.deep.equal(left);
      await open('My review/1', afterCrash(context));
      await tick();
      expect(shown.map(({ message }) => /damaged/.test(message))).to.deep.equal([true]);
      expect(isStored(context, JSON.stringify(damaged))).to.equal(true);
    });
  }
});
