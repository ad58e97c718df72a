import { expect } from 'chai';
import * as vscode from 'vscode';
import { approveTools } from '../../../src';
import { fromAiSdk } from '../../../src/models';
import { host } from '../../../src/testing';
import { PNG, result, tool } from '../../support/chat';
import { ALL, chatOn, describeEach, KEY } from './providers';

const image = { id: 'image', value: { mimeType: 'image/png', data: async () => PNG } };
const look = { call: 'look', input: { at: 'sky' } };

async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 5));
}

describeEach('a turn', ALL, (serve, name) => {
  it('calls tools, answers, and is history for the next', async () => {
    const service = await serve({ replies: [['Let me see.', look, look], 'Blue.', 'Yes.'] });
    const seen = tool('look', () => 'It is blue');
    const ask = chatOn(service.model(), { tools: [seen] });
    const { text, record } = await ask('What colour?');
    await ask('Sure?');

    expect(text).to.match(/^Let me see\.\s*Blue\.$/);
    expect(seen.runs).to.deep.equal([{ at: 'sky' }, { at: 'sky' }]);
    expect(record.faults).to.equal(undefined);
    expect(service.requests[2].lines.slice(-8)).to.deep.equal([
      'user: What colour?',
      'assistant: Let me see.',
      ...Array(2).fill('assistant: [call look {"at":"sky"}]'),
      ...Array(2).fill('user: [result] It is blue'),
      'assistant: Blue.',
      'user: Sure?',
    ]);
  });

  it("records the provider's own usage, with what was cached", async () => {
    const service = await serve({ replies: ['Hello.'] });
    const { record } = await chatOn(service.model())();
    expect(record.usage).to.deep.equal(service.requests[0].usage);
  });

  it("sends an attached image, and one in a tool's result", async () => {
    const service = await serve({ replies: [[look, look], 'Two dots.'] });
    const shot = tool('look', () =>
      result('Here', new vscode.LanguageModelDataPart(PNG, 'image/png')),
    );
    const { text } = await chatOn(service.model(), { tools: [shot] })('Same?', {
      attachments: [image],
    });
    const images = service.requests.map(({ items }) =>
      items.filter(({ is }) => is === 'image/png'),
    );
    expect(images.map(({ length }) => length)).to.deep.equal([1, 3]);
    expect(text).to.equal('Two dots.');
  });

  it('hands reasoning back with its calls, and neither shows nor stores it', async () => {
    const isPlain = name === 'openai-compatible';
    const thought = { [isPlain ? 'reasoning' : 'thinking']: 'The sky is worth a closer look now.' };
    const service = await serve({
      rules: [isPlain ? 'reasoningBack' : 'signedCalls'],
      replies: [
        [thought, look],
        [thought, look],
        [thought, 'Blue.'],
      ],
    });
    const { text, record } = await chatOn(service.model(), { tools: [tool('look')] })();
    expect([text, record.faults]).to.deep.equal(['Blue.', undefined]);
    expect(JSON.stringify(record)).not.to.include('closer look');
  });

  it('goes on after an approval, though reasoning is not stored and the model is made anew', async () => {
    const isPlain = name === 'openai-compatible';
    const service = await serve({
      rules: [isPlain ? 'reasoningBack' : 'signedCalls'],
      replies: [[{ [isPlain ? 'reasoning' : 'thinking']: 'Hm.' }, look], 'Blue.'],
    });
    const states = [approveTools({ ask: 'chat' })];
    const ask = chatOn(() => service.model(), { tools: [tool('look')], states });
    await ask();
    const { text, record } = await ask('Allow');
    expect(text).to.equal('Blue.');
    // Gemini signs the call itself, and that signature is kept.
    expect(record.faults?.[0].repair).to.equal(name === 'google' ? undefined : 'unsignedAsText');
  });

  it('sends a schema with references in a form that is taken', async () => {
    const service = await serve({ replies: ['Ok.'] });
    const inputSchema = {
      type: 'object',
      properties: { tree: { $ref: '#/$defs/node' }, kind: { const: 'a' } },
      $defs: { node: { type: 'object', properties: { next: { $ref: '#/$defs/node' } } } },
    };
    const model = service.model({ id: 'mine' });
    const { text } = await chatOn(model, { tools: [tool('plant', undefined, { inputSchema })] })();
    expect(text).to.equal('Ok.');
    expect(service.requests[0].tools[0].schema.properties.tree).to.be.an('object');
  });

  it('closes the connection on Stop, and keeps the text', async () => {
    const service = await serve({ replies: [['So far', { end: 'stall' }]] });
    const source = new vscode.CancellationTokenSource();
    const onEvent = (event) => JSON.stringify(event).includes('So far') && source.cancel();
    const ask = chatOn(service.model(), { onEvent });
    const { record } = await ask('Hi', { token: source.token });
    await until(() => service.requests[0].closed);
    expect([record.outcome, record.rounds[0].text]).to.deep.equal(['cancelled', 'So far']);
    expect(record.faults).to.equal(undefined);
  });

  it('closes the connection on Stop before the server has answered', async () => {
    const source = new vscode.CancellationTokenSource();
    const service = await serve({ replies: () => new Promise(() => source.cancel()) });
    const { record } = await chatOn(service.model())('Hi', { token: source.token });
    await until(() => service.requests[0].closed);
    expect(record.outcome).to.equal('cancelled');
  });
});

