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
    const start = Date.now();
    await code.call('run', 'birds.chat.focus');
    await view.input().waitFor();
    const shown = await view
      .input()
      .evaluate(() => performance.timeOrigin + performance.getEntriesByName('last')[0].startTime);
    await until('every turn', async () => (await view.locator('article').count()) === turns);
    print(
      `${turns} turns: the last after ${Math.round(shown - start)} ms, all after ${Date.now() - start} ms`,
    );
  }

  /** From each key's event to the end of the next frame. */
  async function type(when) {
    await view.input().fill('');
    await view.input().evaluate((input) => {
      window.delays = [];
      input.onkeydown = ({ timeStamp }) =>
        requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp)));
    });
    await code.page.keyboard.type('The quick brown fox '.repeat(5), { delay: 80 });
    print(`Typing, ${when}: ${summarize(await view.input().evaluate(() => delays))}`);
  }

  it('opens and types', async () => {
    await code.page.context().addInitScript(`
      const watch = () => document.querySelector('article:last-child')
        ? setTimeout(() => performance.mark('last'))
        : requestAnimationFrame(watch);
      if (location.pathname.endsWith('fake.html')) watch();`);
    await open(1);
    await type('after 1 turn');
    await view.button('New Chat').click();
    await view.locator('.welcome').waitFor();
    await open(500);
    await type('after 500 turns');
    await view.type('/long Go on');
    await until('the answer', async () => (await view.turn().locator('table').count()) > 400);
    await type('after 500 turns, while an answer of over 100,000 characters grows');
    await view.button('Stop').click();
  });
});
