import fc from 'fast-check';
import { countTokens as o200k } from 'gpt-tokenizer/encoding/o200k_base';
import { PNG } from '../../support/chat';
import { promptOf, recorded } from './planned';

/** From many characters for each token to many tokens for each character. */
const UNITS = ['information ', 'a line of text\n', '漢字🙂', 'x9$Q', ' \n', '"{\\'];
const image = { mimeType: 'image/png', data: PNG.toString('base64') };

const text = fc
  .tuple(fc.constantFrom(...UNITS), fc.constantFrom(0, 1, 10, 60, 300, 1500))
  .map(([unit, count]) => unit.repeat(count));
const call = fc.record({
  id: fc.constant('call_0'),
  name: fc.constant('read'),
  input: text.map((value) => JSON.stringify({ value })),
  result: text,
  images: fc.constantFrom(undefined, undefined, undefined, [image]),
});
const rounds = (maxLength) =>
  fc.array(fc.record({ text, calls: fc.array(call, { minLength: 1, maxLength: 3 }) }), {
    maxLength,
  });
const references = fc
  .array(text, { maxLength: 4 })
  .map((texts) => texts.map((value, n) => ({ id: `a${n}`, value })));

describe('a prompt of any content', () => {
  it('is valid, and fits the window by a real tokenizer, round after round', async () => {
    const prompts = fc.record({
      window: fc.integer({ min: 1000, max: 6000 }),
      turns: fc.array(fc.tuple(rounds(2), references), { maxLength: 5 }),
      attached: references,
      own: rounds(6),
      summary: fc.option(fc.record({ text, end: fc.nat(6) }), { nil: undefined }),
      readMore: fc.constantFrom(undefined, 'read_more'),
    });
    const property = fc.asyncProperty(
      prompts,
      async ({ window, turns, attached, own, ...more }) => {
        const history = turns.flatMap(([earlier, files]) => recorded('Before', earlier, files));
        const { build } = promptOf(window, { history, references: attached, countTokens: o200k });
        for (let count = 0; count <= own.length; count++) {
          await build({ rounds: own.slice(0, count), ...more });
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 12, endOnFailure: true });
  }).timeout(30_000);
});
