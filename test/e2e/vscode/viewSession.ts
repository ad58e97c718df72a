import { expect } from 'chai';
import { join } from 'node:path';
import { until } from '../../support/browser';
import { findView } from '../../support/viewPage';
import { SCREENSHOTS } from './chatView';
import { useVSCode } from './session';

export const FIXTURE = join(__dirname, 'viewFixture');

export const FILES = {
  'notes.txt': 'The code word is heron.',
  'src/count.ts': '// The code word is stork.\n// The code word is crane.\n',
  'long.log': 'A wren sang.\n'.repeat(20_000),
};

export const photograph = ({ page }, name) =>
  page.locator('.part.sidebar').screenshot({ path: join(SCREENSHOTS, `view-${name}.png`) });

/** Runs VS Code with the view of the fixture, for the tests of a `describe`. */
export function useFixtureView() {
  const code = useVSCode({ fixture: FIXTURE, files: FILES, example: false });
  const view = findView(code, 'view-fixture');
  return {
    code,
    view,
    /** Waits until the fixture's tools and commands have done just this. */
    marked: (...expected) =>
      until('a command', async () => {
        const marks = await code.call('takeMarks');
        return marks.length && expect(marks).to.deep.equal(expected);
      }),
    async newChat() {
      await code.call('show', { newChat: true });
      await view.locator('.welcome').waitFor();
    },
    async setTheme(id) {
      await code.call('setTheme', id);
      await view.locator(`body[data-vscode-theme-id="${id}"]`).waitFor();
    },
    /** Drags the inner edge of the side bar, or of the one that has VS Code's own chat. */
    async resize(width, part = 'sidebar') {
      const { mouse } = code.page;
      const box = await code.page.locator(`.part.${part}`).boundingBox();
      const [edge, direction] = part === 'sidebar' ? [box.x + box.width + 1, 1] : [box.x - 2, -1];
      await mouse.move(edge, 300);
      await mouse.down();
      await mouse.move(edge + direction * (width - box.width), 300, { steps: 3 });
      await mouse.up();
    },
  };
}
