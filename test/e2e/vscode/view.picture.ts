// Takes docs/view.png, and pictures of one conversation in the view and in VS Code's own chat, side by
// side, which go to .cache/screenshots. Run it with:
//   npx tsx test/e2e/vscode/offline.ts npx mocha --no-config -r tsx/cjs -t 0 test/e2e/vscode/view.picture.ts
import { join } from 'node:path';
import { ROOT } from '../../support/bundle';
import { screenshot } from './chatView';
import { useFixtureView } from './viewSession';

const THEMES = ['Dark 2026', 'Light 2026'];

describe('pictures of the chat view', () => {
  const { code, view, newChat, resize, setTheme } = useFixtureView();

  it('for the README', async () => {
    await code.page.setViewportSize({ width: 1400, height: 730 });
    await newChat();
    await resize(420);
    await view.input().pressSequentially('Remove the duplicates in #sight');
    await view.option('sightings').click();
    await view.input().press('Enter');
    await view.shows('DELETE FROM');
    await code.page.mouse.move(700, 300);
    const images = [];
    for (const theme of THEMES) {
      await setTheme(theme);
      const png = await code.page.locator('.part.sidebar').screenshot();
      images.push(`<img src="data:image/png;base64,${png.toString('base64')}">`);
    }
    const page = await code.page.context().newPage();
    await page.setContent(`<div style="display: inline-flex">${images.join('')}</div>`);
    await page.locator('div').screenshot({ path: join(ROOT, 'docs/view.png') });
    await page.close();
  });

  it("beside VS Code's own chat", async () => {
    await code.page.setViewportSize({ width: 1400, height: 1000 });
    await code.call('run', 'workbench.action.chat.open');
    await resize(420, 'auxiliarybar');
    await code.chat.type('@birds Remove the duplicates');
    await code.page.locator('.part.auxiliarybar').getByRole('button', { name: 'Skip' }).waitFor();
    for (const theme of THEMES) {
      await setTheme(theme);
      await screenshot(code.page, `both chats ${theme}`);
    }
  });
});
