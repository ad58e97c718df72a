import { expect } from 'chai';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { disposeTraceServer, renderTracePage } from '../../../src/inspector';
import { launchBrowser } from '../../support/browser';
import { ROOT } from '../../support/bundle';
import { folderWith } from '../../support/chat';

export const extensionMode = vscode.ExtensionMode.Development;
export const linkIn = (text) => /\(<(.*?)>\)/.exec(text)[1];

export const HOSTILE =
  '</script></template><img src=http://example.invalid/x onerror=alert(1)><b id=pwned>"\' **bold** <!--<script>';

/** The page of the running test, what it has requested, and what has gone wrong in it. */
export let page, requested, errors;

/** Gives each test of a suite a new page, which must end with no error and no foreign request. */
export function usePage() {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  beforeEach(async () => {
    page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
    page.setDefaultTimeout(15_000);
    [requested, errors] = [[], []];
    page.on('request', (request) => requested.push(request.url()));
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  });
  afterEach(async () => {
    await page.close();
    disposeTraceServer();
    expect(
      requested.filter((url) => !/^(http:\/\/127\.0\.0\.1:|file:|data:)/.test(url)),
    ).to.deep.equal([]);
    expect(errors).to.deep.equal([]);
  });
}

export const detail = (text) => page.locator('#detail').getByText(text).first().waitFor();
export const textOf = (selector) => page.locator(selector).innerText();
export const textsOf = (selector) => page.locator(selector).allTextContents();
export const count = (selector) => page.locator(selector).count();

const isLoaded = () => page.locator('[aria-busy]').waitFor({ state: 'detached' });

export async function openFile(records, options) {
  const file = folderWith({})('trace.html');
  writeFileSync(file.fsPath, renderTracePage(records, options));
  await page.goto(file.toString());
  await page.locator('#detail > *').first().waitFor();
}

export async function openLink({ text }) {
  await page.goto(linkIn(text));
  await page.locator('#detail h2').waitFor();
  await isLoaded();
}

/** The two ways to see some turns of a chat. Both open at the last. */
export const PAGES = {
  live: (...turns) => openLink(turns.at(-1)),
  offline: (...turns) => openFile(turns.map(({ record }) => record)),
};

/** Chooses the nth step that entered a state, and returns its text. */
export async function choose(state, nth = 0) {
  const row = page.locator(`#timeline [data-to="${state}"]`).nth(nth);
  await row.click();
  await detail(`Step ${await row.locator('.index').textContent()},`);
  await isLoaded();
  return textOf('#detail');
}

/** Each step that has marks, as "state: mark mark". */
export const marks = () =>
  page.locator('#timeline li:has(.badge)').evaluateAll((rows) =>
    rows.map((row) => {
      const badges = [...row.querySelectorAll('.badge')].map((badge) => badge.textContent);
      return `${row.dataset.to}: ${badges.join(' ')}`;
    }),
  );

/** Visits every step of the shown turn, finds no markup made of text, and returns all the text. */
export async function readAll() {
  let text = '';
  await page.locator('#timeline').focus();
  for (let step = 1, steps = await count('#timeline li'); step <= steps; step++) {
    await page.keyboard.press(step === 1 ? 'Home' : 'ArrowDown');
    await detail(`Step ${step},`);
    await isLoaded();
    expect(await count('#pwned, strong, img:not([src^="data:"])')).to.equal(0);
    text += (await textsOf('#page')).join('\n');
  }
  return text;
}

export function screenshot(name) {
  mkdirSync(join(ROOT, '.cache/screenshots'), { recursive: true });
  return page.screenshot({ path: join(ROOT, `.cache/screenshots/trace-${name}.png`) });
}

/** A promise, and the function that resolves it. */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}
