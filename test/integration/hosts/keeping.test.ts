import { expect } from 'chai';
import * as vscode from 'vscode';
import { createConversation, defineParticipantTool, getTurnRecord } from '../../../src';
import { ChatList } from '../../../src/hosts/storage/ChatList';
import { host } from '../../../src/testing';
import { USER_DATA } from '../../../src/testing/vscode/userData';
import { callsOf, PNG, prose, rejection, scripted, tool } from '../../support/chat';
import { declareAndRegister, echo, handlerWith, invoke } from '../../support/hosts';
import { openView } from '../../support/view';
import { afterCrash, DAY_MS, isStored, later, withFileSystem } from '../../support/windows';

const questions = ({ history }) => history.flatMap(({ prompt }) => prompt ?? []);
const findId = (result) => /pass conversation "(\w+)"/.exec(result)[1];
const range = (length) => Array.from({ length }, (_, index) => `${index}`);

/** A handler whose every turn has read five files of 30 KB. It stores one real turn's result again and again. */
async function createReader() {
  const read = tool('read', ({ n }) => prose(30_000, `file ${n}`));
  const model = scripted([range(5).map((n) => ({ call: 'read', input: { n } })), 'Read.']);
  const { result } = await createConversation(handlerWith({ tools: [read] }), { model }).send('Go');
  return (...args) => (echo(...args), result);
}

