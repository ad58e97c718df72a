import { expect } from 'chai';
import {
  createConversation,
  defineAgentTool,
  defineParticipantTool,
  defineState,
} from '../../../src';
import { host } from '../../../src/testing';
import { never, scripted, tick, tool } from '../../support/chat';
import { declareAndRegister, echo, handlerWith, invoke } from '../../support/hosts';
import { createGate, openView, until } from '../../support/view';
import {
  afterCrash,
  copyMemento,
  isStored,
  withFileSystem,
  withQuickSaves,
} from '../../support/windows';

describe('a chat whose process dies', () => {
  /** Opens the view again from what is stored at this moment. */
  function crash(shown, options) {
    const context = afterCrash(shown.context);
    shown.view.dispose();
    return openView(options, context);
  }

  it('keeps the call and the text that streamed after it, and goes on from them', async () => {
    const lookup = tool('lookup', () => 'heron');
    const handler = handlerWith({ tools: [lookup] });
    async function* hang() {
      yield 'It is a ';
      await never();
    }
    const shown = await openView({ handler, model: scripted([{ call: 'lookup' }, hang()]) });
    await withQuickSaves(async () => {
      void shown.send('Which bird?');
      await until(() => isStored(shown.context, 'It is a'));
    });

    const model = scripted(['heron.']);
    const next = await crash(shown, { handler, model });
    expect(next.last).to.include({ question: 'Which bird?', status: 'interrupted' });
    expect(next.last.text.trim()).to.equal('It is a');
    expect(next.last.calls[0]).to.include({ status: 'ok', result: 'heron' });
    await next.click('Continue');
    expect(model.requests[0].text).to.include('[result] heron').and.include('It is a');
    expect(next.turns.map(({ text }) => text)).to.deep.equal(['It is a heron.']);
    expect([next.last.status, lookup.runs.length]).to.deep.equal(['done', 1]);
  });

  it('knows that a call may have run, and does not run it again', async () => {
    const gate = createGate();
    const send = tool('send', (_input, token) => gate.wait(token));
    const handler = handlerWith({ tools: [send] });
    const shown = await openView({ handler, model: scripted([{ call: 'send' }]) });
    void shown.send('Send it');
    await gate.reached;

    const model = scripted(['Please check.']);
    const next = await crash(shown, { handler, model });
    expect(next.last.calls.map(({ status }) => status)).to.deep.equal(['unknown']);
    await next.click('Continue');
    expect(model.requests[0].text).to.include('may have run');
    expect([next.last.text, send.runs.length]).to.deep.equal(['Please check.', 1]);
  });

  /** A tool whose first run lasts until the turn is stopped. */
  function createSlowSend() {
    const gate = createGate();
    const send = tool('send', (_input, token) =>
      send.runs.length > 1 ? 'Sent.' : gate.wait(token),
    );
    return { gate, send };
  }
  const SEND = { call: 'send', input: { to: 'Ann' } };
  /** Clicks Continue, and waits until the turn asks or ends. */
  async function goOn(shown) {
    void shown.click('Continue');
    await until(
      () => shown.last.status === 'done' || JSON.stringify(shown.data).includes('"choices"'),
    );
  }

  it('asks before it repeats a call that was running when the window closed in good order', async () => {
    const { gate, send } = createSlowSend();
    const handler = handlerWith({ tools: [send] });
    const shown = await openView({ handler, model: scripted([SEND]) });
    const sent = shown.send('Send it');
    await gate.reached;
    shown.view.dispose();
    await sent;

    const next = await shown.reload({ model: scripted([SEND, 'Done.']) });
    expect(next.last.status).to.equal('interrupted');
    await goOn(next);
    expect(send.runs).to.have.length(1);
    await next.click('Allow');
    await until(() => next.last.status === 'done');
    expect(send.runs).to.have.length(2);
  });

  for (const [who, script] of [
    ['the outer model', [SEND, 'Done.']],
    [
      'a sub-agent with another task',
      [{ call: 'agent', input: { task: 'Again' } }, SEND, 'Sent.', 'Done.'],
    ],
  ]) {
    it(`asks before ${who} repeats a sub-agent's call that may have run`, async () => {
      const { gate, send } = createSlowSend();
      const agent = defineAgentTool({ name: 'agent', description: 'Helps.', tools: [send] });
      const handler = handlerWith({ tools: [agent, send] });
      const model = scripted([{ call: 'agent', input: { task: 'Send' } }, SEND]);
      const shown = await openView({ handler, model });
      void shown.send('Send it');
      await gate.reached;

      const next = await crash(shown, { handler, model: scripted(script) });
      await goOn(next);
      expect(send.runs).to.have.length(1);
      await next.click('Allow');
      await until(() => next.last.status === 'done');
      expect(send.runs).to.have.length(2);
    });
  }

  it("asks so too if redaction has kept the sub-agent's input out of the record", async () => {
    const { gate, send } = createSlowSend();
    const agent = defineAgentTool({ name: 'agent', description: 'Helps.', tools: [send] });
    const redact = defineState({
      name: 'redact',
      before: 'rerender',
      rewritesResults: true,
      run() {},
    });
    const handler = handlerWith({ tools: [agent, send], states: [redact] });
    const model = scripted([{ call: 'agent', input: { task: 'Send' } }, SEND]);
    const shown = await openView({ handler, model });
    void shown.send('Send it');
    await gate.reached;
    await goOn(await crash(shown, { handler, model: scripted([SEND, 'Done.']) }));
    expect(send.runs).to.have.length(1);
  });

  it('goes on with the model that a state had chosen', async () => {
    const { gate, send } = createSlowSend();
    const [local, picked] = [scripted([SEND, 'Local.']), scripted(['Picked.'])];
    host.addModel(local);
    const route = defineState({ name: 'route', before: 'render', run: () => ({ model: local }) });
    const handler = handlerWith({ tools: [send], states: [route] });
    const shown = await openView({ handler, model: picked });
    void shown.send('Send it');
    await gate.reached;
    const next = await crash(shown, { handler, model: picked });
    await next.click('Continue');
    expect(next.last.text).to.equal('Local.');
  });

  it('keeps the finished answer while follow-ups are computed', async () => {
    const gate = createGate();
    const followupProvider = { provideFollowups: (_result, _context, token) => gate.wait(token) };
    const shown = await openView({ handler: echo, followupProvider });
    void shown.send('Hello');
    await gate.reached;
    const next = await crash(shown, { handler: echo });
    expect(next.last).to.include({ text: 'Hello', status: 'done', error: undefined });
  });

  it('keeps the text of a handler that does not use this library, and asks it to continue', async () => {
    const context = host.createContext();
    const open = (handler, store) =>
      createConversation(handler, { store, id: 'a', model: scripted([]) });
    const gate = createGate();
    const chat = open((_r, _c, stream) => (stream.markdown('So far'), gate.wait()), context);
    await withQuickSaves(async () => {
      void chat.send('Write');
      await until(() => isStored(context, 'So far'));
    });
    const next = open(echo, afterCrash(context));
    gate.open();
    await next.ready;
    expect(next.history[1].response[0].value.value).to.equal('So far');
    expect((await next.continue()).text).to.equal('Write Continue');
    expect(await next.continue()).to.equal(undefined);
  });

  it('still says that a plain handler was stopped', async () => {
    const gate = createGate();
    const handler = (_r, _c, stream, token) => (stream.markdown('Half'), gate.wait(token));
    const shown = await openView({ handler });
    const sent = shown.send('Write');
    await gate.reached;
    await shown.click('Stop');
    await sent;
    expect((await crash(shown, { handler })).last).to.include({ text: 'Half', status: 'stopped' });
  });

  it("tells a participant tool's next question of the call that was running, from a Memento too", async () => {
    const gate = createGate();
    const handler = handlerWith({ tools: [tool('send', () => gate.wait().then(() => 'Sent.'))] });
    const register = (store, model) =>
      declareAndRegister(
        defineParticipantTool({ name: 'ask', description: 'Asks.', handler, store, model }),
      );
    const [store, token] = [host.createMemento(), { sessionId: 'one' }];
    const registration = register(store, scripted([{ call: 'send' }, 'Done.']));
    const first = invoke('ask', { question: 'Send it' }, token);
    await gate.reached;
    const left = copyMemento(store);
    gate.open();
    await first;
    registration.dispose();

    const model = scripted(['Perhaps.']);
    register(left, model);
    await invoke('ask', { question: 'Did it go?' }, token);
    expect(model.requests[0].text).to.include('[call send').and.include('may have run');
  });

  it('does not bring back an answer that was retried, if an old revision of it was left', async () => {
    const handler = ({ prompt }, _context, stream) => stream.markdown(`${prompt} ${++answers}`);
    let answers = 0;
    const shown = await openView({ handler });
    await withFileSystem({ delete() {} }, async () => (await shown.send('Try'), await tick()));
    const next = await crash(shown, { handler });
    await next.click('Retry');
    await next.click('Retry');
    await tick();
    expect((await crash(next, { handler })).turns.map(({ text }) => text)).to.eql(['Try 3']);
  });
});
