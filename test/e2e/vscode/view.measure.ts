// Prints how soon the chat view opens in real VS Code, and how it keeps up with typing. It fails on
// no figure. Run it with:
//   npx tsx test/e2e/vscode/offline.ts npx mocha --no-config -r tsx/cjs -t 0 test/e2e/vscode/view.measure.ts
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { until } from '../../support/browser';
import { findView } from '../../support/viewPage';
import { useVSCode } from './session';

const summarize = (times) => {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => Math.round(sorted[Math.floor((sorted.length - 1) * share)]);
  return `median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, most ${at(1)} ms`;
};

describe('the speed of the chat view', () => {
  const code = useVSCode({ fixture: join(__dirname, 'viewFixture'), example: false });
  const view = findView(code, 'view-fixture');
  const print = (line) => console.log(`      ${line} (load ${loadavg()[0].toFixed(1)})`);

  async function open(turns) {
    await code.call('run', 'workbench.view.explorer');
    await code.call('storeTurns', turns);
    await code.reload();
    // The window is busy for a while after it has loaded.
    await code.page.waitForTimeout(10_000);
    const read = await startClocks();
    await code.call('run', 'birds.chat.focus');
    await until('the last turn', () => view.turn().isVisible());
    print(`${turns} turns, until the last is shown: ${await read()}`);
    await view
      .locator('article')
      .nth(turns - 1)
      .waitFor({ state: 'attached' });
    print(`${turns} turns, until all are there: ${await read()}`);
  }

  /** Unlike the time that passes, the processor's time hardly depends on what else is running. */
  async function startClocks() {
    const session = await code.page.context().newCDPSession(code.page);
    await session.send('Performance.enable');
    async function read() {
      const now = Date.now();
      const { metrics } = await session.send('Performance.getMetrics');
      const { value } = metrics.find(({ name }) => name === 'ThreadTime');
      return [now, value * 1000, await code.call('readProcessorTime')];
    }
    const start = await read();
    return async () => {
      const [all, window, host] = (await read()).map((ms, index) => Math.round(ms - start[index]));
      return `${all} ms; processor: ${window} in the window's thread, ${host} in the extension host`;
    };
  }

  /** From each key's event to the end of the next frame. */
  async function type(when) {
    await view.input().fill('');
    await view.input().evaluate((input) => {
      window.delays = [];
      input.onkeydown = ({ timeStamp }) =>
        requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp)));
    });
    const read = await startClocks();
    await code.page.keyboard.type('The quick brown fox '.repeat(5), { delay: 80 });
    print(`Typing, ${when}: ${summarize(await view.input().evaluate(() => delays))}`);
    print(`  100 keys took ${await read()}`);
  }

  it('opens and types', async () => {
    await open(1);
    await type('after 1 turn');
    await view.button('New Chat').click();
    await view.locator('.welcome').waitFor();
    await open(500);
    await type('after 500 turns');
    await view.type('/long Go on');
    await until('the answer', async () => (await view.turn().locator('table').count()) > 400);
    await type('after 500 turns, while an answer of over 100,000 characters grows');
    await view.input().press('Escape');
    await view.locator('article:last-child[aria-busy=false]').waitFor();
  });
});