describe('what is kept', () => {
  let context, model;
  beforeEach(() => ([context, model] = [host.createContext(), scripted([])]));
  async function open(id, handler = echo, store = context) {
    const chat = createConversation(handler, { store, id, model });
    await chat.ready;
    return chat;
  }
  function register(handler, store) {
    const ask = defineParticipantTool({ name: 'ask', description: '.', handler, model, store });
    return declareAndRegister(ask);
  }

  for (const [what, choose] of Object.entries({
    files: () => context,
    'a Memento': () => context.workspaceState,
  })) {
    it(`is 40 short chats, after three long ones, in ${what}`, async () => {
      const [store, reader] = [choose(), await createReader()];
      for (const id of range(40)) await (await open(id, echo, store)).send(`Question ${id}`);
      for (const id of ['x', 'y', 'z']) {
        const chat = await open(id, reader, store);
        for (const turn of range(12)) await chat.send(turn);
      }
      for (const id of range(40)) {
        expect(questions(await open(id, echo, store))).to.deep.equal([`Question ${id}`]);
      }
      expect(questions(await open('x', echo, store))).to.deep.equal(range(12));
    });

    it(`is a participant tool's first question, after 14 large calls and 55 others, in ${what}`, async () => {
      const reader = await createReader();
      register((...args) => (/^\d/.test(args[0].prompt) ? reader : echo)(...args), choose());
      const conversation = findId(await invoke('ask', { question: 'First' }));
      for (const question of range(14)) await invoke('ask', { question, conversation });
      for (let other = 0; other < 55; other++) await invoke('ask', { question: 'Other' });
      expect(await invoke('ask', { question: 'Last', conversation })).to.include(
        ['First', ...range(14), 'Last'].join(' '),
      );
    });
  }

  it('is every question, answer and call, while the results of old calls shrink and say so', async () => {
    const chat = await open('a', await createReader(), context.workspaceState);
    for (const turn of range(10)) await chat.send(turn);
    const { history } = await open('a', echo, context.workspaceState);
    const [first, last] = [history[1], history.at(-1)].map(({ result }) =>
      callsOf(getTurnRecord(result)),
    );
    expect(history[1].response[0].value.value).to.equal('0');
    expect(first.map(({ name, status }) => `${name} ${status}`)).to.eql(Array(5).fill('read ok'));
    expect(first[0].result).to.match(/^file 0 [^]{0,1000}characters omitted/);
    expect(last[0].result).to.equal(prose(30_000, 'file 0'));
  });

  it('is the chat that New Chat has left', async () => {
    const shown = await openView({ handler: echo });
    await shown.send('Old');
    await shown.click('New Chat');
    const next = await shown.reload();
    await next.openChat('Old');
    expect(next.turns.map(({ text }) => text)).to.deep.equal(['Old']);
  });

  it('is an image that the user attached, in a file of its own', async () => {
    const image = { mimeType: 'image/png', data: async () => PNG };
    await (await open('a')).send('Look', { attachments: [image] });
    const seeing = scripted(['A pixel.'], { capabilities: { supportsImageToText: true } });
    const next = await open('a', handlerWith(), afterCrash(context));
    expect(Buffer.from(await next.history[0].references[0].value.data())).to.deep.equal(PNG);
    await next.send('What was it?', { model: seeing });
    const sent = seeing.requests[0].messages.flatMap(({ content }) => content);
    expect(sent.flatMap(({ mimeType }) => mimeType ?? [])).to.deep.equal(['image/png']);
  });

  it('is apart for each folder, and for windows that have none', async () => {
    const inFolder = (path) => {
      host.reset();
      if (path) host.openFolder(path);
      return open('a', echo, { ...context });
    };
    for (const path of ['/one', '/two', '']) await (await inFolder(path)).send(`In ${path}`);
    for (const path of ['/one', '/two', '']) {
      expect(questions(await inFolder(path))).to.deep.equal([`In ${path}`]);
    }
  });

  it('has any id, even ones that differ only in case or would leave the folder', async () => {
    const ids = ['review', 'Review', '../up', 'a/b', 'con', '\ud800', 'x'.repeat(1000)];
    for (const id of ids) await (await open(id)).send(JSON.stringify(id));
    for (const id of ids) expect(questions(await open(id))).to.eql([JSON.stringify(id)]);
  });

  describe('after a long time', () => {
    it("is a person's chat", async () => {
      const shown = await openView({ handler: echo });
      await shown.send('Old');
      const titles = await later(1000 * DAY_MS, async () => (await shown.reload()).listChats());
      expect(titles).to.deep.equal(['Old']);
    });

    it("is an agent's conversation, unless it has been unused for 30 days", async () => {
      register(echo, context);
      const ask = (question, conversation) => invoke('ask', { question, conversation });
      const [used, unused] = [findId(await ask('Kept')), findId(await ask('Forgotten'))];
      await later(29 * DAY_MS, () => ask('again', used));
      await later(31 * DAY_MS, async () => {
        expect(await ask('still', used)).to.include('Kept again still');
        expect((await rejection(ask('Hi', unused))).message).to.include('no longer kept');
      });
      expect(isStored(context, 'Forgotten')).to.equal(false);
    });
  });

  describe("a view's list", () => {
    let list;
    async function addChats(count) {
      const shown = await openView({ handler: echo }, context);
      for (const n of range(count)) {
        await shown.send(`Question ${n}`);
        await shown.click('New Chat');
      }
      list = new ChatList(context, { view: 'guide.chat' });
      return list.list();
    }

    it('reads no turn, and not a file for each chat', async () => {
      await addChats(25);
      const [read, { readFile }] = [[], USER_DATA];
      const watch = (uri: vscode.Uri) => (read.push(uri.path), readFile(uri));
      const chats = await withFileSystem({ readFile: watch }, () => list.list());
      expect(chats.map(({ title }) => title)).to.have.members(
        range(25).map((n) => `Question ${n}`),
      );
      expect(read.filter((path) => path.includes('/turns/'))).to.deep.equal([]);
      expect(read.length).to.be.below(10);
    });

    it('leaves nothing of a chat on the disk a day after it was deleted', async () => {
      const { id } = (await addChats(21)).find(({ title }) => title === 'Question 7');
      await list.delete(id);
      expect(await list.list()).to.have.length(20);
      await later(DAY_MS + 1000, () => list.list());
      expect(['Question 7', 'Question 8'].map((text) => isStored(context, text))).to.eql([
        false,
        true,
      ]);
    });
  });
});
