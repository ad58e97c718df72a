import { expect } from 'chai';
import { callTokens, IMAGE_TOKENS, tokensForPixels } from '../../../src/providers/costs';
import { getUsableWindow } from '../../../src/providers/window';

const of = (maxInputTokens, ...caps) => getUsableWindow({ maxInputTokens }, ...caps);

describe("a model's window", () => {
  it("leaves room for Copilot's system message, which it charges for twice", () => {
    expect([2000, 8000, 128_000].map((limit) => of(limit))).to.deep.equal([1530, 7470, 126_270]);
  });

  it('stays as it is when it is tiny, and never shrinks as the limit grows', () => {
    for (let limit = 1; limit <= 1000; limit++) expect(of(limit)).to.equal(limit);
    for (let limit = 1001; limit < 3000; limit++) expect(of(limit)).to.be.at.least(of(limit - 1));
  });

  it('is that of the lowest limit', () => {
    expect(of(128_000, undefined, 8000, 16_000)).to.equal(of(8000));
    expect(of(8000, 16_000)).to.equal(of(8000));
  });
});

describe('what Copilot charges', () => {
  it("for a call grows with its id, which a provider's own makes the most of", () => {
    expect(callTokens('call_1')).to.equal(8);
    expect(callTokens('toolu_lgjdVLmpbQ6bXGXD6LSAvDYn')).to.equal(54);
  });

  it('for an image depends on its shape', () => {
    expect(tokensForPixels(1920, 1080)).to.equal(IMAGE_TOKENS);
    expect(tokensForPixels()).to.equal(IMAGE_TOKENS);
    expect([tokensForPixels(1500, 100), tokensForPixels(100, 1500)]).to.deep.equal([7905, 7905]);
  });
});
