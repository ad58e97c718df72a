import { expect } from 'chai';
import fc from 'fast-check';
import { picture } from './picture';
import { addModels, chatWith, PROTOCOLS } from './wire';

// `chatWith` fails any turn in which something that was sent did not arrive, or was refused.

const SEED = Number(process.env.SEED ?? 1);
const WINDOWS = [2000, 4000, 8000, 16_000, 32_000, 128_000];
const PERSONA = 'You are the keeper of the lighthouse.';

const LINES = [
  (n) => `The keeper climbed the stairs for the ${n}th time and lit the lamp.`,
  (n) => `\tconst value${n} = table["key_${n}"]?.map((x) => x * ${n});`,
  (n) => `第${n}行：灯台守は階段を上った。🙂`,
  (n) => `${n}`,
];

/** A text of at least this many tokens, in which no two lines are alike. */
function text(tokens, style, from = 0) {
  const perLine = style === 3 ? 2 : 12;
  return Array.from({ length: Math.ceil(tokens / perLine) }, (_, n) => LINES[style](from + n)).join(
    '\n',
  );
}

/** The result of each call is the one of `results` that its input names. */
const options = ({ tool, given }) => ({
  prompt: given.persona,
  maxRounds: 100,
  tools: [
    tool('read', ({ n }) => given.results[n] ?? 'ok'),
    ...given.tools.map(({ name, ...more }) => tool(name, undefined, more)),
  ],
});

const start = (settings, replies, { results = [], tools = [] } = {}) =>
  chatWith({ ...settings, replies, options, given: { persona: PERSONA, results, tools } });

/** VS Code may still have an earlier test's file open, with that test's text. */
let named = 0;
const newName = () => `big-${++named}.txt`;

const read = (n) => ({ call: 'read', input: { n } });
const times = (length, make) => Array.from({ length }, (_, n) => make(n));

/** Each fills a window in its own way, and returns the last turn. */
const FILLS = {
  async 'an attachment'(settings, { style }) {
    const chat = await start(settings, [read(0), 'Done.']);
    return chat.ask('The question?', { files: { [newName()]: text(settings.window * 2, style) } });
  },

  async 'large results'(settings, { style, count }) {
    const results = times(count + 1, (n) => text(settings.window * 1.2, style, n * 1e5));
    const chat = await start(settings, [times(count, read), read(count), 'Done.'], { results });
    return chat.ask('The question?');
  },

  // Here the ids and the framing are most of the cost.
  async 'small results'(settings) {
    const calls = Math.ceil(settings.window / 300);
    const rounds = times(6, (round) => times(calls, (n) => read(round * calls + n)));
    return (await start(settings, [...rounds, 'Done.'])).ask('The question?');
  },

  async history(settings, { style, count }) {
    const size = settings.window / (8 * count);
    const chat = await start(settings, [[read(0), read(1)], 'Read.', 'Done.'], {
      results: [text(size / 2, style)],
    });
    await chat.ask(text(size / 2, style));
    chat.turns.push(
      ...times(12 * count, (n) => ({ ...chat.turns[0], prompt: `${n}: ${chat.turns[0].prompt}` })),
    );
    return chat.ask('The question?');
  },

  async tools(settings, { style }) {
    const count = Math.min(100, Math.floor(settings.window / 400));
    const size = (settings.window * 0.2) / count;
    const tools = times(count, (n) => ({
      name: `tool_${n}`,
      description: text(size / 2, style, n * 1000),
      inputSchema: {
        type: 'object',
        properties: { name: { type: 'string', description: text(size / 2, style) } },
      },
    }));
    const chat = await start(settings, [read(0), 'Done.'], { tools });
    const files = { [newName()]: text(settings.window, style) };
    const turn = await chat.ask('The question?', { files });
    const names = (list) => list.map(({ name }) => name);
    expect(names(turn.arrived[0].tools)).to.deep.equal(names(turn.sent[0].options.tools));
    return turn;
  },
};

function expectWhole(turn) {
  expect(turn.record.outcome, turn.result.errorDetails?.message).to.equal('answered');
  for (const { lines, system } of turn.arrived) {
    expect(lines.join('\n')).to.include(PERSONA).and.include('The question?');
    // Copilot's own message is the first that it cuts, so it shows that the margin is enough.
    expect(system).to.have.length.above(900);
  }
}

describe(`a full window (SEED=${SEED})`, () => {
  const cases = PROTOCOLS.flatMap((protocol) =>
    Object.keys(FILLS).flatMap((fill) => WINDOWS.map((size) => ({ protocol, fill, size }))),
  );
  const shape = fc.record({
    style: fc.nat(LINES.length - 1),
    count: fc.integer({ min: 1, max: 4 }),
    stretch: fc.nat(99),
  });
  const shapes = fc.sample(shape, { seed: SEED, numRuns: cases.length, unbiased: true });

  // The two ends are tried as they are, and the others anywhere up to twice their size.
  for (const [i, each] of cases.entries()) {
    const isEnd = each.size === WINDOWS[0] || each.size === WINDOWS.at(-1);
    each.window = each.size + (isEnd ? 0 : (each.size * shapes[i].stretch) / 100);
  }
  let models;
  before(async () => (models = await addModels(cases)));

  for (const [i, { protocol, fill, window }] of cases.entries()) {
    it(`of ${window} tokens arrives whole on ${protocol}, filled by ${fill}`, async () => {
      const turn = await FILLS[fill]({ model: models[i], window }, shapes[i]);
      expectWhole(turn);
      expect(Math.max(...turn.arrived.map(({ tokens }) => tokens))).to.be.above(window / 3);
    });
  }

  for (const window of [4000, 8000, 16_000]) {
    it(`of ${window} tokens has the start of a 40,000-line attachment, also after a large result`, async () => {
      const chat = await start({ window }, [read(0), 'Done.'], { results: [text(50_000, 1)] });
      const turn = await chat.ask('The question?', { files: { [newName()]: text(480_000, 0) } });
      expectWhole(turn);
      for (const { lines } of turn.arrived) {
        const starts = lines.map((line) => `${line.length}: ${line.slice(0, 300)}`).join('\n');
        expect(lines.join(), starts).to.include(LINES[0](0));
      }
    });
  }

  it('arrives whole beside a narrow image, which Copilot counts as many', async () => {
    const chat = await start({ window: 16_000 }, ['Done.']);
    const files = { 'strip.png': await picture(1500, 100, 'png'), [newName()]: text(30_000, 0) };
    const turn = await chat.ask('The question?', { files });
    expectWhole(turn);
  });

  it('is found out by these tests when it is overfilled', async () => {
    const chat = await chatWith({
      window: 4000,
      replies: ['Done.'],
      lossy: true,
      options: ({ model }) => ({ model: { ...model, maxInputTokens: 6000 } }),
    });
    const turn = await chat.ask('The question?', { files: { [newName()]: text(8000, 0) } });
    expect(turn.lost.join()).to.include('<attachment>');
  });
});
