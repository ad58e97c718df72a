import { expect } from 'chai';
import { summarizeHistory } from '../../../src';
import { replayTurn } from '../../../src/testing';
import { chatWith, never, path, prose, scripted, tool } from '../../support/chat';
import { answered, asked, earlierTurns } from '../../support/history';

const factsIn = (text) => [...new Set(text.match(/FACT\d+/g))];
const keeper = (options) =>
  scripted(
    ({ text }) => [`Facts: ${factsIn(text).join(' ')}`, { usage: { input: 7000, output: 1 } }],
    options,
  );
const WINDOW = { maxInputTokens: 8000 };

describe('summarizeHistory', () => {
  it('keeps every fact over 300 turns, with at most 40 summaries, each stored once', async () => {
    const model = keeper({ ...WINDOW, systemMessage: true });
    const chat = chatWith(
      () => [prose(600), { usage: { input: 5, output: 5 } }],
      { states: [summarizeHistory({ model })] },
      WINDOW,
    );
    const turns = [];
    for (let i = 0; i < 300; i++) {
      turns.push(await chat.send(i % 3 ? `Question ${i}` : `Note FACT${i}`));
    }

    expect(factsIn(chat.requests.at(-1).text)).to.have.length(100);
    expect(model.requests.length).to.be.within(5, 40);
    const summarizing = turns.filter(({ record }) => record.summary);
    expect(summarizing.flatMap(({ record }) => record.asides)).to.have.length(
      model.requests.length,
    );
    const [{ record, progress }] = summarizing;
    expect(path(record)).to.equal('render summarizeHistory $rebuild request stream done');
    expect([progress, record.usage]).to.deep.equal([
      ['Summarizing the earlier conversation…'],
      { input: 7005, output: 6 },
    ]);
    expect(turns.flatMap((turn) => turn.record.notes ?? [])).to.deep.equal([]);
  }).timeout(60_000);

  it('makes a few requests, each within its own model, for a long chat that meets it at last', async () => {
    const model = keeper({ maxInputTokens: 3000 });
    const options = { states: [summarizeHistory({ model })] };
    const history = earlierTurns(1000, 600);
    const chat = chatWith(() => 'Ok', options, { ...WINDOW, history });
    const { record } = await chat.send('Go');
    await chat.send('Again');
    expect(model.requests).to.have.length(4);
    expect(record.notes.join()).to.match(/lacks the oldest turns, as there were too many: 9\d\d/);
    const replay = await replayTurn(record, options, { history, model: scripted([], WINDOW) });
    expect([replay.difference, model.requests.length]).to.deep.equal([undefined, 4]);
  });

  for (const [what, refusal] of [
    ['names its limit', "This model's maximum context length is 3000 tokens."],
    ['gives no figure', 'The prompt is too long.'],
  ]) {
    it(`loses no fact to a model that takes less than it declares, and ${what}`, async () => {
      const model = scripted(
        ({ text }) => {
          if (text.length > 12_000) throw new Error(refusal);
          return `Facts: ${factsIn(text).join(' ')}`;
        },
        { maxInputTokens: 100_000 },
      );
      const history = Array.from({ length: 70 }, (_, i) => [
        asked(`Note FACT${i}`),
        answered(prose(600)),
      ]).flat();
      const options = { states: [summarizeHistory({ model })] };
      // The first chat learns the window, and the second may know it.
      for (let chats = 0; chats < 2; chats++) {
        const chat = chatWith(['Ok'], options, { ...WINDOW, history });
        const { record } = await chat.send('Go');
        const [, lost = 0] = /too many: (\d+)/.exec(record.notes?.join()) ?? [];
        expect(factsIn(chat.requests[0].text)).to.have.length(70 - lost);
        const replay = await replayTurn(record, options, { history, model: scripted([], WINDOW) });
        expect(replay.difference).to.equal(undefined);
      }
    });
  }

  it('lets the turn go on when it fails, and is not tried again in that turn', async () => {
    const model = scripted([{ fault: 'quota' }]);
    const options = { tools: [tool('ls')], states: [summarizeHistory({ model })] };
    const { text, record } = await chatWith([{ call: 'ls' }, 'Done.'], options, {
      ...WINDOW,
      history: earlierTurns(100, 600),
    }).send('Go');
    expect([text, model.requests.length, record.asides[0].record.outcome]).to.deep.equal([
      'Done.',
      1,
      'failed',
    ]);
    expect(record.notes[0]).to.include('could not be summarized');
    expect(record.notes[1]).to.equal(
      `Earlier turns left out, as the window has no room: ${record.history.leftOut}.`,
    );
  });

  it('stops on Stop, and its request is in the record', async () => {
    const model = scripted(() => (setImmediate(chat.cancel), never()));
    const chat = chatWith(
      [],
      { states: [summarizeHistory({ model })] },
      { ...WINDOW, history: earlierTurns(100, 600) },
    );
    const { record } = await chat.send('Go');
    expect([path(record), path(record.asides[0].record)]).to.deep.equal([
      'render summarizeHistory cancelled',
      'render request cancelled',
    ]);
    expect(model.requests[0].token.isCancellationRequested).to.equal(true);
  });

  it('is not entered while the history fits', async () => {
    const chat = chatWith(
      ['Ok'],
      { states: [summarizeHistory()] },
      { history: earlierTurns(10, 600) },
    );
    expect(path((await chat.send('Go')).record)).to.equal('render request stream done');
  });
});
