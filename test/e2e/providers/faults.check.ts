import { expect } from 'chai';
import * as vscode from 'vscode';
import { fromAiSdk, ProviderError } from '../../../src/models';
import { patched, prose, rejection, tool } from '../../support/chat';
import { ALL, buttonsAfterFailure, chatOn, describeEach, KEY } from './providers';

const status = (status, message, headers) => ({ status, headers, body: { error: { message } } });

/** Runs `body` with a turn's waits between retries cut short, and returns those. */
async function skipWaits(body) {
  const [waits, real] = [[], setTimeout];
  function setTimeoutNow(run, ms, ...rest) {
    if (!/xstate/.test(new Error().stack.split('\n')[2])) return real(run, ms, ...rest);
    waits.push(ms);
    return real(run, 0);
  }
  return { ...(await patched(globalThis, { setTimeout: setTimeoutNow }, body)), waits };
}

const ask = (model, options) => skipWaits(() => chatOn(model, options)());

describeEach('a response that is not whole', ALL, (serve, name) => {
  for (const [how, end] of Object.entries({
    'closes with no finish reason': 'unfinished',
    'ends with "interrupted"': { reason: 'interrupted' },
  })) {
    it(`is asked for its rest if it ${how}`, async () => {
      const service = await serve({ replies: [['The first half', { end }], ' and the rest.'] });
      const { text, record } = await ask(service.model());
      expect(text).to.equal('The first half and the rest.');
      expect(record.faults[0]).to.include({ kind: 'outage', retry: true });
      expect(service.requests[1].lines).to.include('assistant: The first half');
    });
  }

  it('runs none of its calls', async () => {
    const service = await serve({ replies: [[{ call: 'pay' }, { end: 'unfinished' }], 'No.'] });
    const pay = tool('pay');
    expect((await ask(service.model(), { tools: [pay] })).text).to.equal('No.');
    expect(pay.runs).to.deep.equal([]);
  });

  it('keeps its text at the output limit, and the user is told', async () => {
    const service = await serve({ replies: [['The first half', { end: 'length' }]] });
    const { text, error, record } = await ask(service.model());
    expect(text).to.equal('The first half');
    expect(error).to.include('Ask for the rest');
    expect(record.usage).to.deep.equal(service.requests[0].usage);
  });

  it('just ends at a limit that the request set', async () => {
    const service = await serve({ replies: [['A title', { end: 'length' }]] });
    const { record } = await ask(service.model(), { modelOptions: { maxOutputTokens: 2 } });
    expect(record.outcome).to.equal('answered');
  });

  it('fails as filtered if it was filtered', async () => {
    const service = await serve({ replies: [['Well', { end: 'filter' }]] });
    const { result } = await ask(service.model());
    expect(result.errorDetails).to.include({ responseIsFiltered: true });
  });

  if (name === 'anthropic') {
    it('goes on with a shorter prompt after model_context_window_exceeded', async () => {
      const end = { reason: 'model_context_window_exceeded' };
      const service = await serve({ replies: [{ call: 'read' }, ['Half', { end }], ' and all.'] });
      const tools = [tool('read', () => prose(30_000))];
      const { text, record } = await ask(service.model(), { tools });
      expect([text, record.faults[0].repair]).to.deep.equal(['Half and all.', 'window']);
      expect(service.requests[2].tokens).to.be.below(service.requests[1].tokens * 0.7);
    });

    it('is asked for its rest after an error in the stream', async () => {
      const event = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
      const broken = ['Half', { event }, { end: 'unfinished' }];
      const service = await serve({ replies: [broken, ' and all.'] });
      expect((await ask(service.model())).text).to.equal('Half and all.');
    });
  }

  if (name === 'google') {
    it('is retried after MALFORMED_FUNCTION_CALL', async () => {
      const service = await serve({
        replies: [{ end: { reason: 'MALFORMED_FUNCTION_CALL' } }, 'Ok.'],
      });
      expect((await ask(service.model())).text).to.equal('Ok.');
    });
  }

  if (name === 'openai-compatible') {
    it("is not confused with one that ends in a server's own word for the end", async () => {
      const service = await serve({ replies: [['All of it.', { end: { reason: 'eos' } }]] });
      expect((await ask(service.model())).record).to.not.have.property('faults');
    });

    it('is asked for its rest if the connection drops', async () => {
      const service = await serve({ replies: [['Half', { end: 'drop' }], ' and all.'] });
      expect((await ask(service.model())).text).to.equal('Half and all.');
    });

    it('keeps text that redaction has not seen out of the record if it cannot be parsed', async () => {
      const event = '{"choices":[{"delta":{"content":"The PIN is 4711';
      const service = await serve({ replies: [{ event }] });
      const { result } = await ask(service.model(), { transformText: () => '', retries: 0 });
      expect(result.errorDetails).to.be.an('object');
      expect(JSON.stringify(result)).not.to.include('4711');
    });
  }
});

