import { expect } from 'chai';
import * as vscode from 'vscode';
import { createConversation, defineParticipantTool } from '../../../src';
import { host } from '../../../src/testing';
import {
  never,
  patched,
  rejection,
  scripted,
  tick,
  tool,
  withoutWaiting,
} from '../../support/chat';
import { answerWith, declareAndRegister, echo, handlerWith, invoke } from '../../support/hosts';
import { createGate } from '../../support/view';
import { afterCrash, listFiles, secondWindow, withFileSystem } from '../../support/windows';

const full = () => Promise.reject(new Error('ENOSPC: no space left on device'));

describe('a store with a fault', () => {
  let context, shown, model;
  beforeEach(() => ([context, shown, model] = [host.createContext(), answerWith(), scripted([])]));
  const open = (store = context, handler = echo) =>
    createConversation(handler, { store, id: 'a', model });
  const told = () => shown.map(({ message }) => message);

  for (const [what, damage] of Object.entries({
    'cut off': (text) => text.slice(0, text.length / 2),
    empty: () => '',
    'not a turn': () => '{"version":2,"request":[]}',
    'from a newer version': (text) => text.replace('"version":2', '"version":3'),
  })) {
    it(`opens the rest, keeps the file and says so once, if a turn is ${what}`, async () => {
      for (const prompt of ['one', 'two', 'three']) await open().send(prompt);
      await tick();
      const { uri, text } = listFiles(context).find(({ text }) => text.includes('Turn","two"'));
      await vscode.workspace.fs.writeFile(uri, Buffer.from(damage(text)));

      expect((await open(secondWindow(context)).send('four')).text).to.equal('one three four');
      await open(secondWindow(context)).send('five');
      expect(told())
        .to.have.length(1)
        .and.match(/damaged/);
      expect(Buffer.from(await vscode.workspace.fs.readFile(uri)).toString()).to.equal(
        damage(text),
      );
    });
  }

  it('loses nothing to a file that was half written when the process died', async () => {
    await open().send('one');
    const { writeFile } = vscode.workspace.fs;
    let left;
    const dieInWrite = async (uri, bytes) => {
      await writeFile(uri, bytes.slice(0, bytes.length / 2));
      if (Buffer.from(bytes).includes('one two')) left = afterCrash(context);
      await writeFile(uri, bytes);
    };
    await patched(vscode.workspace.fs, { writeFile: dieInWrite }, () => open().send('two'));
    expect((await open(left).send('three')).text).to.equal('one two three');
    expect(told()).to.deep.equal([]);
  });

  it('goes on in memory on a full disk, says so once, and saves it all when there is room', async () => {
    const chat = open();
    await chat.send('one');
    await withFileSystem({ writeFile: full }, async () => {
      await chat.send('two');
      expect((await chat.send('three')).text).to.equal('one two three');
    });
    expect(told())
      .to.have.length(1)
      .and.match(/could not be read or saved.*no space left/);
    await chat.send('four');
    await tick();
    expect((await open(afterCrash(context)).send('five')).text).to.equal('one two three four five');
  });

  for (const [what, run] of Object.entries({
    'a Memento that rejects': (body) => body({ ...host.createMemento(), update: full }),
    'a full disk': (body) => withFileSystem({ writeFile: full }, () => body(context)),
  })) {
    it(`lets a participant tool remember its turns, with ${what}`, () =>
      run(async (store) => {
        declareAndRegister(
          defineParticipantTool({ name: 'ask', description: '.', handler: echo, model, store }),
        );
        const [, conversation] = /conversation "(\w+)"/.exec(
          await invoke('ask', { question: 'a' }),
        );
        await invoke('ask', { question: 'b', conversation });
        expect(await invoke('ask', { question: 'c', conversation })).to.match(/^a b c\n/);
        expect(told()).to.have.length(1);
      }));
  }

  it('overwrites nothing that it could not read', async () => {
    await open().send('one');
    // Only the clock orders turns whose windows could not read each other's.
    for (const start = Date.now(); Date.now() === start;) await tick();
    await withFileSystem({ readFile: full }, () => open(secondWindow(context)).send('two'));
    expect((await open(secondWindow(context)).send('three')).text).to.equal('one two three');
  });

  describe('that hangs', () => {
    const hang = { readFile: never, readDirectory: never, writeFile: never };

    it('answers in the end, and says so once', () =>
      withFileSystem(hang, () =>
        withoutWaiting(async () => {
          const chat = open();
          await chat.send('one');
          expect((await chat.send('two')).text).to.equal('one two');
          expect(told()).to.have.length(1);
        }),
      ));

    it('can be stopped while it is read', async () => {
      const gate = createGate();
      await withFileSystem({ readDirectory: () => gate.wait() }, async () => {
        const chat = open();
        const sent = chat.send('one');
        await tick();
        chat.cancel();
        expect(await rejection(sent)).to.be.instanceOf(vscode.CancellationError);
        gate.open();
        await chat.ready;
      });
    });

    it('can be stopped while a call waits to be saved, and that call does not run', async () => {
      const [gate, send] = [createGate(), tool('send')];
      model = scripted([{ call: 'send' }]);
      const { writeFile } = vscode.workspace.fs;
      const hangAtCall = (uri, bytes) =>
        Buffer.from(bytes).includes('call_1') ? gate.wait() : writeFile(uri, bytes);
      await patched(vscode.workspace.fs, { writeFile: hangAtCall }, async () => {
        const chat = open(context, handlerWith({ tools: [send] }));
        const sent = chat.send('Send it');
        await gate.reached;
        await withoutWaiting(() => (chat.cancel(), sent));
        expect([(await sent).record.outcome, send.runs]).to.deep.equal(['cancelled', []]);
        gate.open();
        await tick();
      });
    });
  });
});
