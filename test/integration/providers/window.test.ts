import { expect } from 'chai';
import { defineState } from '../../../src';
import { chatWith, PNG, tool } from '../../support/chat';

/** The window that a state sees, for a model that declares this many tokens. */
async function windowOf(maxInputTokens, options = {}) {
  let window;
  const run = ({ turn }) => ((window = turn.window), { end: '' });
  const states = [defineState({ name: 'look', before: 'render', run })];
  await chatWith([], { states, ...options }, { maxInputTokens }).send('Go');
  return window;
}

describe("a model's window", () => {
  it("leaves room for Copilot's system message, which it charges for twice", async () => {
    expect(await windowOf(2000)).to.equal(1530);
    expect(await windowOf(128_000)).to.equal(126_270);
  });

  it('stays as it is when it is tiny, and never shrinks as the limit grows', async () => {
    const windows = [];
    for (const limit of [1, 999, 1000, 1001, 1464, 1500]) windows.push(await windowOf(limit));
    expect(windows).to.deep.equal([1, 999, 1000, 1000, 1000, 1035]);
  });

  it("is that of the lower of the model's limit and the author's", async () => {
    expect(await windowOf(128_000, { maxInputTokens: 8000 })).to.equal(7470);
    expect(await windowOf(8000, { maxInputTokens: 16_000 })).to.equal(7470);
  });
});

describe('the tokens that are reckoned', () => {
  /** The input of a turn's last request, as estimated when the model reports none. */
  async function estimate(script, options, send) {
    const { record } = await chatWith(script, options, { usage: false }).send('Go', send);
    expect(record.usage.estimated).to.equal(true);
    return record.rounds.at(-1).usage.input;
  }

  it('for a call grow with its id, as Copilot charges for that too', async () => {
    const withId = (id) => estimate([{ call: 'ls', id }, 'Ok'], { tools: [tool('ls')] });
    const more = (await withId('toolu_lgjdVLmpbQ6bXGXD6LSAvDYn')) - (await withId('call_1'));
    expect(more).to.equal(46);
  });

  it('for an image are many more if it is a narrow strip', async () => {
    function withImage(width, height) {
      const data = Buffer.from(PNG);
      data.writeUInt32BE(width, 16);
      data.writeUInt32BE(height, 20);
      const value = { mimeType: 'image/png', data: async () => data };
      return estimate(['Ok'], {}, { attachments: [{ id: 'image', value }] });
    }
    const photo = await withImage(1920, 1080);
    expect((await withImage(1500, 100)) - photo).to.equal(6305);
    expect((await withImage(100, 1500)) - photo).to.equal(6305);
  });
});
