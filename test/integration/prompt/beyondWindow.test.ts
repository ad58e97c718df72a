import { countTokens as o200k } from 'gpt-tokenizer/encoding/o200k_base';
import { expect } from 'chai';
import fc from 'fast-check';
import { summaryBudget } from '../../../src/prompt/planner/shares';
import { countCalls, folderWith, prose, rejection } from '../../support/chat';
import { answered, asked, earlierTurns } from '../../support/history';
import { promptOf, recorded, round, roundsOf, sharesOf, TOOLS } from './planned';

const readMore = 'read_more';
const attached = (text) => [{ id: 'file', value: folderWith({ 'a.txt': text })('a.txt') }];
const hintsIn = (text) =>
  [...text.matchAll(/\[Read on: read_more (\{.*?\})\]/g)].map(([, json]) => JSON.parse(json));

/** The first request of each turn of a chat, from the turn `from` on. */
async function turnsOf(history, window, from, remembers = true) {
  const requests = [];
  for (let end = 2 * from; end <= history.length; end += 2) {
    const historyStart = remembers ? requests.at(-1)?.prompt.leftOut.end : undefined;
    const source = { history: history.slice(0, end), prompt: 'Persona', historyStart };
    requests.push(await promptOf(window, source).build());
  }
  return requests;
}

describe('a full window', () => {
  it('keeps a short history beside a result that is larger than the window', async () => {
    const history = [asked('Never touch prod.'), answered('Understood.')];
    const { text, tokens } = await promptOf(32_000, { history }).build({
      rounds: [round(0, 160_000)],
    });
    expect(text).to.include('Never touch prod.').and.not.include('left out');
    expect(tokens).to.be.above(31_000);
  });

  it('keeps that history in the next turn too, when the result is part of it', async () => {
    const history = [
      asked('Never touch prod.'),
      answered('Ok'),
      ...recorded('Go', [round(0, 160_000)]),
    ];
    const { text } = await promptOf(32_000, { history }).build({ rounds: [round(1, 160_000)] });
    expect(text).to.include('Never touch prod.').and.include('round0 0 ');
  });

  it('keeps up to a quarter for a long history, against results and against attachments', async () => {
    const history = earlierTurns(200, 1000);
    for (const { prompt } of [
      await promptOf(32_000, { history }).build({ rounds: [round(0, 500_000)] }),
      await promptOf(32_000, { history, references: attached(prose(500_000)) }).build(),
    ]) {
      expect(((400 - prompt.leftOut.end) / 2) * 270).to.be.within(6400, 8100);
      expect(prompt.leftOut.turns).to.equal(prompt.leftOut.end / 2);
    }
  });

  it('keeps earlier turns whose attachments do not fit, and cuts the oldest of those', async () => {
    const history = [0, 1, 2].flatMap((n) =>
      recorded(`Question ${n}`, [], attached(prose(13_000, `file${n}`))),
    );
    const { text, prompt } = await promptOf(8000, { history }).build();
    expect(prompt.leftOut.turns).to.equal(0);
    expect(text)
      .to.include(prose(13_000, 'file2'))
      .and.match(/file0 0 [^]*lines omitted[^]*Question 0/);
  });

  it('tells the model how many attachments had no room', async () => {
    const references = Array.from({ length: 200 }, (_, i) => ({
      id: `a${i}`,
      value: prose(900, `a${i}`),
    }));
    const { text, prompt } = await promptOf(1500, { references }).build();
    const amount = prompt.missing.attachments;
    expect(text).to.include(`[… ${amount} attachments omitted …]`);
  });

  it('brings history back for a larger window', async () => {
    const source = { history: earlierTurns(100, 1000), historyStart: 180 };
    expect((await promptOf(64_000, source).build()).prompt.leftOut.end).to.equal(0);
    expect((await promptOf(16_000, source).build()).prompt.leftOut.end).to.be.within(100, 120);
  });

  it('ignores a stored start that is no index of the history', async () => {
    for (const historyStart of [-2, 1.5, 1e9, NaN]) {
      const { build } = promptOf(8000, { history: earlierTurns(3, 100), historyStart });
      expect((await build()).prompt.leftOut).to.deep.equal({ end: 0, turns: 0 });
    }
  });

  it('names what is too large when nothing can be sent', async () => {
    const advice = async (source, plan) =>
      (await rejection(promptOf(1000, source).build(plan))).message;
    const tools = [{ ...TOOLS[0], description: prose(8000) }];
    const calls = roundsOf(200, 1).flatMap((one) => one.calls);
    expect(await advice({}, { tools }))
      .to.include('Offer fewer tools')
      .and.not.include('Shorten');
    expect(await advice({ prompt: prose(8000) })).to.include("participant's prompt takes the most");
    expect(await advice({ request: { prompt: prose(8000) } })).to.include('Shorten the question');
    expect(await advice({}, { rounds: [{ text: '', calls }] })).to.include('last response');
  });
});

