import { expect } from 'chai';
import fc from 'fast-check';
import { fromBase64, toBase64, utf8Length } from '../../../src/util/bytes';
import { cutMiddle } from '../../../src/util/cut';
import { shareFairly } from '../../../src/util/fit';
import { toJson, wellFormedJson } from '../../../src/util/json';

const odd = fc.string({
  unit: fc.constantFrom('a', 'é', '漢', '🙂', '\ud83d', '\ude42', '\\', 'u', 'd800', '"'),
  maxLength: 200,
  size: 'max',
});
const seeded = { seed: 8 };

describe('text', () => {
  it('has the UTF-8 length that an encoder gives it', () => {
    fc.assert(
      fc.property(odd, (text) => utf8Length(text) === Buffer.byteLength(text)),
      seeded,
    );
  });

  it('is never cut inside a character, nor made longer', () => {
    fc.assert(
      fc.property(odd, fc.nat(200), (text, keep) => {
        const cut = cutMiddle(text.toWellFormed(), keep);
        return cut.isWellFormed() && cut.length <= text.length;
      }),
      seeded,
    );
  });

  it('in JSON loses its lone surrogates and nothing else', () => {
    fc.assert(
      fc.property(
        odd,
        (text) => JSON.parse(wellFormedJson(JSON.stringify(text))) === text.toWellFormed(),
      ),
      seeded,
    );
  });

  it('of JSON repeats a shared object, which is no cycle', () => {
    const shared = { a: 1 };
    expect(toJson([shared, { shared }])).to.equal('[{"a":1},{"shared":{"a":1}}]');
  });

  it('shares a budget so that small needs are met in full', () => {
    expect(shareFairly([500, 10, 900], 210)).to.deep.equal([100, 10, 100]);
  });
});

describe('base64', () => {
  for (const host of ['with', 'without']) {
    it(`gives the same bytes back ${host} a Buffer, and none for other text`, () => {
      const bytes = Uint8Array.from({ length: 20_000 }, (_, n) => n * 7).subarray(3);
      const expected = Buffer.from(bytes).toString('base64');
      const kept = Object.getOwnPropertyDescriptor(globalThis, 'Buffer');
      if (host === 'without') Reflect.deleteProperty(globalThis, 'Buffer');
      let found;
      try {
        found = [toBase64(bytes), fromBase64(expected), fromBase64('not base64!')];
      } finally {
        Object.defineProperty(globalThis, 'Buffer', kept);
      }
      expect(found).to.deep.equal([expected, bytes, undefined]);
    });
  }
});
