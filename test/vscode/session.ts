import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/bundle';
import { chatView } from './chatView';
import { launchVSCode } from './launch';

/** Runs VS Code for the tests of a `describe`, and keeps a screenshot of each in `.cache`. */
export function useVSCode(options) {
  const session = {};
  before(async () => {
    Object.assign(session, await launchVSCode(options));
    session.chat = chatView(session.page);
  });
  afterEach(async function () {
    const folder = join(ROOT, '.cache/screenshots');
    mkdirSync(folder, { recursive: true });
    await session.page.screenshot({
      path: join(folder, `${this.currentTest.title.replace(/\W+/g, '-').slice(0, 60)}.png`),
    });
  });
  after(() => session.close?.());
  return session;
}
