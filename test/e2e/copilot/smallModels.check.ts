import { expect } from 'chai';
import { until } from '../../support/browser';
import { screenshot } from '../vscode/chatView';
import { chatWith, code } from './wire';

const options = ({ tool }) => {
  const inputSchema = {
    type: 'object',
    properties: { city: { type: 'string' } },
    required: ['city'],
  };
  return { tools: [tool('weather', () => 'Rain', { inputSchema })] };
};
const CALL = '{"name":"weather","arguments":{"city":"Oslo"}}';
const BIG = { 'big.txt': 'A line of ordinary text.\n'.repeat(10_000) };

describe("a small model's slip", () => {
  for (const written of [`<think>Let me see.</think>\n<tool_call>${CALL}</tool_call>`, CALL]) {
    it(`runs a call that came as text, and shows no markup: ${written.slice(0, 20)}`, async () => {
      const chat = await chatWith({ options, replies: [written, '<think>Wet.</think>It rains.'] });
      const { text, runs, arrived, record } = await chat.ask('Oslo?');
      expect([text, runs]).to.deep.equal(['It rains.', [['weather', { city: 'Oslo' }]]]);
      expect(arrived[1].lines.at(-2)).to.equal('assistant: [call weather {"city":"Oslo"}]');
      expect(JSON.stringify(record)).not.to.match(/Let me see|Wet/);
    });
  }

  for (const protocol of ['chat-completions', 'messages']) {
    it(`tells the model of a call that was cut at the output limit, on ${protocol}`, async () => {
      const cut = [{ call: 'weather', json: '{"city":"Os' }, { end: 'length' }];
      const chat = await chatWith({ protocol, options, replies: [cut, 'Sorry.'] });
      const { runs, arrived } = await chat.ask('Oslo?');
      expect(runs).to.deep.equal([]);
      expect(arrived[1].lines.at(-1)).to.match(/cut off at the output limit[^]*send less/);
    });
  }

  it('cancels a response that repeats one sentence, and tells the user', async () => {
    const replies = [['I will look at the file. '.repeat(1000), { end: 'stall' }]];
    const { text, result, arrived } = await (await chatWith({ replies })).ask('Hi');
    expect(text.length).to.be.below(5000);
    expect(result.errorDetails.message).to.include('kept repeating itself');
    await until('the request to be closed', () => arrived[0].closed, 10_000);
  });
});

describe('a local server', () => {
  it('that cuts prompts in silence has its window lowered, and the user is told once', async () => {
    const chat = await chatWith({ cutsAt: 4096, replies: () => 'Read.' });
    const turns = [];
    for (const prompt of ['One', 'Two', 'Three']) {
      turns.push(await chat.type(prompt, { files: BIG }));
    }
    expect(turns.map(({ text }) => /reads.only.4096/.test(text))).to.deep.equal([
      false,
      true,
      false,
    ]);
    expect(turns[1].arrived[0].tokens).to.be.above(20_000);
    expect(turns[2].arrived[0].tokens).to.be.within(2000, 4096);
    await screenshot(code.page, 'a lowered window');
  });

  it('that takes no tools answers without them, and the user is told what to do', async () => {
    const chat = await chatWith({ options, rules: ['noTools'], replies: ['From memory.'] });
    const { text } = await chat.type('Oslo?');
    expect(text).to.match(/takes no tools[^]*From memory\.$/);
    await screenshot(code.page, 'no tools');
  });
});

describe('reasoning reaches the wire', () => {
  const call = { call: 'weather', input: { city: 'Oslo' } };

  it('if it came with no id', async () => {
    const replies = [[{ reasoning: 'I need the weather.' }, call], 'Rain.'];
    const { arrived } = await (
      await chatWith({ options, replies, rules: ['reasoningBack'] })
    ).ask('Oslo?');
    expect(arrived.map(({ status }) => status)).to.deep.equal([200, 200]);
    expect(arrived[1].body.messages.at(-2).reasoning_content).to.equal('I need the weather.');
  });

  for (const protocol of ['messages', 'responses']) {
    it(`as two blocks if two were signed, on ${protocol}`, async () => {
      const replies = [[{ thinking: 'First.' }, { thinking: 'Second.' }, call], 'Rain.'];
      const { arrived } = await (await chatWith({ protocol, options, replies })).ask('Oslo?');
      const signatures = arrived[1].items.flatMap(({ signature }) => signature ?? []);
      expect(new Set(signatures).size).to.equal(2);
    });
  }
});

describe('a schema for Anthropic', () => {
  it('has neither $filter nor a flag for an exclusive bound, and the tool gets its own names', async () => {
    const chat = await chatWith({
      protocol: 'messages',
      replies: [{ call: 'query', input: { filter: 'a', top: 1 } }, 'Found.'],
      options: ({ tool }) => {
        const top = { type: 'number', minimum: 0, exclusiveMinimum: true };
        const inputSchema = {
          type: 'object',
          properties: { $filter: { type: 'string' }, top },
          required: ['$filter'],
        };
        return { tools: [tool('query', undefined, { inputSchema })] };
      },
    });
    const { runs, arrived } = await chat.ask('Find');
    expect(runs).to.deep.equal([['query', { $filter: 'a', top: 1 }]]);
    expect(arrived[0].tools[0].schema.properties.top).to.deep.equal({
      type: 'number',
      exclusiveMinimum: 0,
    });
  });
});
