import { expect } from 'chai';
import { mock } from 'node:test';
import { sample } from './samples';

const hideKeys = sample('hideKeys');

async function transform(pieces) {
  async function* stream() {
    yield* pieces;
  }
  let text = '';
  for await (const piece of hideKeys(stream())) text += piece;
  return text;
}

/** The length of all the strings that are searched or copied, for pieces with no space. */
async function countWork(count) {
  const methods = ['indexOf', 'lastIndexOf', 'includes', 'search', 'split', 'slice', 'replace'];
  const pieces = Array(count).fill('漢字のテキスト');
  const spies = methods.map((name) => mock.method(String.prototype, name));
  try {
    expect(await transform(pieces)).to.equal(pieces.join(''));
    return spies.flatMap((spy) => spy.mock.calls).reduce((sum, call) => sum + call.this.length, 0);
  } finally {
    mock.reset();
  }
}

describe("the manual's hideKeys", () => {
  it('hides a key wherever the text is split', async () => {
    const text = `Use sk-${'a'.repeat(20)}\nor sk-${'b'.repeat(20)}`;
    for (const pieces of [
      [...text],
      ...[...text].map((_, at) => [text.slice(0, at), text.slice(at)]),
    ]) {
      expect(await transform(pieces)).to.equal('Use [redacted]\nor [redacted]');
    }
  });

  it('does about ten times the work for ten times the text with no spaces', async () => {
    const [small, large] = [await countWork(100), await countWork(1000)];
    expect(large / small).to.be.within(9, 11);
  });
});
