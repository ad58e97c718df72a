import { expect } from 'chai';
import fc from 'fast-check';
import { Lines } from '../../../src/prompt/attachments/Lines';

describe('Lines', () => {
  it('agrees with splitting the text, for any mix of line breaks', () => {
    const texts = fc.string({
      unit: fc.constantFrom('a', '\r', '\n'),
      maxLength: 300,
      size: 'max',
    });
    fc.assert(
      fc.property(texts, (text) => {
        const lines = new Lines(text);
        const expected = text.split(/\r\n|\r|\n/);
        const line = (_, n) => lines.slice(lines.offset(n), lines.offset(n, Infinity));
        expect([expected.map(line), lines.count]).to.deep.equal([expected, expected.length]);
      }),
      { seed: 3 },
    );
  });
});
