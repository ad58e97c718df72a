import { expect } from 'chai';
import * as vscode from 'vscode';
import { approveTools, createConversation, defineParticipantTool } from '../../../src';
import { host } from '../../../src/testing';
import { never, patched, rejection, scripted, tool } from '../../support/chat';
import { answerWith, declareAndRegister, handlerWith, invoke } from '../../support/hosts';
import { createPlainHandler } from '../../support/plainHandler';
import { openView, until } from '../../support/view';

const FOR_THIS_CHAT = 'Allow for this chat';
const define = (handler, model) =>
  defineParticipantTool({ name: 'ask', description: 'Asks.', handler, model });

describe('a model that fails after a call', () => {
  let pay, model, states;
  beforeEach(() => {
    pay = tool('pay_bill', () => 'Paid.');
    model = scripted([{ call: 'pay_bill' }, vscode.LanguageModelError.Blocked('No quota.')]);
    states = [approveTools({ ask: 'chat' })];
  });
  async function failBehindTool(handler) {
    declareAndRegister(define(handler, model));
    answerWith('Allow');
    return (await rejection(invoke('ask', { question: 'Pay' }))).message;
  }

  it('gives a conversation the error, and says that the call ran', async () => {
    const chat = createConversation(handlerWith({ tools: [pay], states }), { model });
    await chat.send('Pay');
    const { result } = await chat.send('Allow');
    expect(result.errorDetails.message).to.match(/No quota[^]*these calls ran: pay\\?_bill/);
  });

  for (const [what, wrap] of Object.entries({
    'returns the result': (inner) => inner,
    'builds a request of its own':
      (inner) =>
      ({ prompt, model }, ...rest) =>
        inner({ prompt, model }, ...rest),
    'returns an error of its own':
      (inner) =>
      async (...args) => (await inner(...args), { errorDetails: { message: 'No quota.' } }),
    throws:
      (inner) =>
      async (...args) => {
        await inner(...args);
        throw new Error('No quota.');
      },
  })) {
    it(`tells a calling model once that the call ran, if the handler ${what}`, async () => {
      const message = await failBehindTool(wrap(handlerWith({ tools: [pay], states })));
      expect(message).to.include('No quota');
      expect(message.match(/these calls ran: pay\\?_bill/g)).to.have.length(1);
      expect([message.includes('may have run'), pay.runs.length]).to.deep.equal([false, 1]);
    });
  }

  it('tells it what may have run, if the handler does not use this library', async () => {
    host.addTool(pay);
    const message = await failBehindTool(createPlainHandler());
    expect(message).to.match(/No quota[^]*may have run: pay_bill\./);
    expect(pay.runs).to.have.length(1);
  });

  it('tells it of a call that was running when the time ran out', async () => {
    const handler = handlerWith({ tools: [tool('pay_bill', () => (stop(), never()))] });
    // The time runs out once the call has started.
    const real = setTimeout;
    let stop;
    const timers = { setTimeout: (run, ms) => (ms === 600_000 && (stop ??= run), real(run, ms)) };
    const message = await patched(globalThis, timers, () => failBehindTool(handler));
    expect(message).to.match(/not finished within[^]*may have run: pay_bill\./);
  });
});

describe('"Allow for this chat"', () => {
  let pay, states, other;
  beforeEach(() => {
    pay = tool('pay', () => 'Paid.');
    states = [approveTools({ tools: ['pay'], ask: 'chat', remember: true })];
    const model = scripted(({ lines }) =>
      lines.at(-1) === 'user: Pay' ? { call: 'pay', input: { by: 'other' } } : 'Over.',
    );
    other = { handler: handlerWith({ tools: [pay], states }), model };
  });
  const payers = () => pay.runs.map(({ by }) => by);

  /** Allows `pay` in a chat, whose model then calls the tool `ask`, and `pay` again. */
  async function allowAndAsk(ask) {
    const paying = (by) => ({ call: 'pay', input: { by } });
    const asking = { call: ask.name, input: { question: 'Pay' } };
    const model = scripted([paying('first'), asking, paying('again'), 'Done.']);
    const chat = createConversation(handlerWith({ tools: [pay, ask], states }), { model });
    await chat.send('Go');
    expect((await chat.send(FOR_THIS_CHAT)).text).to.include('Done.');
  }

  it('does not reach view.ask', async () => {
    const shown = await openView(other);
    const done = allowAndAsk(tool('ask', async () => (await shown.view.ask('Pay'), 'Asked.')));
    await until(() => shown.buttons.includes('Skip'));
    await shown.click('Skip');
    await done;
    expect(payers()).to.deep.equal(['first', 'again']);
  });

  const ENTRIES = {
    'another conversation': () =>
      tool('ask', async () => (await createConversation(other.handler, other).send('Pay')).text),
    "another conversation that is given the tool's token": () =>
      tool('ask', async (_input, token) => {
        const chat = createConversation(other.handler, other);
        return (await chat.send('Pay', { token })).text;
      }),
    'a participant tool': () => define(other.handler, other.model),
    'a participant tool that is called through VS Code': () => {
      declareAndRegister(define(other.handler, other.model));
      return tool('relay', (input) => invoke('ask', input));
    },
  };
  for (const [what, createTool] of Object.entries(ENTRIES)) {
    it(`does not reach ${what}`, async () => {
      const dialogs = answerWith();
      await allowAndAsk(createTool());
      expect(dialogs.map(({ detail }) => detail)).to.deep.equal(['"by": "other"']);
      expect(payers()).to.deep.equal(['first', 'again']);
    });
  }

  it('does not come back from a conversation that a tool has started', async () => {
    answerWith(FOR_THIS_CHAT);
    const tools = [pay, ENTRIES['another conversation']()];
    const model = scripted([{ call: 'ask' }, { call: 'pay', input: { by: 'outer' } }]);
    const chat = createConversation(handlerWith({ tools, states }), { model });
    expect((await chat.send('Go')).record.outcome).to.equal('paused');
    expect(payers()).to.deep.equal(['other']);
  });
});
