import { expect } from 'chai';
import { countTokens as o200k } from 'gpt-tokenizer/encoding/o200k_base';
import { summarizeHistory } from '../../../src';
import { chatWith, folderWith, never, prose, tick, tool } from '../../support/chat';
import { earlierTurns } from '../../support/history';
import { writer } from '../../bench/writer';

/** Makes a model slow to count, and tells how often it was asked, and how often at once. */
function watchCounts(model) {
  const { countTokens } = model;
  const seen = { calls: 0, atOnce: 0 };
  let running = 0;
  model.countTokens = async (text) => {
    seen.calls++;
    seen.atOnce = Math.max(seen.atOnce, ++running);
    await tick();
    running--;
    return countTokens(text);
  };
  return seen;
}

describe("the model's countTokens", () => {
  for (const maxInputTokens of [8000, 32_000, 128_000]) {
    it(`is called at most 100 times, side by side, for 30 attachments of 20 KB in ${maxInputTokens}`, async () => {
      const write = writer(1);
      const names = Array.from({ length: 30 }, (_, n) => `${n}.ts`);
      const at = folderWith(Object.fromEntries(names.map((name) => [name, write.text(20_000)])));
      const options = { tools: [tool('ls')] };
      const chat = chatWith(['Ok'], options, { maxInputTokens, countTokens: o200k });
      const seen = watchCounts(chat.model);
      const { references } = await chat.send('Go', { attachments: names.map(at) });
      expect(references).to.have.length(30);
      expect(o200k(chat.requests[0].text)).to.be.above(maxInputTokens * 0.75);
      expect(seen.calls).to.be.at.most(100);
      expect(seen.atOnce).to.be.above(10);
    });
  }

  it('is called at most 50 times, side by side, to summarize 2,000 turns', async () => {
    const history = earlierTurns(2000, 1400);
    const chat = chatWith(() => 'Ok', { states: [summarizeHistory()] }, { history });
    const seen = watchCounts(chat.model);
    const { record } = await chat.send('Go');
    expect(record.asides).to.have.length(4);
    expect(seen.calls).to.be.at.most(50);
    expect(seen.atOnce).to.be.above(10);
  });

  it('is given up after stallTimeoutMs, once, and the record says so', async () => {
    const options = { stallTimeoutMs: 50, states: [summarizeHistory()] };
    const history = earlierTurns(20, 1000);
    const chat = chatWith(() => 'Ok', options, { history, maxInputTokens: 8000 });
    chat.model.countTokens = never;
    const { text, record } = await chat.send('Go');
    expect([text, record.summary.text]).to.deep.equal(['Ok', 'Ok']);
    expect(record.notes.filter((note) => note.includes('did not count tokens'))).to.have.length(1);
  });

  it('is asked nothing more after Stop', async () => {
    const attachments = Array.from({ length: 100 }, (_, n) => ({
      id: `a${n}`,
      value: prose(5000, `a${n}`),
    }));
    const chat = chatWith(['Ok'], {}, { maxInputTokens: 64_000 });
    let calls = 0;
    chat.model.countTokens = async () => (++calls === 3 && chat.cancel(), 1000);
    expect((await chat.send('Go', { attachments })).record.outcome).to.equal('cancelled');
    await tick();
    expect(calls).to.equal(3);
  });

  it('never gets a run of white space or a word that would take it quadratic time', async () => {
    const read = tool('read', () => `a${'\n'.repeat(100_000)}${'b'.repeat(100_000)}`);
    let longest = 0;
    const chat = chatWith([{ call: 'read' }, 'Ok'], { tools: [read] }, { maxInputTokens: 32_000 });
    chat.model.countTokens = async (text) => {
      for (const [run] of text.matchAll(/\s+|\S+/g)) longest = Math.max(longest, run.length);
      return Math.ceil(text.length / 4);
    };
    await chat.send('Go');
    expect(longest).to.be.within(2000, 4002);
  });
});

describe('a result that was cut for storage, and again in a later turn,', () => {
  it('is told with its true size', async () => {
    const read = tool('read', () => prose(1_400_000).slice(0, 1_308_894));
    const chat = chatWith(
      [{ call: 'read' }, 'Ok', 'Ok'],
      { tools: [read] },
      { maxInputTokens: 8000 },
    );
    await chat.send('One');
    await chat.send('Two');
    const result = chat.requests[2].lines.find((line) => line.startsWith('user: [result] '));
    const [marker, gone] = /\n\[… (\d+) characters omitted …\] \[Read on.*\]\n/.exec(result);
    expect(result.length - 'user: [result] '.length - marker.length + Number(gone)).to.equal(
      1_308_894,
    );
  });
});

describe('a summary', () => {
  it("is asked for in the chat's language", async () => {
    const history = earlierTurns(40, 1000);
    const chat = chatWith(
      () => 'Ok',
      { states: [summarizeHistory()] },
      { history, maxInputTokens: 8000 },
    );
    await chat.send('Weiter');
    expect(chat.requests[0].lines.at(-1)).to.include('in the language that the user writes');
  });
});
