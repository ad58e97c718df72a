import { expect } from 'chai';
import { FEATURES, featuresOf } from './features';
import { PROPERTIES } from './properties';
import { howToRepeat } from './howToRepeat';

/** Later seeds that reach rare features. `npm run test:many -- 1 --from N --features` says which. */
const RARE = [128, 154, 165, 195, 208, 272, 336, 368, 395, 413, 479];

/** Checks a property for the first seeds and some more, and returns the features that they reached. */
async function holds(name, count, more = []) {
  const { planOf, check } = PROPERTIES[name];
  const reached = new Set();
  for (const seed of [...Array.from({ length: count }, (_, i) => i + 1), ...more]) {
    const stage = await check(planOf(seed)).catch((error) => {
      error.message += `\n${howToRepeat(name, seed)}`;
      throw error;
    });
    for (const one of stage.reached ?? []) reached.add(one);
    for (const log of stage.logs) for (const one of featuresOf(log, stage)) reached.add(one);
  }
  return [...reached];
}

describe('any conversation', function () {
  this.timeout(0);
  // Plans misuse the library on purpose.
  const { warn } = console;
  before(() => void (console.warn = () => {}));
  after(() => void (console.warn = warn));

  it('keeps every rule, whatever features and faults it meets', async () => {
    const reached = await holds('conversations', 120, RARE);
    const missed = FEATURES.filter((feature) => !reached.includes(feature));
    expect(missed, 'features that no conversation reached').to.deep.equal([]);
  });

  it('gives the same next prompt from its record as from its live state', async () => {
    expect(await holds('stored', 20, [115])).to.include.members(['decision feedback', 'status ok']);
  });

  it('makes the same requests and runs the same tools if it pauses anywhere', async () => {
    expect(await holds('pausing', 15)).to.include.members(['a choice is taken', 'status ok']);
  });

  it('replays with no difference', async () => {
    expect(await holds('replaying', 30)).to.include.members(['a choice is taken', 'fault outage']);
  });

  it('survives damage to its records, and then runs only what was shown and allowed', async () => {
    expect(await holds('damage', 20)).to.include.members([
      'a turn resumes in spite of damage',
      'a turn does not resume',
    ]);
  });

  it('runs no call unasked or twice, among other chats and with Retry', async () => {
    expect(await holds('approvals', 15)).to.include.members([
      ...['listed', 'own', 'wrapped', 'registered'].map((name) => `${name} runs`),
      'a Retry is asked about',
      'an old link is refused',
      'a call runs again on a new Allow',
    ]);
  });

  it('tells the truth about what ran, with Retry, a reload, Stop or a fault anywhere', async () => {
    expect(await holds('whatRan', 40)).to.include.members([
      'a call runs again on a new Allow',
      ...['Paid', 'Declined', 'has already run', 'may have run'].map(
        (text) => `the model is told "${text}"`,
      ),
      ...['not run', 'already run', 'may have run'].map((text) => `the user is told "${text}"`),
    ]);
  });

  it("makes the same requests whatever faults another chat's content causes", async () => {
    expect(await holds('isolation', 8)).to.include.members(['repair window', 'repair omitFile']);
  });
});
