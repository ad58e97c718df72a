import { expect } from 'chai';
import fc from 'fast-check';
import { planPrompt } from '../../../src/prompt/planner/planPrompt';

const WINDOW = 10_000;
const times = (count, value) => Array(count).fill(value);
const toBlocks = (costs = []) => costs.map((tokens) => ({ tokens }));

/** Blocks from numbers. Turns and rounds are oldest first, and a turn may be `[tokens, ...attachments]`. */
function blocks({ turns = [], rounds = [], attachments, instructions, floor = 0, ...others }) {
  const earlier = turns.map((turn, n) => {
    const [tokens, ...attached] = [turn].flat();
    return { start: 2 * n, questions: 1, tokens, attachments: toBlocks(attached) };
  });
  return {
    required: toBlocks([others.required ?? 0]),
    guidance: { tokens: others.guidance ?? 0 },
    summary: { tokens: others.summary ?? 0 },
    window: WINDOW,
    awaitsElement: others.awaitsElement,
    roundsNote: { tokens: 20 },
    history: { turns: earlier.reverse(), floor, end: 2 * turns.length, note: { tokens: 20 } },
    attachments: toBlocks(attachments),
    instructions: toBlocks(instructions),
    rounds: rounds.map((tokens) => ({
      tokens,
      brief: Math.min(tokens, 50),
      least: Math.min(tokens, 30),
    })),
  };
}

/** The tokens that a plan gives each block that it sends, in the shape that `blocks` takes. */
function sent(given, plan) {
  const { turns = [], rounds = [], attachments = [], instructions = [] } = given;
  const cut = (costs, { each }) => costs.map((tokens, i) => Math.min(tokens, each[i] ?? tokens));
  return {
    turns: plan.history.turns
      .map(({ allowance, attachments }, i) => {
        const [tokens, ...attached] = [turns.at(-1 - i)].flat();
        const own = Math.min(tokens, allowance);
        return attached.length ? [own, ...cut(attached, attachments)] : own;
      })
      .reverse(),
    rounds: plan.rounds.map((one, i) => Math.min(rounds[i], one === 'brief' ? 50 : one)),
    attachments: cut(attachments, plan.attachments),
    instructions: cut(instructions, plan.instructions),
    guidance: Math.min(given.guidance ?? 0, plan.guidance),
    summary: Math.min(given.summary ?? 0, plan.summary),
    notes: 20 * plan.history.hasNote + 20 * plan.hasRoundsNote,
  };
}

const startingAt = (turn) => ({ history: { start: 2 * turn } });

