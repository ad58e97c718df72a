import { expect } from 'chai';
import { renderPage } from '../../../src/view/page';
import { translateStrings } from '../../../src/view/strings';
import { launchBrowser, until } from '../../support/browser';
import { workView } from '../../support/viewPage';

export const markdown = (text) => ({ kind: 'markdown', text });

export const card = (title, more?) => ({
  kind: 'card',
  card: { id: title, title, status: 'ok', statusLabel: 'Done', ...more },
});

export const turn = (more?) => ({
  id: 1,
  prompt: 'Hi',
  attachments: [],
  references: [],
  blocks: [],
  status: 'done',
  followups: [],
  ...more,
});

/** The chat view's page in a plain browser, for the tests of a `describe`. They play the extension. */
export function useViewPage() {
  let browser, problems, posted;
  const view = {
    ...workView(() => view.page),
    page: undefined,
    async open(setup?, grammars?) {
      const page = (view.page = await browser.newPage({ viewport: { width: 400, height: 600 } }));
      page.setDefaultTimeout(30_000);
      [problems, posted] = [[], []];
      page.on('pageerror', ({ message }) => problems.push(message));
      page.on('console', (line) => line.type() === 'error' && problems.push(line.text()));
      await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
      await page.exposeFunction('toExtension', (message) => void posted.push(message));
      await page.addInitScript('window.acquireVsCodeApi = () => ({ postMessage: toExtension })');
      await page.route('http://127.0.0.1/', (route) =>
        route.fulfill({ contentType: 'text/html', body: renderPage(grammars) }),
      );
      await page.goto('http://127.0.0.1/');
      await view.posts({ type: 'ready' });
      const strings = translateStrings('Guide', true);
      await view.send({
        type: 'setup',
        setup: { title: 'Guide', commands: [], strings, ...setup },
      });
      await view.input().focus();
    },
    send: (message) =>
      view.page.evaluate((json) => postMessage(JSON.parse(json), '*'), JSON.stringify(message)),
    show: (more) => view.send({ type: 'turn', turn: turn(more) }),
    /** Waits until the page has posted these messages, and no others of their types. */
    async posts(...expected) {
      const find = () => posted.filter(({ type }) => expected.some((one) => one.type === type));
      await until(JSON.stringify(expected), () => find().length >= expected.length, 30_000);
      expect(JSON.parse(JSON.stringify(find()))).to.deep.equal(expected);
      posted = [];
    },
    /** The types of all that the page has posted since `posts`. */
    async listPosted() {
      await view.page.evaluate(() => toExtension({ type: 'end' }));
      return [...new Set(posted.map(({ type }) => type))].filter((type) => type !== 'end');
    },
    async press(...keys) {
      for (const key of keys) await view.page.keyboard.press(key);
    },
    focused: () => view.locator(':focus').evaluate((one) => one.ariaLabel ?? one.textContent),
    readClipboard: () => view.page.evaluate(() => navigator.clipboard.readText()),
  };
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());
  afterEach(async () => {
    await view.page.close();
    expect(problems, 'errors, and what the policy refused').to.deep.equal([]);
  });
  return view;
}
