import { expect } from 'chai';
import { createServer } from 'node:http';
import { disposeTraceServer } from '../../../src/inspector';
import { until } from '../../support/browser';
import { chatWith, prose, tool } from '../../support/chat';
import { choose, count, detail, errors, extensionMode, gate, HOSTILE, linkIn } from './tracePage';
import { openFile, openLink, page, PAGES, textOf, textsOf, usePage } from './tracePage';

async function twoTurns() {
  const script = [{ call: 'read' }, `First ${HOSTILE}`, 'Second answer'];
  const chat = chatWith(script, { extensionMode, tools: [tool('read')] });
  return [await chat.send('One'), await chat.send('Two')];
}

/** A turn that writes a line every 20 ms after one round, until `end` is opened. */
async function streaming() {
  const [end, linked] = [gate(), gate()];
  async function* lines() {
    let ended = false;
    void end.then(() => (ended = true));
    yield prose(3000) + HOSTILE;
    for (let n = 0; !ended; n++) {
      yield await new Promise((resolve) => setTimeout(resolve, 20, `more ${n}\n`));
    }
  }
  const chat = chatWith([{ call: 'read' }, lines()], { extensionMode, tools: [tool('read')] });
  const sending = chat.send('Go on', { onText: linked.open });
  await openLink({ text: await linked });
  await detail('more 1');
  return () => (end.open(), sending);
}

async function updates(times = 2) {
  for (let i = 0; i < times; i++) {
    const before = await textOf('#summary');
    await until('the time to change', async () => (await textOf('#summary')) !== before, 10_000);
  }
}

