import { expect } from 'chai';
import { cutMiddle, fullLength, keptLength } from '../../../src/util/cut';

describe('a text that is cut twice', () => {
  const text = 'abcdefghi\n'.repeat(130_889) + 'last';

  for (const [first, second] of [
    [495_000, 8000],
    [495_000, 0],
    [500, 101],
  ]) {
    it(`to ${first} and then ${second} characters still tells its true size`, () => {
      const twice = cutMiddle(cutMiddle(text, first), second);
      expect(twice).to.include(`[… ${1_308_894 - second} characters omitted …]`);
      expect([fullLength(twice), keptLength(twice)]).to.deep.equal([1_308_894, second]);
    });
  }
});
