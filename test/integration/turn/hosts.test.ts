import { expect } from 'chai';
import * as vscode from 'vscode';
import { getTurnRecord, sendChatParticipantRequest } from '../../../src';
import { chatWith, scripted, tool } from '../../support/chat';
import { earlierTurns } from '../../support/history';

const send = (request, context, options) =>
  sendChatParticipantRequest(
    { prompt: 'Hi', ...request },
    context,
    options,
    new vscode.CancellationTokenSource().token,
  ).result;

describe('the window', () => {
  for (const [what, request, options] of [
    ['the option maxInputTokens', {}, { maxInputTokens: 4000 }],
    ['the context size that the user picked', { modelConfiguration: { contextSize: 4000 } }, {}],
  ]) {
    it(`is capped by ${what}`, async () => {
      const model = scripted(['Ok'], { rules: { window: 4000 } });
      const result = await send(
        { model, ...request },
        { history: earlierTurns(100, 1000) },
        options,
      );
      expect(getTurnRecord(result).faults).to.equal(undefined);
      expect(model.requests[0].text.length).to.be.within(8000, 16_000);
    });
  }
});

describe('a set of tools that the user referenced', () => {
  const tools = () => ['a', 'b', 'c'].map((name) => tool(name));
  const offers = ({ requests }) =>
    requests.map(({ options }) => [options.toolMode, options.tools.map(({ name }) => name).join()]);

  it('is offered and pointed to, while a single one is forced', async () => {
    const chat = chatWith([{ call: 'c' }, 'Done.'], { tools: tools() });
    await chat.send('Go', { toolReferences: [['a', 'b'], 'c'] });
    expect(offers(chat)).to.deep.equal([
      [vscode.LanguageModelChatToolMode.Required, 'c'],
      [undefined, 'a,b,c'],
    ]);
    expect(chat.requests[1].text).to.include('these tools: a, b.');
  });

  it('is also one when it was attached, and so has no range', async () => {
    const model = scripted(['Done.']);
    await send({ model, toolReferences: [{ name: 'a' }, { name: 'b' }] }, {}, { tools: tools() });
    expect(offers(model)).to.deep.equal([[undefined, 'a,b,c']]);
  });
});

describe('a model that denies tools', () => {
  it('gets neither tools nor guidance, hears of earlier calls as text, and the record says so', async () => {
    const chat = chatWith([{ call: 'ls' }, 'Done.'], { tools: [tool('ls')] });
    await chat.send('One');
    const model = scripted(['Ok'], { id: 'plain', capabilities: { supportsToolCalling: false } });
    const { record } = await chat.send('Two', { model, toolReferences: ['ls'] });
    const [{ options, lines }] = model.requests;
    expect([options.tools, lines[0], lines[1]]).to.deep.equal([
      undefined,
      'user: One',
      'assistant: [I called the tool ls with {}]',
    ]);
    expect(record.notes).to.deep.equal(['plain takes no tools, so none was offered.']);
  });
});

describe('signed reasoning', () => {
  it('is asked for, and goes back as one part for each id, without the marks between them', async () => {
    const part = (...args) => new vscode.LanguageModelThinkingPart(...args);
    const pieces = [
      part('First', 'a'),
      part('', 'a', { encrypted_content: 'A' }),
      part('', '', { vscode_reasoning_done: true }),
      part('Sec'),
      part('ond'),
      part('', 'b', { encrypted_content: 'B' }),
      part('', undefined, { toolId: 'call_1' }),
    ];
    const chat = chatWith([[...pieces, { call: 'ls' }], 'Done.'], { tools: [tool('ls')] });
    const { record } = await chat.send('Go');
    expect(chat.requests[0].options.includeEncryptedThinking).to.equal(true);
    expect(chat.requests[1].messages[2].content.slice(0, -1)).to.deep.equal([
      part('First', 'a', { encrypted_content: 'A' }),
      part('Second', 'b', { encrypted_content: 'B' }),
    ]);
    expect(JSON.stringify(record)).not.to.match(/First|encrypted/);
  });
});