describe('the start of a request, past a full window of 32,000,', () => {
  const expectStable = (requests) => {
    const { repeats, used } = sharesOf(requests, 32_000);
    expect(repeats).to.be.at.least(0.8);
    expect(used).to.be.at.least(0.75);
  };

  it('repeats over 100 turns', async () => {
    expectStable(await turnsOf(earlierTurns(200, 1400), 32_000, 100));
  });

  it('repeats over 100 turns that do not say where their history began', async () => {
    expectStable(await turnsOf(earlierTurns(200, 1400), 32_000, 100, false));
  });

  it('repeats over turns in which every call has the same id', async () => {
    const history = Array.from({ length: 100 }, (_, n) =>
      recorded(`Q${n}`, [round(n, 2000, 'call_0')]),
    );
    expectStable(await turnsOf(history.flat(), 32_000, 60));
  });

  for (const [beside, source] of Object.entries({
    nothing: () => ({}),
    'a long history': () => ({ history: earlierTurns(200, 1400) }),
    'a huge attachment': () => ({ references: attached(prose(300_000)) }),
  })) {
    it(`repeats over 100 rounds beside ${beside}`, async () => {
      const { build } = promptOf(32_000, source());
      const [rounds, requests] = [roundsOf(160, 2000), []];
      for (let n = 50; n <= 160; n++) {
        requests.push(await build({ rounds: rounds.slice(0, n), readMore }));
      }
      expectStable(requests.slice(10));
    });
  }
});

describe('a summary', () => {
  it('is needed at most 40 times in 300 turns, and taking it leaves out no further turn', async () => {
    const all = earlierTurns(300, 1400);
    let [summary, historyStart, summaries] = [undefined, undefined, 0];
    for (let end = 0; end <= all.length; end += 2) {
      const { build } = promptOf(8000, { history: all.slice(0, end), historyStart });
      let { prompt } = await build({ summary });
      if (prompt.leftOut.turns) {
        const size = summaries++ % 2 ? 100 : summaryBudget(8000) * 4 - 120;
        summary = { text: prose(size, 'fact'), end: prompt.leftOut.end };
        const request = await build({ summary });
        prompt = request.prompt;
        expect(prompt.leftOut).to.deep.equal({ end: summary.end, turns: 0 });
        expect(request.text).to.include(summary.text).and.not.include('left out');
      }
      historyStart = prompt.leftOut.end;
    }
    expect(summaries).to.be.within(20, 40);
  });

  it('replaces its turns even where they would fit, and stays beside a huge result', async () => {
    const { build } = promptOf(8000, { history: earlierTurns(3, 100) });
    const summary = { text: 'Never touch prod.', end: 4 };
    for (const rounds of [[], [round(0, 100_000)]]) {
      const { text } = await build({ summary, rounds });
      expect(text)
        .to.match(/prod\.\nuser: Question 2/)
        .and.not.include('Question 1');
    }
  });

  it('is cut to its share', async () => {
    const { build } = promptOf(8000, { history: earlierTurns(3, 100) });
    const { lines } = await build({ summary: { text: prose(20_000), end: 4 } });
    expect(lines[1]).to.include('omitted').and.have.length.within(3600, 4010);
  });
});

describe('a marker', () => {
  it('is not there when everything fits', async () => {
    const { build } = promptOf(8000, {
      references: attached('Text'),
      history: earlierTurns(100, 1000),
    });
    const { isCut, text } = await build({ rounds: roundsOf(2, 500), readMore });
    expect(isCut).to.equal(false);
    expect(text).to.not.include('Read on');
  });

  it('leads to the line at which a result or an attachment was cut, in this turn or an earlier', async () => {
    const history = recorded(
      'Before',
      [round('old', 90_000, 'call_0')],
      attached(prose(90_000, 'then')),
    );
    const { build, turn } = promptOf(16_000, {
      history,
      references: attached(prose(90_000, 'now')),
    });
    const rounds = [round('new', 90_000, 'call_0')];
    expect(hintsIn((await build({ rounds })).text)).to.deep.equal([]);

    const { text } = await build({ rounds, readMore });
    const starts = [];
    for (const { id, line } of hintsIn(text)) {
      const lines = (await turn.wholeText(id)).split('\n');
      expect(text)
        .to.include(`${lines[line - 2]}\n`)
        .and.not.include(`\n${lines[line]}`);
      starts.push(lines[0].split(' ')[0]);
    }
    expect(starts).to.deep.equal(['then', 'roundold', 'now', 'roundnew']);
    expect(await turn.wholeText('unknown')).to.equal(undefined);
  });

  it('stands for rounds that were dropped, and leads to their results', async () => {
    const { build, turn } = promptOf(3000);
    const { lines, prompt } = await build({ rounds: roundsOf(100, 1000), readMore });
    const amount = prompt.missing.rounds;
    expect(lines[2]).to.include(`[… ${amount} earlier rounds omitted …]`);
    const list = await turn.wholeText(hintsIn(lines[2])[0].id);
    expect(list.split('\n')).to.have.length(amount).and.include('Result id call_3: read {"n":3}');
    expect(await turn.wholeText('call_3')).to.equal(prose(1000, 'round3'));
  });

  it('is not needed to read a call of a turn that is no longer sent', async () => {
    const history = [...recorded('First', [round(7, 100)]), ...earlierTurns(100, 1000)];
    const { build, turn } = promptOf(4000, { history });
    await build();
    expect(await turn.wholeText('call_7')).to.equal(prose(100, 'round7'));
  });
});

