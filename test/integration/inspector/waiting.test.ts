import { expect } from 'chai';
import * as vscode from 'vscode';
import { approveTools, defineAgentTool } from '../../../src';
import { createXStateInspectBridge, disposeTraceServer } from '../../../src/inspector';
import { host } from '../../../src/testing';
import { chatWith, scripted, tool } from '../../support/chat';

/** A turn that asks a sub-agent, and then calls `pay`, which needs approval. */
function researchThenPay(ask, options) {
  const research = defineAgentTool({
    name: 'research',
    description: 'Looks.',
    model: scripted([{ call: 'search' }, 'It costs 5.']),
    tools: [tool('search')],
  });
  const script = [
    { call: 'research', input: { task: 'Find the price' } },
    { call: 'pay', input: { amount: 5 } },
    'Paid.',
  ];
  const states = [approveTools({ tools: ['pay'], ask })];
  return chatWith(script, { tools: [research, tool('pay')], states, ...options });
}

describe('the trace of a turn with a sub-agent and then an approval', () => {
  const extensionMode = vscode.ExtensionMode.Development;
  let link;
  const onText = (text) => (link = /http:[^>]+/.exec(text)?.[0] ?? link);
  const get = async (path) => (await fetch(new URL(path, link))).json();
  const callsOf = (turn, step) => step.calls.map((index) => turn.calls[index]);
  afterEach(disposeTraceServer);

  async function expectSubAgentRequests(turn) {
    const inner = await get(`turns/${turn.calls[0].inner.turn}`);
    const sent = inner.steps.filter(({ state }) => state === 'request');
    const requests = await Promise.all(sent.map((one) => get(`turns/${inner.id}/${one.request}`)));
    const lastTexts = requests.map(({ messages }) => messages.at(-1).texts.join());
    expect(lastTexts).to.have.length(2);
    expect(lastTexts[0]).to.include('Find the price');
    expect(lastTexts[1]).to.include('search result');
  }

  function expectPayToWait(turn, state) {
    const step = turn.steps.at(-1);
    expect(step).to.deep.include({ state, gist: 'pay', marks: ['waits for a person'] });
    const [{ name, marks, fields }, ...others] = callsOf(turn, step);
    expect([name, marks, others]).to.deep.equal(['pay', ['waiting'], []]);
    expect(fields).to.deep.equal([['Input', '{\n  "amount": 5\n}']]);
  }

  it("shows the call that waits, and has the sub-agent's requests before and after Allow", async () => {
    const chat = researchThenPay('chat', { extensionMode });
    await chat.send('Buy it', { onText });
    const paused = await get('turns/1');
    expect(paused.status).to.equal('paused');
    expectPayToWait(paused, '$paused');
    expect(paused.steps.at(-1).details.join()).to.include('Allow this tool call?');
    expect(callsOf(paused, paused.steps.at(-2)).map(({ name }) => name)).to.deep.equal(['pay']);
    await expectSubAgentRequests(paused);

    await chat.send('Allow');
    const resumed = await get('turns/2');
    expect(resumed.steps.map(({ state }) => state).join(' ')).to.include(
      'approveTools $paused $resume approveTools invokeTools',
    );
    expect(resumed.calls[1].marks).to.deep.equal(['ok', 'allowed']);
    await expectSubAgentRequests(resumed);
  });

  it('shows the call that waits while a dialog is open', async () => {
    let waiting;
    host.answerDialogs(async () => ((waiting = await get('turns/1')), 'Allow'));
    await researchThenPay(undefined, { extensionMode }).send('Buy it', { onText });
    expect(waiting.status).to.equal('waiting');
    expectPayToWait(waiting, '$ask');
    await expectSubAgentRequests(waiting);
    expect((await get('turns/1')).calls[1].marks).to.deep.equal(['ok', 'allowed']);
  });
});

describe('the XState inspector', () => {
  /** The states that it is sent of the outer turn. */
  function watch() {
    const states = [];
    const inspect = createXStateInspectBridge((json) => {
      const { type, state } = JSON.parse(json);
      if (type === 'service.state') states.push(JSON.parse(state).value);
    });
    return { states, inspect };
  }

  it('shows $ask while a dialog is open', async () => {
    const { states, inspect } = watch();
    let shown;
    host.answerDialogs(() => ((shown = states.at(-1)), 'Allow'));
    await researchThenPay(undefined, { inspect }).send('Buy it');
    expect([shown, states.at(-1)]).to.deep.equal(['$ask', 'done']);
  });

  it('shows $paused until the next request, which starts in $resume', async () => {
    const { states, inspect } = watch();
    const chat = researchThenPay('chat', { inspect });
    await chat.send('Buy it');
    expect(states.splice(0).at(-1)).to.equal('$paused');
    await chat.send('Allow');
    expect([states[0], states.at(-1)]).to.deep.equal(['$resume', 'done']);
  });
});