describe('planPrompt, in a window of 10,000,', () => {
  // prettier-ignore
  const TABLE = [
    ['sends all that fits',
      { turns: [3000, 3000], attachments: [1000], rounds: [1000, 2000] },
      { turns: [3000, 3000], attachments: [1000], rounds: [1000, 2000], notes: 0 }],
    ['clears a fifth of the window when small turns overflow it',
      { turns: times(101, 100) }, { turns: times(79, 100), notes: 20 }, startingAt(0)],
    ['clears room for seven more turns when they are larger',
      { turns: times(21, 500) }, { turns: times(12, 500) }, startingAt(0)],
    ['clears at most half',
      { turns: times(11, 1000) }, { turns: times(4, 1000) }, startingAt(0)],
    ['begins history where it did while that fits',
      { turns: times(120, 100) }, { turns: times(99, 100) }, startingAt(21)],
    ['brings history back when two fifths are free',
      { turns: times(120, 100) }, { turns: times(79, 100) }, startingAt(110)],
    ['keeps a quarter for history beside a huge result',
      { turns: times(100, 100), rounds: [50_000] }, { turns: times(24, 100), rounds: [7580] }],
    ['keeps the last turn whole, and cuts an oversized one before it to a quarter',
      { turns: [100, 9000, 6000] }, { turns: [100, 2500, 6000] }],
    ["cuts an earlier turn's attachments before the turn",
      { turns: [[500, 20_000], 100] }, { turns: [[500, 2000], 100] }],
    ['cuts the largest attachments first',
      { attachments: [1000, 20_000, 8000] }, { attachments: [1000, 4500, 4500] }],
    ['leaves out attachments that have no room for their names',
      { required: 9660, attachments: times(5, 500) }, { attachments: [100, 100, 100, 0, 0] }],
    ['shrinks the oldest results, by more than it has to',
      { rounds: times(11, 1000) }, { rounds: [...times(5, 50), ...times(6, 1000)] }],
    ['cuts an oversized older round to a quarter',
      { rounds: [20_000, 100] }, { rounds: [2500, 100] }],
    ['leaves out the oldest rounds when their lines take a third',
      { rounds: times(101, 5000) }, { rounds: [...times(51, 0), ...times(49, 50), 5000], notes: 20 }],
    ['cuts a summary to an eighth',
      { summary: 5000, turns: [100, 100], floor: 2 }, { summary: 1250, turns: [100], notes: 0 }],
    ['gives standing instructions at most half, and then drops the guidance',
      { required: 9000, instructions: [2000], guidance: 300 }, { instructions: [500], guidance: 0 }],
  ];
  for (const [name, given, expected, previous] of TABLE) {
    it(name, () => {
      expect(sent(given, planPrompt(blocks(given), previous))).to.deep.include(expected);
    });
  }

  it('has no plan when what must stay does not fit', () => {
    expect(planPrompt(blocks({ required: 9980, rounds: [500] }))).to.equal(undefined);
  });

  it("gives an element what this turn and history's quarter leave", () => {
    const given = { awaitsElement: true, turns: times(100, 100), rounds: [1000] };
    const { elementLimits } = planPrompt(blocks(given));
    expect(elementLimits).to.deep.equal({ budget: 6564, whole: 9000, pruned: 9000 });
  });

  it('only adds to the previous plan for as long as that fits', () => {
    let [plan, changes] = [undefined, 0];
    for (let count = 1; count <= 100; count++) {
      const next = planPrompt(blocks({ rounds: times(count, 400) }), plan);
      if (plan?.rounds.some((allowance, i) => allowance !== next.rounds[i])) changes++;
      plan = next;
    }
    expect(changes).to.be.within(5, 100 / 7);
  });

  for (const size of [100, 400, 800, 1200]) {
    it(`has a cache evaluate under a third of the window for each turn of ${size} tokens`, () => {
      let [previous, evaluated] = [{}, 0];
      const full = Math.ceil(WINDOW / size);
      for (let count = full - 1; count < full + 20; count++) {
        const { history } = planPrompt(blocks({ turns: times(count, size) }), previous);
        const isSame = history.start === previous.history?.start;
        if (count >= full) evaluated += isSame ? size : history.turns.length * size;
        previous = { history: { start: history.start } };
      }
      expect(evaluated / 20).to.be.below(WINDOW / 3);
    });
  }

  it('never plans more than the window, round after round', () => {
    const cost = fc.oneof(fc.integer({ min: 1, max: 400 }), fc.integer({ min: 1, max: 30_000 }));
    const few = fc.array(cost, { maxLength: 3 });
    const small = fc.nat(3000);
    const prompts = fc.record({
      ...{ required: fc.nat(9900), guidance: small, summary: small },
      ...{ attachments: few, instructions: few, rounds: fc.array(cost, { maxLength: 20 }) },
      turns: fc.array(fc.array(cost, { minLength: 1, maxLength: 3 }), { maxLength: 20 }),
    });
    const property = fc.property(prompts, (all) => {
      for (let count = 0, plan; count <= all.rounds.length; count++) {
        const given = { ...all, rounds: all.rounds.slice(0, count) };
        plan = planPrompt(blocks(given), plan);
        const parts = Object.values(sent(given, plan)).flat(2);
        expect(Math.min(...parts)).to.be.at.least(0);
        expect(parts.reduce((a, b) => a + b, given.required)).to.be.at.most(WINDOW);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
