import { expect } from 'chai';
import { until } from '../../support/browser';
import { addModel, chatWith, PROTOCOLS } from './wire';

const status = (status, message, more) => ({ status, body: { error: { message, ...more } } });
const impatient = () => ({ stallTimeoutMs: 3000 });

describe("a provider's passing fault", () => {
  for (const [name, fault] of Object.entries({
    'a 503': status(503, 'Service unavailable'),
    'a 429': status(429, 'Please try again in 1s.'),
    'a 500': status(500, 'Oops'),
    'a 529': status(529, 'Overloaded'),
    'a 499': status(499, 'The operation was cancelled.'),
    'a call that the server could not parse': status(400, 'Failed to call a function.', {
      code: 'tool_use_failed',
    }),
    'an expired token': status(401, 'token expired or invalid: 401'),
    'a 402 that Copilot cannot explain': status(402, 'Payment'),
    'a stream with no finish event': { end: 'unfinished' },
    'a dropped connection': { end: 'drop' },
  })) {
    it(`is retried with a progress line: ${name}`, async () => {
      const chat = await chatWith({ replies: [fault, 'Ok.'] });
      const { text, progress, arrived } = await chat.ask('Hi');
      expect([text, progress.length]).to.deep.equal(['Ok.', 1]);
      expect(arrived[1].body).to.deep.equal(arrived[0].body);
    });
  }

  it('comes without its words if it is a 5xx, so no repair is made', async () => {
    const fault = status(500, 'Conversation roles must alternate user/assistant');
    const chat = await chatWith({ replies: [fault], options: () => ({ retries: 0 }) });
    const { record, result } = await chat.ask('Hi');
    expect(record.faults[0]).to.include({ kind: 'outage', message: 'Server error: 500' });
    expect(result.errorDetails.message).to.include('its log says why');
  });

  it('is retried no sooner than a rate limit says', async () => {
    const chat = await chatWith({ replies: [status(429, 'Please try again in 7s.'), 'Ok.'] });
    const { arrived, progress } = await chat.ask('Hi');
    expect(arrived[1].at - arrived[0].at).to.be.at.least(7000);
    expect(progress[0]).to.match(/rate limited/);
  });
});

describe("a provider's lasting fault", () => {
  for (const [name, fault, advice] of [
    [
      'a spent quota',
      status(429, 'You exceeded your current quota', { code: 'insufficient_quota' }),
      /quota/,
    ],
    ['a wrong key', status(401, 'Incorrect API key provided'), /permission/],
    [
      'a key that Gemini does not know',
      status(400, 'API Key not found. Please pass a valid API key.'),
      /permission/,
    ],
    [
      'a model with no endpoint',
      status(404, 'No endpoints found for acme/model.'),
      /not available/,
    ],
    [
      'a 422 about validation',
      status(422, 'Extra inputs are not permitted'),
      /^The provider refused/,
    ],
    ['any other 400', status(400, 'top_p is out of range'), /refused[^]*out of range/],
  ]) {
    it(`is sent once: ${name}`, async () => {
      const chat = await chatWith({ replies: [fault] });
      const { result, arrived } = await chat.ask('Hi');
      expect(arrived).to.have.length(1);
      expect(result.errorDetails.message).to.match(advice);
    });
  }

  for (const [protocol, name, fault] of [
    ['chat-completions', 'a content filter', { end: 'filter' }],
    ['responses', 'a content filter', { end: 'filter' }],
    ['messages', 'a refusal', { end: 'refusal' }],
    ['chat-completions', 'a 422', status(422, 'Filtered')],
  ]) {
    it(`is marked as filtered: ${name} on ${protocol}`, async () => {
      const chat = await chatWith({ protocol, replies: [fault] });
      const { result, arrived } = await chat.ask('Hi');
      expect([result.errorDetails.responseIsFiltered, arrived.length]).to.deep.equal([true, 1]);
    });
  }
});

for (const [i, protocol] of PROTOCOLS.entries()) {
  describe(`a response on ${protocol}`, () => {
    it('that goes silent is cancelled and asked for again', async () => {
      const chat = await chatWith({
        protocol,
        replies: [{ end: 'stall' }, 'Ok.'],
        options: impatient,
      });
      const { text, arrived } = await chat.ask('Hi');
      expect(text).to.equal('Ok.');
      await until('the silent request to be closed', () => arrived[0].closed, 10_000);
    });

    for (const [end, how, rest] of [
      ['drop', 'goes on', 'is lit at dusk.'],
      ['stall', 'starts over', 'The lamp in the tower is lit at dusk.'],
    ]) {
      it(`that ends in a ${end} after text is shown once, when the model ${how}`, async () => {
        const replies = [['The lamp in the tower ', { end }], rest];
        const chat = await chatWith({ protocol, replies, options: impatient });
        const { text, arrived } = await chat.ask('Hi');
        expect(text).to.equal('The lamp in the tower is lit at dusk.');
        expect(arrived[1].lines.at(-2).trim()).to.equal('assistant: The lamp in the tower');
        expect(arrived[1].lines.at(-1)).to.match(/^user: /);
      });
    }

    it('that breaks after a line of code keeps the same line when it comes again', async () => {
      const replies = [
        ['Run:\n\n    await page.press("Tab");\n', { end: 'drop' }],
        '    await page.press("Tab");\n',
      ];
      const { text } = await (await chatWith({ protocol, replies })).ask('Hi');
      expect(text.match(/page\.press/g)).to.have.length(2);
    });

    it('that is empty is asked for once more, and then the user is told', async () => {
      const chat = await chatWith({ protocol, replies: [[], 'Ok.', [], []] });
      expect((await chat.ask('Hi')).text).to.equal('Ok.');
      const { text, result, record, arrived } = await chat.ask('Again');
      expect(arrived).to.have.length(2);
      expect(text + (result.errorDetails?.message ?? '')).to.match(/empty|nothing|no answer/i);
      expect(record.notes.join()).to.match(/empty|nothing/i);
    });

    const other = PROTOCOLS[(i + 1) % PROTOCOLS.length];
    it(`that fails after a tool ran is finished by a second model on ${other}`, async () => {
      const second = await addModel({ protocol: other, replies: ['Finished.'] });
      const chat = await chatWith({
        protocol,
        replies: [
          [{ thinking: 'I will write it.' }, { call: 'write' }],
          status(429, 'You exceeded your current quota', { code: 'insufficient_quota' }),
        ],
        given: second.id,
        options: ({ lib, tool, modelOf, given }) => ({
          tools: [tool('write')],
          states: [lib.fallBackTo([modelOf(given)])],
        }),
      });
      const { text, runs, record } = await chat.ask('Write');
      expect([record.outcome, runs]).to.deep.equal(['answered', [['write', {}]]]);
      expect(text).to.match(/Finished\.$/);
      expect(record.rounds.map(({ model }) => model)).to.deep.equal([chat.model.id, second.id]);
      expect(second.requests[0].lines.slice(-2)).to.deep.equal([
        'assistant: [call write {}]',
        'user: [result] write result',
      ]);
      expect(second.requests[0].lines.join()).not.to.include('[thinking');
    });
  });
}
