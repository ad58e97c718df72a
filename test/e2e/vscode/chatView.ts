import { join } from 'node:path';
import { until } from '../../support/browser';
import { ROOT } from '../../support/bundle';

export const SCREENSHOTS = join(ROOT, '.cache/screenshots', process.env.VSCODE_VERSION ?? '');

/** Keeps a picture of the window in `.cache/screenshots`. */
export const screenshot = (page, title) =>
  page.screenshot({ path: join(SCREENSHOTS, `${title.replace(/\W+/g, '-').slice(0, 60)}.png`) });

/** The Chat view, as a user works it. */
export function chatView(page) {
  const response = () => page.locator('.interactive-response').last();
  const stopButton = () => page.locator('.interactive-input-part .codicon-stop-circle');
  return {
    response,
    async pickModel(name) {
      const input = page.locator('.interactive-input-part');
      await until(`the model ${name}`, async () => {
        // In 1.151 a narrow input shows only an icon.
        if (await input.getByText(name).or(input.getByLabel(name)).count()) return true;
        await input
          .getByLabel(/Pick Model/i)
          .first()
          .click({ timeout: 2000 })
          .catch(() => {});
        await page
          .locator('.context-view')
          .getByText(name)
          .click({ timeout: 2000, force: true })
          .catch(() => page.keyboard.press('Escape'));
      });
    },
    async type(question) {
      await page.locator('.interactive-input-part .monaco-editor').last().click();
      await page.keyboard.press('Control+A');
      await page.keyboard.insertText(question);
      await page.keyboard.press('Enter');
    },
    /** Waits until the last response is complete and shows a text. */
    async shows(text) {
      await page
        .locator('.interactive-response.chat-most-recent-response:not(.chat-response-loading)', {
          hasText: text,
        })
        .waitFor();
      // Until then, a new question would be queued.
      await stopButton().waitFor({ state: 'hidden' });
    },
    /** Opens the steps of the last response, which VS Code folds away once it is complete. */
    async unfold() {
      await response()
        .getByText(/Completed \d+ step/)
        .click();
    },
    async stop() {
      await stopButton().click();
      await until(
        'the response to stop',
        async () => !(await page.locator('.chat-response-loading').count()),
      );
    },
  };
}
