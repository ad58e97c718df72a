import { expect } from 'chai';
import { chatWith, prose, tool } from '../../support/chat';
import { earlierTurns } from '../../support/history';

describe('the worked example of docs/reference/context-window.md', () => {
  it('gives way as its table says', async () => {
    const read = tool('read', ({ n }) => prose(n === 20 ? 400_000 : 8000, `round${n}`));
    const calls = Array.from({ length: 20 }, (_, n) => ({ call: 'read', input: { n: n + 1 } }));
    const chat = chatWith(
      [...calls, 'Done.'],
      { tools: [read], maxRounds: 25 },
      { maxInputTokens: 32_000, history: earlierTurns(50, 2000) },
    );
    await chat.send('Why is the build slow?');

    const table = chat.requests.map(({ lines, options }) => {
      const results = lines.filter((line) => line.startsWith('user: [result]'));
      const whole = results.filter((line) => !line.includes('omitted'));
      const turns = lines.filter((line) => line.startsWith('user: Question'));
      return [turns.length, whole.length, results.length - whole.length, options.tools.length];
    });
    // For each request: earlier turns, whole results, shortened results, and tools on offer.
    expect([1, 3, 4, 7, 8, 12, 13, 18, 19, 21].map((n) => table[n - 1])).to.deep.equal([
      [50, 0, 0, 1],
      [50, 2, 0, 1],
      [34, 3, 0, 1],
      [34, 6, 0, 1],
      [18, 7, 0, 1],
      [14, 11, 0, 1],
      [14, 6, 6, 2],
      [14, 11, 6, 2],
      [14, 6, 12, 2],
      [14, 2, 18, 2],
    ]);
    expect(chat.requests[20].text).to.match(
      /\[… \d+ characters omitted …\] \[Read on: read_more \{"id":"call_20","line":\d+\}\]/,
    );
  });
});
