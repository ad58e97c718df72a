// Theia gives extensions no models, and its classes for a response's parts are stubs.
import { expect } from 'chai';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { workView } from '../../support/viewPage';
import { startProvider } from '../copilot/provider/server';
import { screenshot } from '../vscode/chatView';
import { packExample } from '../vscode/pack';
import { launchTheia } from './launch';

describe('the chat view in Theia', () => {
  let provider, theia, guideModel, plainModel;

  before(async () => {
    provider = await startProvider();
    [guideModel, plainModel] = [1, 2].map(() => provider.add({ protocol: 'chat-completions' }));
    const settingsOf = (section, { id, url }) => ({
      [`${section}.model`]: id,
      [`${section}.url`]: url.replace('/chat/completions', ''),
    });
    theia = await launchTheia({
      extensions: [packExample(), join(__dirname, 'plain')],
      files: { 'notes.txt': 'The code word is heron.' },
      settings: {
        ...settingsOf('workspace-guide.local', guideModel),
        ...settingsOf('plain', plainModel),
      },
    });
  });
  afterEach(function () {
    return screenshot(theia.page, `Theia ${this.currentTest.title}`);
  });
  after(async () => {
    provider?.close();
    await theia?.close();
  });

  /** Shows a view container in a side bar of a usual width, and returns its view. */
  async function open(container) {
    const { page } = theia;
    const id = `plugin-view-container:workbench.view.extension.${container}`;
    const tab = page.locator(`[id="shell-tab-${id}"]`);
    await tab.waitFor();
    if (!(await tab.getAttribute('class')).includes('lm-mod-current')) await tab.click();
    const frame = page.locator(`[id="${id}"] iframe.webview`);
    await frame.waitFor();
    const { x, width } = await frame.boundingBox();
    await page.mouse.move(x + width + 1, 300);
    await page.mouse.down();
    await page.mouse.move(x + 440, 300, { steps: 3 });
    await page.mouse.up();
    // Theia's view container takes no clicks for a moment after the mouse has entered it.
    await page.mouse.move(x + 200, 500, { steps: 3 });
    await page.locator('.no-pointer-events').waitFor({ state: 'detached' });
    return workView(() => frame.contentFrame().frameLocator('#active-frame'));
  }

  it('has the packed example answer from its own model, with a call and an approval', async () => {
    guideModel.replies = [
      { call: 'guide_read_file', input: { path: 'notes.txt' } },
      { call: 'guide_write_file', input: { path: 'copy.txt', content: 'heron' } },
      'I copied **heron** to `copy.txt`.',
    ];
    const view = await open('workspace-guide-guide-chat');
    const notifications = await theia.page.evaluateHandle(() => {
      const [toasts, seen] = [document.querySelector('.theia-notification-toasts'), []];
      const observer = new MutationObserver(() => seen.push(toasts.textContent));
      observer.observe(toasts, { childList: true, subtree: true });
      return seen;
    });
    await view.ask('Copy the code word from my notes.', 'This creates a new file.');
    await screenshot(theia.page, 'Theia asks for an approval');
    expect(existsSync(theia.inWorkspace('copy.txt'))).to.equal(false);

    await view.button('Allow').click();
    await view.shows('I copied heron to copy.txt.');
    expect(readFileSync(theia.inWorkspace('copy.txt'), 'utf8')).to.equal('heron');
    expect(guideModel.problems).to.eql([]);
    expect(guideModel.requests[2].lines).to.include.members([
      'user: [result] The code word is heron.',
      'user: [result] Wrote copy.txt.',
    ]);
    // Saving a chat deletes files, of which Theia may tell the user.
    expect(String(await notifications.jsonValue())).to.not.include('File Delete');
  });

  it('has the example remember that chat after a reload', async () => {
    guideModel.replies = ['It was heron.'];
    await theia.reload();
    const view = await open('workspace-guide-guide-chat');
    await view.shows('I copied heron to copy.txt.');
    await view.ask('What was the word?', 'It was heron.');
    expect(guideModel.requests.at(-1).lines).to.include('user: [result] The code word is heron.');
  });

  it("runs a handler that doesn't use this library, with its call, parts and history", async () => {
    plainModel.replies = [{ call: 'clock' }, 'It is 14:05.', 'As I said.'];
    const view = await open('plain-handler');
    await view.ask('What time is it?', 'It is 14:05. Anything else?');
    await view.button('Ring').click();
    await theia.page.locator('.theia-notification-toasts').getByText('The bell rang.').waitFor();

    await view.ask('Sure?', 'As I said.');
    expect(plainModel.requests[1].lines.at(-1)).to.equal('user: [result] 14:05');
    expect(plainModel.requests[2].lines).to.eql([
      'user: What time is it?',
      'assistant: It is 14:05. Anything else?',
      'user: Sure?',
    ]);
  });
});
