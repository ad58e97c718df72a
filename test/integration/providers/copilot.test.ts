import { expect } from 'chai';
import * as vscode from 'vscode';
import { defineAgentTool, selectModel, sendChatParticipantRequest } from '../../../src';
import { host } from '../../../src/testing';
import { chatWith, prose, scripted, withoutWaiting } from '../../support/chat';

describe("a model of Copilot's with tiers of 200,000 and 900,000 tokens", () => {
  const tiered = (script) =>
    Object.assign(scripted(script, { vendor: 'copilot', maxInputTokens: 900_000 }), {
      longContextInputCost: 10,
    });
  const HUGE = prose(1_600_000);
  const references = [{ id: 'log', value: HUGE }];
  const sent = async (model) => {
    const { text, options } = model.requests.at(-1);
    return { tokens: await model.countTokens(text), configuration: options.configuration };
  };
  const send = (request, options = {}) =>
    sendChatParticipantRequest(request, {}, options, new vscode.CancellationTokenSource().token)
      .result;

  it('gets no more than the cheaper one takes from a view or a tool, where none is picked', async () => {
    const model = tiered(['Ok.']);
    await send({ prompt: 'Hi', model, references });
    const { tokens, configuration } = await sent(model);
    expect(tokens).to.be.within(50_000, 200_000);
    expect(configuration).to.equal(undefined);
  });

  it('gets more if the user picked the dearer one, and Copilot is told so', async () => {
    const model = tiered(['Ok.']);
    await send({ prompt: 'Hi', model, references, modelConfiguration: { contextSize: 900_000 } });
    const { tokens, configuration } = await sent(model);
    expect(tokens).to.be.above(200_000);
    expect(configuration).to.deep.equal({ contextSize: 900_000 });
  });

  it("passes that pick on to a sub-agent, but not to another model's requests", async () => {
    const other = tiered(['Found.']);
    const model = tiered([
      { call: 'same', input: { task: 'Look' } },
      'Found.',
      { call: 'other', input: { task: 'Look' } },
      'Ok.',
    ]);
    const tools = [
      defineAgentTool({ name: 'same', description: 'Looks.' }),
      defineAgentTool({ name: 'other', description: 'Looks.', model: other }),
    ];
    await send({ prompt: 'Hi', model, modelConfiguration: { contextSize: 900_000 } }, { tools });
    expect(model.requests[1].options.configuration).to.deep.equal({ contextSize: 900_000 });
    expect(other.requests[0].options).not.to.have.property('configuration');
  });

  it('counts as the cheaper one for selectModel', async () => {
    const plain = scripted([], { maxInputTokens: 300_000 });
    host.addModel(tiered([]));
    host.addModel(plain);
    expect(await selectModel()).to.equal(plain);
  });
});

describe("Copilot's rate limit", () => {
  const limited = (retryAfter) =>
    Object.assign(new Error('Sorry.'), {
      name: 'LanguageModelError',
      code: 'RateLimited',
      retryAfter,
    });

  it('is retried after its retryAfter, or as usual if it has none', async () => {
    const chat = chatWith([limited(45_000), limited(undefined), 'Ok.']);
    let turn;
    const waits = await withoutWaiting(async () => (turn = await chat.send('Go')));
    expect([turn.text, waits]).to.deep.equal(['Ok.', [45_000, 10_000]]);
  });

  it('fails at once, and says when to come back, if that is over a minute', async () => {
    const chat = chatWith([limited(3_600_000)], { errorMode: 'result' });
    const { result, record } = await chat.send('Go');
    expect(result.errorDetails.message).to.include('next 60 minutes');
    expect(record.faults.map(({ kind }) => kind)).to.deep.equal(['rateLimit']);
  });
});
