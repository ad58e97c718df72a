import axe from 'axe-core';

/** The page of a chat view, as a user works it. `getFrame` gives the page or frame that has it. */
export function workView(getFrame) {
  const locator = (selector) => getFrame().locator(selector);
  const view = {
    locator,
    input: () => locator('#input'),
    turn: () => locator('article').last(),
    button: (name) => getFrame().getByRole('button', { name, exact: true }).last(),
    /** The last card with that title. */
    card: (name) => getFrame().getByRole('group', { name }).and(locator('.card')).last(),
    option: (name) => getFrame().getByRole('option', { name }).first(),
    async type(text) {
      await view.input().fill(text);
      await view.input().press('Enter');
    },
    /** Waits until the last response is complete and shows a text. */
    shows: (text) =>
      locator('article:last-child[aria-busy=false] .response').filter({ hasText: text }).waitFor(),
    async ask(text, answer) {
      await view.type(text);
      // Until the question shows, the last response is the one before, which may match too.
      await locator('article:last-child .request h2').filter({ hasText: text }).waitFor();
      await view.shows(answer);
    },
  };
  return view;
}

/** The view of that extension, in the frame that VS Code puts into another. */
export const findView = (code, extension) =>
  workView(() =>
    code.page.frameLocator(`iframe.webview[src*="${extension}"]`).frameLocator('#active-frame'),
  );

/** Pastes a file, as the browser would from the clipboard. */
export const pasteFile = (view, name, type, bytes) =>
  view.input().evaluate(
    (input, [name, type, bytes]) => {
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([new Uint8Array(bytes)], name, { type }));
      input.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    },
    [name, type, typeof bytes === 'number' ? bytes : [...bytes]],
  );

/** What axe finds wrong with the page, for a screen reader, a keyboard or weak eyes. */
export async function findViolations(view) {
  await view
    .locator('main')
    .evaluate((_, source) => void (window.axe ?? (0, eval)(source)), axe.source);
  // The page is a part of a window, and Chromium lets the keyboard into whatever scrolls.
  const off = { enabled: false };
  const rules = { 'document-title': off, 'scrollable-region-focusable': off };
  const { violations } = await view
    .locator('main')
    .evaluate((main, rules) => window.axe.run(main, { rules }), rules);
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, any }) => `${id}: ${html} ${any[0]?.message ?? ''}`),
  );
}