describeEach("a provider's error", ALL, (serve) => {
  it('carries its status, headers and body', async () => {
    const reply = status(429, 'Slow down', { 'x-request-id': 'r1' });
    const service = await serve({ replies: [reply] });
    const { text } = await service
      .model()
      .sendRequest([vscode.LanguageModelChatMessage.User('Hi')]);
    const error = await rejection(text.next());
    expect(error).to.be.instanceOf(ProviderError);
    expect(error).to.include({ status: 429, body: JSON.stringify(reply.body) });
    expect(error.headers).to.include({ 'x-request-id': 'r1' });
    expect(error.message).to.match(/Wait a moment.*Slow down/);
  });

  it('is repaired if it is an overflow', async () => {
    const service = await serve({ realWindow: 4000, replies: [{ call: 'read' }, 'Done.'] });
    const { text, record } = await ask(service.model(), {
      tools: [tool('read', () => prose(30_000))],
    });
    expect(text).to.equal('Done.');
    expect(record.faults.map(({ repair }) => repair)).to.deep.equal(['window']);
  });

  it('is repaired if only error.metadata.raw names the overflow', async () => {
    const raw = JSON.stringify({
      error: { message: 'prompt is too long: 8000 tokens > 3000 maximum' },
    });
    const body = { error: { message: 'Provider returned error', code: 400, metadata: { raw } } };
    const service = await serve({ replies: [{ call: 'read' }, { status: 400, body }, 'Done.'] });
    const { text, record } = await ask(service.model(), {
      tools: [tool('read', () => prose(30_000))],
    });
    expect(text).to.equal('Done.');
    expect(record.faults[0].message).to.include('8000 tokens > 3000');
    expect(service.requests[2].tokens).to.be.below((service.requests[1].tokens * 3) / 8);
  });

  it('is retried after as long as Retry-After says, whatever its words say', async () => {
    const limited = status(429, 'Please try again in 1s.', { 'retry-after': '45' });
    const service = await serve({ replies: [limited, 'Ok.'] });
    const { text, waits } = await ask(service.model());
    expect([text, waits]).to.deep.equal(['Ok.', [45_000]]);
  });

  it('fails at once, and says when to come back, if that is over a minute', async () => {
    const service = await serve({ replies: [status(429, 'Slow down', { 'retry-after': '600' })] });
    const { error, waits } = await ask(service.model());
    expect(waits).to.deep.equal([]);
    expect(error).to.include('next 10 minutes');
  });

  it('is what its status says, whatever its words say', async () => {
    for (const [reply, kind] of [
      [status(503, 'The content filter is down'), 'outage'],
      [status(401, 'Sign up for a higher rate limit'), 'permission'],
      [{ status: 502, body: '<html><h1>Cloudy</h1></html>' }, 'outage'],
    ]) {
      const service = await serve({ replies: [reply] });
      const { record } = await ask(service.model(), { retries: 0 });
      expect(record.faults[0].kind).to.equal(kind);
    }
  });
});

describeEach('the user is told what to do', ALL, (serve) => {
  const limits = { maxInputTokens: 8000 };
  async function fail(model) {
    const { error } = await ask(model);
    const thrown = await rejection(ask(model, { errorMode: 'throw' }));
    expect(thrown.message).to.equal(error);
    expect(error).not.to.match(/Copilot|Sign in/);
    return { error, buttons: await buttonsAfterFailure(model) };
  }

  it('if the server is down', async () => {
    const service = await serve();
    service.stop();
    const { error, buttons } = await fail(service.model());
    expect(error).to.include('Check that it is running').and.include(service.baseURL);
    expect(buttons).to.include.members(['Retry', 'Open Settings', 'Pick Another Model']);
  });

  it("if the model's name is wrong", async () => {
    const service = await serve();
    const { error, buttons } = await fail(fromAiSdk(service.create(KEY, 'tpyo'), limits));
    expect(error).to.include("Check the model's name").and.include(`tpyo at ${service.baseURL}`);
    expect(buttons).to.include.members(['Open Settings', 'Pick Another Model']);
  });

  it("if a key of the author's is wrong", async () => {
    const service = await serve();
    const wrong = 'sk-test-Wr0ngWr0ngWr0ngWr0ng';
    const { error, buttons } = await fail(fromAiSdk(service.create(wrong), limits));
    expect(error).to.include('Check the API key').and.not.include(wrong);
    expect(buttons).to.include('Open Settings').and.not.include('Enter API Key');
  });
});
