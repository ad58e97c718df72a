import { chatView, screenshot } from './chatView';
import { launchVSCode } from './launch';

/** Runs VS Code for the tests of a `describe`, and keeps a screenshot of each in `.cache`. */
export function useVSCode(options) {
  const session = {};
  before(async () => {
    Object.assign(session, await launchVSCode(options));
    session.chat = chatView(session.page);
  });
  afterEach(async function () {
    await screenshot(session.page, this.currentTest.title);
  });
  after(() => session.close?.());
  return session;
}
