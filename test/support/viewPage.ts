/** The page of a chat view, as a user works it. `getFrame` gives the page or frame that has it. */
export function workView(getFrame) {
  const locator = (selector) => getFrame().locator(selector);
  const view = {
    locator,
    input: () => locator('textarea'),
    turn: () => locator('article').last(),
    button: (name) => getFrame().getByRole('button', { name, exact: true }).last(),
    async type(text) {
      await view.input().fill(text);
      await view.input().press('Enter');
    },
    /** Waits until the last response is complete and shows a text. */
    shows: (text) =>
      locator('article:last-child[aria-busy=false] .response').filter({ hasText: text }).waitFor(),
    async ask(text, answer) {
      await view.type(text);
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
