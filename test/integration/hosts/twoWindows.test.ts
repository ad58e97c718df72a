import { expect } from 'chai';
import * as vscode from 'vscode';
import { approveTools, createConversation } from '../../../src';
import { Chat } from '../../../src/hosts/Chat';
import { host } from '../../../src/testing';
import { ledger } from '../../../src/tools/ApprovalLedger';
import { patched, rejection, scripted, tool } from '../../support/chat';
import { echo, handlerWith } from '../../support/hosts';
import { createGate, openView, until } from '../../support/view';
import { afterCrash, later, secondWindow } from '../../support/windows';

/** Runs `body` with the timers of one length, by which a window polls, firing at once. */
function withoutTimeout(length, body) {
  const real = setTimeout;
  return patched(globalThis, { setTimeout: (run, ms) => real(run, ms === length ? 1 : ms) }, body);
}

describe('a chat in two windows', () => {
  let context, sql, handler, model;
  beforeEach(() => {
    context = host.createContext();
    sql = tool('sql', () => 'Ran.');
    handler = handlerWith({ tools: [sql], states: [approveTools({ ask: 'chat' })] });
    model = scripted(({ lines }) => {
      const [, code] = /^user: Run (.*)/.exec(lines.at(-1)) ?? [];
      return code ? { call: 'sql', input: { code } } : 'Done.';
    });
  });
  async function open(store = secondWindow(context), own = handler) {
    const chat = createConversation(own, { store, id: 'a', model });
    await chat.ready;
    return chat;
  }
  const ran = () => sql.runs.map(({ code }) => code);
  const questions = ({ history }) => history.flatMap(({ prompt }) => prompt ?? []);

  it('keeps the turns of both, even if they run at once', async () => {
    const [one, other] = [await open(context, echo), await open(undefined, echo)];
    for (let turn = 0; turn < 20; turn++) {
      await Promise.all([one.send(`a${turn}`), other.send(`b${turn}`)]);
    }
    await one.send('end');
    expect(questions(await open())).to.have.length(41);
    expect(questions(one)).to.deep.equal(questions(await open()));
  });

  it('runs a call once if both allow it at the same time', async () => {
    await (await open()).send('Run DELETE');
    const windows = [await open(), await open()];
    const sent = await Promise.allSettled(windows.map((chat) => chat.send('Allow')));
    expect(ran()).to.deep.equal(['DELETE']);
    expect(sent.flatMap(({ reason }) => reason?.message ?? [])).to.deep.equal([
      'This chat has gone on in another window, so nothing was sent.',
    ]);
  });

  it('runs a call once if the window is reloaded at any moment after Allow', async () => {
    const chat = await open(context);
    await chat.send('Run DELETE');
    // What is stored after each write, and whether the call had started by then.
    const crashes = [];
    const { fs } = vscode.workspace;
    const { rename } = fs;
    const crash = () => crashes.push({ store: afterCrash(context), runs: sql.runs.length });
    const crashAfter = async (...args) => (await rename(...args), void crash());
    await patched(fs, { rename: crashAfter }, () => chat.send('Allow'));
    expect(crashes.map(({ runs }) => runs)).to.include.members([0, 1]);
    for (const { store, runs } of crashes) {
      ledger.clear();
      sql.runs.length = 0;
      const next = await open(store);
      await next.continue();
      await withoutTimeout(100, () => next.send('Allow'));
      expect(runs + sql.runs.length).to.be.at.most(1);
    }
  });

  for (const answer of ['Allow', 'allow.', 'Allow for this chat']) {
    it(`runs nothing that a stale window did not show, on "${answer}"`, async () => {
      const current = await open();
      await current.send('Run SELECT 1');
      const stale = await open();
      await current.send('Skip');
      await current.send('Run DROP TABLE');
      await stale.send(answer).catch(({ message }) => expect(message).to.include('another window'));
      expect(ran()).to.deep.equal([]);
    });
  }

  it('takes "Allow" for a question in a window that showed no approval', async () => {
    const [stale, current] = [await open(), await open()];
    await current.send('Run DROP TABLE');
    await stale.send('Allow');
    expect(ran()).to.deep.equal([]);
    expect((await rejection(current.send('Allow'))).message).to.include('another window');
  });

  it("shows a stale view what has happened, and runs nothing on its card's Allow", async () => {
    const current = await openView({ handler, model }, context);
    await current.send('Run SELECT 1');
    const stale = await openView({ handler, model }, secondWindow(context));
    await current.click('Skip');
    await current.send('Run DROP TABLE');
    await stale.click('Allow');
    expect(ran()).to.deep.equal([]);
    expect(stale.notice).to.include('gone on in another window');
    expect(stale.last.calls[0].input).to.include('DROP TABLE');
    await stale.click('Allow');
    await current.click('Allow');
    expect(ran()).to.deep.equal(['DROP TABLE']);
  });

  it('follows an answer that the other window was writing when it opened', async () => {
    const gate = createGate();
    const slow = async (_r, _c, stream) => (await gate.wait(), stream.markdown('At last.'));
    const first = await openView({ handler: slow }, context);
    const sent = first.send('Think');
    await gate.reached;
    await withoutTimeout(2000, async () => {
      const second = await openView({ handler: slow }, secondWindow(context));
      gate.open();
      await sent;
      await until(() => second.last.status === 'done');
      expect(second.last.text).to.equal('At last.');
    });
  });

  describe('of which one takes a running turn for an interrupted one', () => {
    let gate, running, sent, other;
    const answers = async () =>
      (await open()).history.flatMap(({ response = [] }) =>
        response.map(({ value }) => value.value),
      );
    beforeEach(async () => {
      gate = createGate();
      const slow = async (_r, _c, stream) => (await gate.wait(), stream.markdown('At last.'));
      running = new Chat(slow, { store: context, id: 'a', model });
      sent = running.send('Think');
      await gate.reached;
      other = new Chat(echo, { store: secondWindow(context), id: 'a', model });
      await other.ready;
    });

    it('keeps its end, if that window retries it', async () => {
      await other.retry(other.exchanges[0].id);
      await running.refresh();
      gate.open();
      await sent;
      expect(await answers()).to.deep.equal(['At last.', 'Think']);
    });

    it('keeps its end, if that window changes it before and after', async () => {
      const [{ id }] = other.exchanges;
      await other.setData(id, { vote: 'up' });
      gate.open();
      await sent;
      await other.setData(id, { vote: 'down' });
      expect(await answers()).to.deep.equal(['At last.']);
    });
  });

  it('can continue the turn of a window that has gone silent, but not of one that runs', async () => {
    const gate = createGate();
    const watching = await open(undefined, echo);
    const sent = (await open(undefined, () => gate.wait())).send('Think');
    await gate.reached;
    expect(await watching.continue()).to.equal(undefined);
    expect((await later(10_000, () => watching.continue())).text).to.equal('Think');
    gate.open();
    await sent;
  });
});
