import { expect } from 'chai';
import fc from 'fast-check';
import { renderRaw } from '../../../src/elements/renderRaw';
import { renderRound } from '../../../src/elements/renderRound';
import { toChatMessages } from '../../../src/prompt/messages';
import { renderPlain } from '../../../src/prompt/renderPlain';
import { PNG } from '../../support/chat';

describe('a round that skips the renderer', () => {
  it('gives the messages that prompt-tsx renders for it', async () => {
    const text = fc.oneof(fc.constantFrom('', ' ', '\n', ' a\n\n b '), fc.string());
    const image = { mimeType: 'image/png', data: PNG.toString('base64') };
    const call = fc.record({ result: text, images: fc.constantFrom(undefined, [image, image]) });
    const rounds = fc.record({
      text,
      feedback: fc.array(text, { maxLength: 2 }),
      calls: fc
        .array(call, { maxLength: 3 })
        .map((calls) => calls.map((one, n) => ({ ...one, id: `c${n}`, name: 'ls', input: '{}' }))),
    });
    const convert = (raw) => toChatMessages(raw, { toolName: String, callId: String });
    const property = fc.asyncProperty(rounds, async (round) => {
      const { messages } = await renderRaw(<>{renderRound(round)}</>);
      expect(convert(renderRound(round).map(renderPlain))).to.deep.equal(convert(messages));
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});