describe('what a prompt says of its cuts', () => {
  const cutsOf = ({ prompt }) => prompt.sections.filter(({ info }) => info.cut);

  it('names each earlier turn by its question, and each round by its calls', async () => {
    const history = [...earlierTurns(1, 10), asked('No answer'), ...recorded(prose(100), [])];
    const { prompt } = await promptOf(8000, { history }).build({ rounds: [round(0, 1)] });
    expect(prompt.sections.map(({ info }) => info.label).slice(2)).to.deep.equal([
      'Earlier turns 1 to 2',
      'Earlier turn 3: "line 0 of some ordinary text line 1 of s…"',
      'The question',
      'Round 1 (read)',
    ]);
  });

  it('has the lines of a file that were sent', async () => {
    const request = await promptOf(8000, {
      references: attached('a line\n'.repeat(60_000)),
    }).build();
    const sent = request.text.match(/^a line$/gm).length;
    expect(cutsOf(request).map(({ info }) => info.amount)).to.deep.equal([
      { sent, of: 60_000, unit: 'line' },
    ]);
  });

  it('marks only the attachment of an earlier turn, and not for lack of room', async () => {
    const history = recorded('Before', [round(0, 100)], attached('a line\n'.repeat(60_000)));
    const cuts = cutsOf(await promptOf(8000, { history }).build());
    expect(cuts).to.have.length(1);
    expect(cuts[0].info.cut).to.include("an earlier turn's attachments");
  });

  it('cuts only the long result of a round, in this turn or an earlier', async () => {
    const calls = [round(0, 100), round(1, 100_000), round(2, 100)].flatMap((one) => one.calls);
    const history = recorded('Before', [{ text: 'Looking.', calls }]);
    const cuts = cutsOf(
      await promptOf(8000, { history }).build({ rounds: [{ text: '', calls }], readMore }),
    );
    expect(cuts).to.have.length(2);
    for (const { messages } of cuts) {
      const results = messages.flatMap(({ content }) => content[0].content?.[0].value ?? []);
      expect(results.map((text, n) => text === calls[n].result)).to.deep.equal([true, false, true]);
    }
  });

  it('has the turns that are summarised and left out', async () => {
    const { build } = promptOf(8000, { history: earlierTurns(100, 1000) });
    const { prompt, text } = await build({ summary: { text: 'Facts', end: 20 } });
    const sent = text.match(/Question \d+/g).length;
    expect(prompt.missing).to.include({ summarized: 10, turns: 90 - sent });
  });

  it('estimates its tokens without counting', async () => {
    const { build, model } = promptOf(128_000, { history: earlierTurns(10, 1000) });
    const counted = countCalls(model);
    const { prompt, tokens } = await build({ rounds: roundsOf(5, 2000) });
    expect(prompt.estimatedTokens).to.be.closeTo(tokens, tokens * 0.03);
    expect(counted).to.deep.equal([]);
  });
});

describe('counting many texts in one call', () => {
  it('takes at most 40 counts after 1,000 turns with calls', async () => {
    const history = Array.from({ length: 1000 }, (_, n) => recorded(`Q${n}`, [round(n, 1400)]));
    const { build, model } = promptOf(128_000, { history: history.flat(), prompt: 'Persona' });
    const counted = countCalls(model);
    expect((await build()).tokens).to.be.above(128_000 * 0.7);
    expect(counted.length).to.be.at.most(40);
  });

  it('never lets a request outgrow the window of a real tokenizer, whatever the texts', async () => {
    const bit = fc.oneof(
      fc.constantFrom(' ', '\n', '\n\n', '0', '12', '.', '/', "'s", '漢字', '🙂', 'ing'),
      fc.string(),
    );
    const text = fc.tuple(fc.array(bit, { maxLength: 4 }), fc.constantFrom(1, 1, 1, 40));
    const property = fc.asyncProperty(fc.array(text, { minLength: 1 }), async (texts) => {
      const at = (i) => texts[i % texts.length][0].join('').repeat(texts[i % texts.length][1]);
      const history = Array.from({ length: 300 }, (_, i) => [
        asked(at(2 * i)),
        answered(at(2 * i + 1)),
      ]).flat();
      // The reserve is filled to the brim, and the result takes all the rest.
      await promptOf(2000, { history, countTokens: o200k }).build({ rounds: [round(0, 20_000)] });
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });
});
