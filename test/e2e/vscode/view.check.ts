import { expect } from 'chai';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../support/browser';
import { ROOT } from '../../support/bundle';
import { findView } from '../../support/viewPage';
import { useVSCode } from './session';

const fixture = join(__dirname, 'viewFixture');
const files = {
  'notes.txt': 'The code word is heron.',
  'src/count.ts': '// The code word is stork.\n// The code word is crane.\n',
};

const pick = (code, text) => code.page.locator('.quick-input-list').getByText(text).first().click();

async function resizeSideBar({ page }, width) {
  const box = await page.locator('.part.sidebar').boundingBox();
  await page.mouse.move(box.x + box.width + 1, 500);
  await page.mouse.down();
  await page.mouse.move(box.x + width + 1, 500, { steps: 3 });
  await page.mouse.up();
}

const photograph = ({ page }, name) =>
  page
    .locator('.part.sidebar')
    .screenshot({ path: join(ROOT, `.cache/screenshots/view-${name}.png`) });

describe('the chat view', () => {
  const code = useVSCode({ fixture, files, example: false });
  const view = findView(code, 'view-fixture');
  const marked = (...expected) =>
    until('a command', async () => {
      const marks = await code.call('takeMarks');
      return marks.length && expect(marks).to.deep.equal(expected);
    });
  const opened = (place) => until(place, async () => (await code.call('readEditor')) === place);
  const newChat = () => view.button('New Chat').click();

  it('opens for ask, and answers with the attachment', async () => {
    await code.call('ask', 'Hello', null, ['notes.txt']);
    await view.shows('Heron was asked "Hello", and saw: code word is heron.');
    await resizeSideBar(code, 420);
    await newChat();
    await view.locator('h1').getByText('Bird Guide').waitFor();
    await photograph(code, 'empty');
  });

  it('completes a command, and runs a button, an anchor, a copy and a follow-up', async () => {
    await view.input().pressSequentially('/e');
    await view.locator('[role=option]').first().waitFor();
    await photograph(code, 'commands');
    await view.input().press('Tab');
    await view.input().pressSequentially('How are birds counted?');
    await view.input().press('Enter');
    await view.shows('Kingfisher');

    await view.button('Run Tests').click();
    await marked('src/count.ts');
    await view.button('Copy code').click();
    await view.locator('.code .codicon-check').waitFor();
    await view.turn().getByRole('link', { name: 'count.ts:2' }).click();
    await opened('src/count.ts:2');
    await view.button('Which birds are rare?').click();
    await view.shows('Heron was asked "Which birds are rare?"');
  });

  it('opens files, runs trusted links, and asks here for a link to its name', async () => {
    await view.ask('/everything ', 'They wade.');
    await view.turn().getByRole('link', { name: 'the notes' }).click();
    await opened('notes.txt:1');
    await view.button('count.ts').click();
    await until('the file', async () => (await code.call('readEditor'))?.startsWith('src/count'));
    await view.turn().getByText('this', { exact: true }).click();
    await view.turn().getByRole('link', { name: 'mark it' }).click();
    await marked('link');
    await photograph(code, 'parts');
    await view.turn().getByRole('link', { name: 'Ask again' }).click();
    await view.shows('Kingfisher');
    expect(await view.turn().locator('h2').first().innerText()).to.equal('/explain From a link');
  });

  it('attaches a picked file and the selection', async () => {
    await newChat();
    await code.call('select', 'src/count.ts', 1, 0, 1, 26);
    await view.button('Attach count.ts:2').click();
    await view.button('Attach a file').click();
    await pick(code, 'notes.txt');
    await view.button('Remove notes.txt').waitFor();
    await until('the focus', () => view.input().evaluate(() => document.hasFocus()));
    await photograph(code, 'attached');
    await code.page.keyboard.type('Look\n');
    await view.shows(/"Look".*code word is crane.*code word is heron/);
    expect(await view.locator('.input .chip:not(.suggestion)').count()).to.equal(0);
    await code.call('run', 'workbench.action.closeAllEditors');
  });

  it('shows text as it arrives, goes on while hidden, stops, and retries', async () => {
    await view.type('/slow Count them');
    await view.turn().getByText('The first words.').waitFor();
    await code.call('run', 'workbench.view.explorer');
    await code.call('run', 'birds.chat.focus');
    await view.turn().getByText('Counting herons…').waitFor();
    await photograph(code, 'running');
    await view.button('Stop').click();
    await view.shows('Stopped');
    await marked('stopped');

    await view.ask('/flaky Is it open?', 'The hide is closed.');
    await photograph(code, 'error');
    await view.button('Retry').click();
    await view.shows('The hide is open.');
    expect(await view.locator('article').count()).to.equal(3);
  });

  it('runs and loads nothing that a model writes', async () => {
    const requests = [];
    code.page.on('request', (request) => requests.push(request.url()));
    await view.ask('Write markup', 'The end.');
    for (const link of await view.turn().locator('a:not([href])').all()) await link.click();
    expect(await view.turn().locator('a[href]').allInnerTexts()).to.deep.equal(['pixel']);
    expect(await view.turn().locator('script, img, iframe, style').count()).to.equal(0);
    expect(await view.turn().innerText()).to.include('<script>document.title = "ran"</script>');
    expect(await view.input().evaluate(() => document.title)).not.to.equal('ran');
    expect(await code.call('takeMarks')).to.deep.equal([]);
    expect(requests.filter((url) => url.includes('example.com'))).to.deep.equal([]);
  });

  it('says what to do with no model, and keeps the question', async () => {
    await newChat();
    await code.call('setModels', []);
    await view.locator('[role=alert]').getByText('No language model is available').waitFor();
    await view.type('Anyone there?');
    await until('the question', async () => (await view.input().inputValue()) === 'Anyone there?');
    await photograph(code, 'no-model');
    await code.call('setModels', ['Heron', 'Wren']);
    await view.button('Pick a model, Heron').waitFor();
    await view.input().press('Enter');
    await view.shows('Heron was asked "Anyone there?"');
  });

  it('has the chat, its buttons and the picked model after a reload', async () => {
    await newChat();
    await view.button('Pick a model, Heron').click();
    await pick(code, 'Wren');
    await view.button('Pick a model, Wren').waitFor();
    await code.call('ask', 'How are birds counted?', 'explain', ['src/count.ts']);
    const readWholeTurn = async () => {
      await view.shows('Kingfisher');
      // Follow-ups come after the answer.
      await view.button('Which birds are rare?').waitFor();
      return view.turn().innerText();
    };
    const before = await readWholeTurn();
    await code.reload();
    expect(await readWholeTurn()).to.equal(before);
    await view.button('Pick a model, Wren').waitFor();
    await view.button('Run Tests').click();
    await marked('src/count.ts');
  });

  it('takes each theme, and fits in 250 pixels', async () => {
    await code.page.setViewportSize({ width: 1400, height: 720 });
    for (const [theme, kind] of [
      ['Default High Contrast', 'high-contrast'],
      ['Default High Contrast Light', 'high-contrast-light'],
      ['Light Modern', 'light'],
      ['Dark Modern', 'dark'],
    ]) {
      await code.call('setTheme', theme);
      await view.locator(`body[data-vscode-theme-kind=vscode-${kind}]`).waitFor();
      await view.input().click();
      await photograph(code, kind);
    }
    await resizeSideBar(code, 250);
    await until('250 pixels', () => view.input().evaluate(() => innerWidth <= 250));
    await photograph(code, 'narrow');
    const overflows = (element) => element.scrollWidth > element.clientWidth;
    for (const selector of ['.transcript', '.input']) {
      expect(await view.locator(selector).evaluate(overflows), selector).to.equal(false);
    }
  });
});

for (const version of ['1.139', '1.109']) {
  describe(`the chat view of the example in VS Code ${version}`, () => {
    const code = useVSCode({ version, fixture, files });
    const view = findView(code, 'workspace-guide');

    it(`answers with a tool, and allows a write after a reload in ${version}`, async () => {
      await code.page.locator('.activitybar').getByLabel('Workspace Guide').first().click();
      await view.button('Pick a model, Scripted (no AI)').waitFor();
      await view.ask('What is in notes.txt?', 'The code word is heron.');
      await view.ask('Write milk.txt: buy milk', 'This creates a new file.');

      await code.reload();
      await view.shows('This creates a new file.');
      expect(await view.turn().locator('a, .button').allInnerTexts()).to.eql(['Allow', 'Skip']);
      expect(existsSync(code.inWorkspace('milk.txt'))).to.equal(false);
      await photograph(code, `approval-${version}`);
      await view.button('Allow').click();
      await view.shows('Wrote milk.txt.');
      expect(readFileSync(code.inWorkspace('milk.txt'), 'utf8')).to.equal('buy milk');
      await view.ask('What did you read earlier?', /With no new call.*heron/s);
    });
  });
}