describeEach('reasoning between calls', ['anthropic', 'openai'], (serve, name) => {
  const [first, second] = [{ thinking: 'One.' }, { thinking: 'Two.' }];
  const [thought, call] = ['assistant: [thinking, signed]', 'assistant: [call look {"at":"sky"}]'];

  for (const [order, reply, lines] of [
    ['thinking, call, thinking, call', [first, look, second, look], [thought, call, thought, call]],
    [
      'thinking, text, thinking, call',
      [first, 'Hm.', second, look],
      [thought, 'assistant: Hm.', thought, call],
    ],
  ]) {
    it(`goes back in its order: ${order}`, async () => {
      const rules = name === 'anthropic' ? ['sameOrder'] : [];
      const service = await serve({ rules, replies: [reply, 'Done.'] });
      const { record } = await chatOn(service.model(), { tools: [tool('look')] })();
      expect(record.faults).to.equal(undefined);
      const sent = service.requests[1].lines.filter((line) => line.startsWith('assistant'));
      expect(sent).to.deep.equal(lines);
    });
  }
});

describeEach('an account that stores no responses', ['openai'], (serve) => {
  const replies = [[{ thinking: 'Hm.' }, look], 'Done.', 'Again.'];

  it('is sent the reasoning itself, and no reference to it', async () => {
    const service = await serve({ replies });
    const ask = chatOn(service.model(), { tools: [tool('look')] });
    await ask();
    await ask();
    expect(service.requests.map(({ status }) => status)).to.deep.equal([200, 200, 200]);
    expect(service.requests[1].body).to.include({ store: false });
    expect(service.requests[1].lines).to.include('assistant: [thinking, signed]');
  });

  it("goes on after a 404 for a reference, which the author's options led to", async () => {
    const service = await serve({ replies });
    const model = service.model({ modelOptions: { providerOptions: { openai: { store: true } } } });
    const { text, record } = await chatOn(model, { tools: [tool('look')] })();
    expect(text).to.equal('Done.');
    expect(service.requests[1].status).to.equal(404);
    expect(record.faults[0]).to.include({ kind: 'refused', repair: 'noThinking' });
  });

  it("leaves a tool's optional fields optional", async () => {
    const service = await serve({ replies: ['Ok.'] });
    await chatOn(service.model(), { tools: [tool('look')] })();
    expect(service.requests[0].body.tools[0]).to.include({ strict: false });
  });
});

describeEach('a tool loop', ['anthropic'], (serve) => {
  /** For each breakpoint of a request, all that it caches. */
  function cachedPrefixes({ body }) {
    const blocks = body.messages.flatMap(({ content }) => content);
    const plain = blocks.map(({ cache_control: _, ...block }) => block);
    return blocks.flatMap(({ cache_control }, i) =>
      cache_control ? [JSON.stringify([body.tools, plain.slice(0, i + 1)])] : [],
    );
  }

  async function loop(options) {
    const many = Array.from({ length: 12 }, (_, at) => ({ call: 'look', input: { at } }));
    const service = await serve({ replies: [look, many, look, 'Done.'] });
    await chatOn(service.model(options), { prompt: 'Be brief.', tools: [tool('look')] })();
    return service.requests;
  }

  it('caches all of each request, and reads the one before from the cache', async () => {
    const requests = await loop();
    expect(requests).to.have.length(4);
    for (const [i, request] of requests.entries()) {
      expect(request.body.messages.at(-1).content.at(-1)).to.have.property('cache_control');
      if (i) expect(cachedPrefixes(request)).to.include(cachedPrefixes(requests[i - 1]).at(-1));
    }
  });

  it('is not cached with promptCache: false', async () => {
    expect((await loop({ promptCache: false })).flatMap(cachedPrefixes)).to.deep.equal([]);
  });
});

describeEach('a PDF', ['anthropic', 'google', 'openai-compatible'], (serve, name, version) => {
  const value = { mimeType: 'application/pdf', data: async () => Buffer.from('%PDF-1.4\n%%EOF\n') };
  async function send(service, model) {
    const { text } = await chatOn(model)('Read this', { attachments: [{ id: 'a.pdf', value }] });
    expect(text).to.equal('Read.');
    return service.requests[0].lines.includes('user: [application/pdf]');
  }
  const isCompatible = name === 'openai-compatible';

  it('reaches the models of providers that are known to take it', async () => {
    const service = await serve({ replies: ['Read.'] });
    expect(await send(service, service.model())).to.equal(!isCompatible);
  });

  it('reaches a Claude that is made from a key, unless the AI SDK refuses it', async () => {
    const service = await serve({ replies: ['Read.'] });
    host.answerDialogs(() => KEY);
    const options = { id: 'claude', maxInputTokens: 50_000, secrets: host.createContext().secrets };
    const model = fromAiSdk((apiKey) => service.create(apiKey), options);
    expect(await send(service, model)).to.equal(!isCompatible || version !== 'v2');
  });
});
