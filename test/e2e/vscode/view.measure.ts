// Prints how soon the chat view opens in real VS Code, and how it keeps up with typing. Each turn has
// ten calls and a table. It fails on no figure. With WRITE=1, the tables go into docs/performance.md.
//   npx tsx test/e2e/vscode/offline.ts npx mocha --no-config -r tsx/cjs -t 0 test/e2e/vscode/view.measure.ts
import { expect } from 'chai';
import { loadavg } from 'node:os';
import { heading, row, writeTables } from '../../bench/tables';
import { until } from '../../support/browser';
import { useFixtureView } from './viewSession';

const TEXT = 'The quick brown fox '.repeat(5);

const format = (ms) => `${Math.round(ms).toLocaleString('en-US')} ms`;

describe('the speed of the chat view', () => {
  const { code, view } = useFixtureView();

  /** The time, and the CPU time of the window's thread and of the extension host. */
  async function readClocks(session) {
    const now = Date.now();
    const { metrics } = await session.send('Performance.getMetrics');
    const { value } = metrics.find(({ name }) => name === 'ThreadTime');
    return [now, value * 1000, await code.call('readProcessorTime')];
  }

  async function open(turns) {
    await code.call('run', 'workbench.view.explorer');
    await code.call('repeatLastTurn', turns);
    await code.reload();
    // The window is busy for a while after it has loaded.
    await code.page.waitForTimeout(10_000);
    const session = await code.page.context().newCDPSession(code.page);
    await session.send('Performance.enable');
    const start = await readClocks(session);
    await code.call('run', 'birds.chat.focus');
    // Playwright's own waiting comes to look only twice a second.
    await until('the last card', () => view.turn().locator('.card').nth(9).isVisible());
    const end = await readClocks(session);
    expect(await view.locator('article').count()).to.equal(turns);
    return end.map((ms, index) => format(ms - start[index]));
  }

  /** The median, the 95th percentile and the longest, from a key's event to the end of the next frame. */
  async function type() {
    await view.input().fill('');
    await view.input().evaluate((input) => {
      window.delays = [];
      input.onkeydown = ({ timeStamp }) =>
        requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp)));
    });
    await code.page.keyboard.type(TEXT, { delay: 80 });
    expect(await view.input().inputValue()).to.equal(TEXT);
    const sorted = (await view.input().evaluate(() => delays)).toSorted((a, b) => a - b);
    return [0.5, 0.95, 1].map((share) => format(sorted[Math.floor((sorted.length - 1) * share)]));
  }

  it('opens and types', async () => {
    await code.call('ask', 'Run ten queries');
    const short = { opening: await open(1), typing: await type() };
    const long = { opening: await open(500), typing: await type() };
    await view.type('/long Go on');
    await until('the answer', async () => (await view.turn().locator('table').count()) > 400);
    const whileGrowing = await type();
    await view.input().press('Escape');
    await view.locator('article:last-child[aria-busy=false]').waitFor();

    heading('Opening the view', 'Time', 'CPU time of the window', 'Of the extension host');
    row('1 turn', ...short.opening);
    row('500 turns', ...long.opening);
    heading('From a key to the next frame, over 100 keys', 'Median', '95th percentile', 'Longest');
    row('After 1 turn', ...short.typing);
    row('After 500 turns', ...long.typing);
    row('After 500 turns, while an answer of 100,000 characters grows', ...whileGrowing);
    console.log(`\nLoad average: ${loadavg()[0].toFixed(1)}`);
    if (process.env.WRITE) await writeTables();
  });
});
