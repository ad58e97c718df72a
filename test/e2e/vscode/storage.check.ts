import { expect } from 'chai';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import released from '../../fixtures/chats/27ab5cd-workspace-state.json';
import { until } from '../../support/browser';
import { findView } from '../../support/viewPage';
import { screenshot } from './chatView';
import { useVSCode } from './session';

describe('stored chats', () => {
  const fixture = join(__dirname, 'storageFixture');
  const code = useVSCode({ fixture, example: false, files: { 'runs.txt': '' } });
  const view = findView(code, 'storage-fixture');
  const runs = () => readFileSync(code.inWorkspace('runs.txt'), 'utf8').split('\n').filter(Boolean);
  const questions = (shown) => shown.locator('article .request h2').allInnerTexts();
  const newChat = () => view.button('New Chat').click();
  beforeEach(() => writeFileSync(code.inWorkspace('runs.txt'), ''));
  afterEach(async () => {
    expect(await code.page.locator('.notification-toast').allInnerTexts()).to.deep.equal([]);
  });

  /** As with F5: the extension gets no warning. */
  async function reloadBrowser() {
    await code.page.reload();
    await view.input().waitFor();
  }

  it('open as the release 27ab5cd left them, behind a tool and in the view', async () => {
    await code.call('fillWorkspaceState', released);
    await code.call('show');
    await view.shows('"amount": 7');
    expect(await questions(view)).to.have.length(4);
    await view.button('Allow').click();
    await view.shows('It is paid.');
    expect(runs()).to.deep.equal(['pay 7']);
    expect((await code.call('listWorkspaceState')).join()).to.not.include('/view/');
    expect(
      await code.call('ask', { question: 'Say more', conversation: '1m1gdxausml' }),
    ).to.include('I was told: heron, Paid, more.');
  });

  it('keep the call and the text through a reload in mid-answer, and go on', async () => {
    await newChat();
    await view.type('Count the birds');
    await view.turn().getByText(' 30,').waitFor();
    await reloadBrowser();
    await view.button('Continue').waitFor();
    await screenshot(code.page, 'a turn that a reload interrupted');
    // Five numbers come in a second. The kill test holds the loss to the last second.
    expect(await view.turn().innerText()).to.include('1, 2, 3, 4, 5, 6, 7, 8,');
    await view.card('lookup').waitFor();
    await view.button('Continue').click();
    await view.shows('and that is all of them.');
    expect(await view.turn().innerText()).to.include('1, 2, 3,');
    await view.ask('Say what', 'I was told: heron, what.');
    expect(runs()).to.deep.equal(['lookup']);
  });

  it('run an allowed call once, if the browser is reloaded while it runs', async () => {
    await newChat();
    await view.type('Pay 500');
    await view.button('Allow').click();
    await until('the call', () => runs().length);
    await reloadBrowser();
    await view.button('Continue').waitFor();
    await screenshot(code.page, 'a call that may have run');
    expect(await view.button('Allow').count()).to.equal(0);
    await view.button('Continue').click();
    await view.shows('Please check whether it was paid.');
    expect(runs()).to.deep.equal(['pay 500']);
  });

  describe('in two tabs on one folder', () => {
    const tab = {};
    const other = findView(tab, 'storage-fixture');
    before(async () => {
      await newChat();
      await view.ask('Say first', 'first.');
      tab.page = await code.page.context().newPage();
      tab.page.setDefaultTimeout(60_000);
      await tab.page.goto(code.page.url());
      const icon = tab.page.getByRole('tab', { name: 'Guide' });
      if ((await icon.getAttribute('aria-selected')) !== 'true') await icon.click();
      await other.shows('first.');
    });
    after(() => tab.page.close());

    it('keep a question from each', async () => {
      await view.ask('Say left', 'first, left.');
      await other.ask('Say right', 'first, left, right.');
      await reloadBrowser();
      await view.shows('right.');
      expect(await questions(view)).to.deep.equal(['Say first', 'Say left', 'Say right']);
    });

    /** Both tabs then show the approval. */
    async function askToPay(amount) {
      await view.type(`Pay ${amount}`);
      await view.button('Allow').waitFor();
      await tab.page.reload();
      await other.button('Allow').waitFor();
    }

    it('run a call once, if both allow it at the same time', async () => {
      await askToPay(5);
      const buttons = await Promise.all(
        [view, other].map((one) => one.button('Allow').elementHandle()),
      );
      await Promise.all(buttons.map((button) => button.evaluate((element) => element.click())));
      for (const one of [view, other]) await one.shows('It is paid.');
      expect(runs()).to.deep.equal(['pay 5']);
    });

    it('run nothing that the stale one did not show', async () => {
      await askToPay(1);
      const stale = await other.button('Allow').elementHandle();
      await view.ask('Say no', 'no.');
      await view.type('Pay 99');
      await view.button('Allow').waitFor();
      await stale.evaluate((element) => element.click());
      await other.locator('.notice').getByText('gone on in another window').waitFor();
      await other.turn().getByText('Pay 99').waitFor();
      await screenshot(tab.page, 'a stale tab after Allow');
      expect(runs()).to.deep.equal([]);
    });
  });
});