describe("the trace page, and the user's place", () => {
  usePage();

  for (const [kind, open] of Object.entries(PAGES)) {
    it(`names turn and step in the address, for reload, Back and Forward (${kind})`, async () => {
      await open(...(await twoTurns()));
      expect(page.url()).to.match(/#turn=2&step=4$/);
      await page.locator('#turn-1').click();
      await detail(`First ${HOSTILE}`);
      await choose('stream');
      expect(page.url()).to.match(/#turn=1&step=3$/);

      await page.reload();
      await detail('Step 3,');
      expect(await count('#turn-1[aria-selected], #step-2[aria-selected]')).to.equal(2);
      await page.goBack();
      await detail('Step 8,');
      await page.goBack();
      await detail('Second answer');
      await page.goForward();
      await detail('Step 8,');
    });

    it(`shows the chosen step at 500 px, and folds a chart that stays legible (${kind})`, async () => {
      await page.setViewportSize({ width: 500, height: 700 });
      await open((await twoTurns())[0]);
      const top = async () => (await page.locator('#detail h2').boundingBox()).y;
      await choose('invokeTools');
      expect(await top()).to.be.within(0, 450);
      expect(await page.locator('#chart svg').isVisible()).to.equal(false);

      await page.locator('#fold summary').click();
      const { height } = await page.locator('[data-state=render] text').boundingBox();
      expect(height).to.be.at.least(11);
      await choose('stream');
      expect(await top()).to.be.within(0, 450);
      expect(await page.evaluate('document.documentElement.scrollWidth')).to.equal(500);
    });

    it(`tells turns apart by number, time and two lines of the question (${kind})`, async () => {
      const titles = ['a.ts', 'b.ts'].map((file) => `Please explain what happens in ${file}`);
      titles.push(' ', HOSTILE);
      const chat = chatWith(() => 'Ok', { extensionMode });
      const turns = [];
      for (const title of titles) turns.push(await chat.send(title));
      if (kind === 'live') await open(...turns);
      else {
        await openFile(
          turns.map(({ record }) => record),
          { titles },
        );
      }

      expect(await textsOf('#turns .title')).to.deep.equal(
        titles.with(2, '(no question)').toReversed(),
      );
      expect(await textOf('#turn-2 .muted')).to.match(/^#2 \d+:\d\d:\d\d/);
      const isWhole = (title) => title.scrollHeight <= title.clientHeight;
      expect(await page.locator('#turn-2 .title').evaluate(isWhole)).to.equal(true);
      expect(await count('#pwned')).to.equal(0);
    });
  }

  it('falls back on the linked turn when the address names nonsense', async () => {
    const [, { text }] = await twoTurns();
    await page.goto(`${linkIn(text)}#turn=../${encodeURIComponent(HOSTILE)}&step=x`);
    await detail('Second answer');
  });

  for (const status of [500, 404, 200]) {
    it(`keeps what it shows when a proxy answers ${status} for a stopped extension`, async () => {
      const link = new URL(linkIn((await twoTurns())[0].text));
      const proxy = createServer(async (request, response) => {
        const answer = await fetch(link.origin + request.url).catch(() => undefined);
        response.writeHead(answer?.status ?? status, Object.fromEntries(answer?.headers ?? []));
        response.end(answer ? await answer.text() : HOSTILE);
      });
      await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
      try {
        await page.goto(`http://127.0.0.1:${proxy.address().port}${link.pathname}`);
        await choose('stream');
        await choose('done');
        const shown = () => textsOf('#turns, #summary, #timeline, #detail');
        const before = await shown();
        disposeTraceServer();
        await page.getByRole('status').getByText('The extension has stopped').waitFor();
        expect(await shown()).to.deep.equal(before);

        expect(await choose('invokeTools')).to.include('read result');
        await page.locator('#step-0').click();
        await detail('not loaded before the extension stopped');
        expect(await count('#pwned')).to.equal(0);
        await page.goto('data:,');
        expect(errors.splice(0).filter((error) => !/Failed to load/.test(error))).to.deep.equal([]);
      } finally {
        proxy.close().closeAllConnections();
      }
    });
  }

  describe('while a turn streams', () => {
    it('loses no click, however slow, and stays on the chosen step until End', async () => {
      const end = await streaming();
      for (const step of [1, 3, 5]) {
        await page.locator(`#step-${step}`).hover();
        await page.mouse.down();
        await updates(1);
        await page.mouse.up();
        await detail(`Step ${step + 1},`);
      }
      await page.locator('.message summary').first().click();
      await updates();
      expect(await count('#step-5[aria-selected]')).to.equal(1);
      expect(await page.locator('.message').first().getAttribute('open')).to.equal('');

      await page.locator('#timeline').press('End');
      await end();
      await detail('Last text');
    });

    it('keeps a scrolled box and selected text, and the chart holds still', async () => {
      const end = await streaming();
      const places = () =>
        page.locator('.state').evaluateAll((all) => all.map((g) => g.getBoundingClientRect().x));
      const before = await places();
      const box = page.locator('#detail pre');
      const { length } = await box.textContent();
      await box.evaluate((pre) => {
        pre.scrollTop = 300;
        pre.ownerDocument.getSelection().setBaseAndExtent(pre.firstChild, 0, pre.firstChild, 6);
      });
      await updates(3);
      expect((await box.textContent()).length).to.be.above(length);
      expect(await box.evaluate((pre) => pre.scrollTop)).to.equal(300);
      expect(await page.evaluate('String(getSelection())')).to.equal('line 0');
      expect(await count('#pwned')).to.equal(0);
      await end();
      await detail('Last text');
      expect(await places()).to.deep.equal(before);
    });

    it('keeps the time running while nothing else happens', async () => {
      const [result, linked] = [gate(), gate()];
      const tools = [tool('slow', () => result)];
      const chat = chatWith([{ call: 'slow' }, 'Ok'], { extensionMode, tools });
      const sending = chat.send('Wait', { onText: linked.open });
      await openLink({ text: await linked });
      await detail('running');
      const before = await textOf('#step-3 .time');
      await updates();
      expect(await textOf('#step-3 .time'))
        .to.match(/\d/)
        .and.not.equal(before);
      result.open('Done');
      await sending;
    });
  });
});
