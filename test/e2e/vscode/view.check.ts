import { expect } from 'chai';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { MAX_IMAGE_BYTES } from '../../../src/view/protocol';
import { until } from '../../support/browser';
import { findView, findViolations, pasteFile } from '../../support/viewPage';
import { VERSIONS } from './codeServer';
import { useVSCode } from './session';
import { FILES, FIXTURE, photograph, useFixtureView } from './viewSession';

const OLDEST = VERSIONS.at(-1);

const pick = (code, text) => code.page.locator('.quick-input-list').getByText(text).first().click();

describe('the chat view', () => {
  const { code, view, marked, newChat, resize, setTheme } = useFixtureView();
  const opened = (place) => until(place, async () => (await code.call('readEditor')) === place);
  const edited = (text) =>
    until(`an editor with "${text}"`, async () => {
      const document = await code.call('readDocument');
      return document?.end.includes(text) && document;
    });
  const typed = (text) => until(text, async () => (await view.input().inputValue()) === text);
  const notice = (text) => view.locator('[role=alert]').getByText(text).waitFor();
  const listQuestions = () => view.locator('article h2[id]').allInnerTexts();
  async function press(...keys) {
    for (const key of keys) await code.page.keyboard.press(key);
  }

  before(async () => {
    await newChat();
    await resize(420);
  });
  beforeEach(async () => {
    await code.call('reset');
    await newChat();
    await view.input().fill('');
  });

  describe('when it is opened', () => {
    it('has a title, an icon, a welcome and starters, and takes a vote', async () => {
      await view.locator('.welcome .codicon-telescope').waitFor();
      expect(await view.locator('.welcome').innerText()).to.match(
        /Bird Guide\s+Ask about the birds/,
      );
      await photograph(code, 'empty');
      await view.button('How are birds counted?').click();
      await view.shows('Kingfisher');
      await view.button('Unhelpful').click();
      await marked('Unhelpful');
    });

    it('answers ask with the attachment', async () => {
      await code.call('ask', 'Hello', null, ['notes.txt']);
      await view.shows('Heron was asked "Hello", and saw: code word is heron.');
    });

    it('gets the focus and a draft from show, and keeps that over a reload', async () => {
      await code.call('select', 'notes.txt', 0, 0, 0, 0);
      const attachments = [{ name: 'plan', value: 'The code word is rook.' }];
      await code.call('show', { draft: 'Why', attachments });
      await typed('Why');
      await until('the focus', () => view.input().evaluate(() => document.hasFocus()));
      await code.page.keyboard.type(' so?');
      // On a busy machine, a reload by a program can come sooner than a write.
      await until('the write', async () => (await code.call('readSavedDraft')) === 'Why so?');
      await code.reload();
      await typed('Why so?');
      await view.button('Remove plan').waitFor();
      await view.button('Send').dblclick();
      await view.shows('Heron was asked "Why so?", and saw: code word is rook.');
      expect(await view.turn().innerText()).not.to.include('Stopped');
    });
  });

  describe('with calls', () => {
    const unfold = (title) => view.card(title).locator('summary').first().click();

    it('has a card for each, and an approval that is answered after a reload', async () => {
      await view.ask('Remove the duplicates', 'DELETE FROM sightings');
      await view.turn().getByText('Reasoning').click();
      await view.turn().getByText('Rows with the same species').waitFor();
      await unfold('Query the Database');
      await view.card('Query the Database').getByText('"Kingfisher"').waitFor();
      await photograph(code, 'approval');

      await code.reload();
      await view.shows('DELETE FROM sightings');
      expect(await view.turn().innerText()).not.to.include('Reasoning');
      await unfold('Query the Database');
      await view.card('Query the Database').getByText('HAVING').waitFor();
      expect(await code.call('takeMarks')).to.deep.equal([]);
      await view.input().focus();
      await press(...Array(3).fill('Shift+Tab'));
      expect(await view.locator(':focus').innerText()).to.equal('Allow');
      await press('Enter');
      await view.shows('Each sighting is now there once.');
      await marked('changed');
      expect(await listQuestions()).to.deep.equal(['Remove the duplicates']);
      await view.button('1,920 tokens').click();
      await view.shows('Output: 120');
    });

    it("nests a sub-agent's, and asks on its card while the turn runs", async () => {
      await view.ask('Ask the warden', 'DELETE FROM sightings');
      await view.button('Stop').waitFor();
      const nested = view.card('Ask the Warden').locator('.card .title');
      expect(await nested.allInnerTexts()).to.eql(['Query the Database', 'Change the Database']);
      await photograph(code, 'sub-agent');
      await view.button('Allow').click();
      await view.shows('The warden is done.');
      await marked('changed');
    });

    it('keeps the text before and after one apart, and shows one that failed', async () => {
      await view.ask('What time is it?', 'It is noon.');
      const paragraphs = await view.turn().locator('.markdown p').allInnerTexts();
      expect(paragraphs).to.deep.equal(['I will look.', 'It is noon.']);
      await view.ask('Save the report', 'OK.');
      expect(await view.card('Save the Report').innerText()).to.match(/Failed.*disk is full/s);
      await photograph(code, 'failed');
    });

    it('cuts a result of 10 MB, and opens the rest in an editor', async () => {
      await view.ask('Read the log', 'Wrens sang.');
      await unfold('Read the Log');
      const more = view.card('Read the Log').getByRole('button', { name: 'Open All' });
      await more.waitFor();
      await photograph(code, 'long-result');
      expect((await view.card('Read the Log').innerText()).length).to.be.below(11_000);
      await more.click();
      await edited('The last line.');
    });
  });

  describe('in the input box', () => {
    async function complete(word, name) {
      await view.input().pressSequentially(word);
      await view.locator('[aria-selected=true]').filter({ hasText: name }).waitFor();
      await view.input().press('Tab');
    }

    it('completes # to a mention, a file, the selection and a tool', async () => {
      await code.call('select', 'src/count.ts', 1, 0, 1, 26);
      await view.input().pressSequentially('#');
      await view.option('birds_query').waitFor();
      await photograph(code, 'mentions');
      await complete('sight', 'sightings');
      await complete('#notes', 'notes.txt');
      await complete('#selection', 'count.ts:2');
      await view.input().press('Enter');
      await view.shows(/saw: code word is egret, code word is heron, code word is crane/);
      await photograph(code, 'mentioned');
      await complete('#birds_q', 'birds_query');
      await view.input().press('Enter');
      await view.card('Query the Database').waitFor();
    });

    it('says that a provider of mentions threw or hung, and goes on', async () => {
      await view.input().pressSequentially('#nest');
      await view.locator('.completions').getByText('Nests: The nest is empty.').waitFor();
      await view.locator('.completions').getByText('Eggs: The search took too long.').waitFor();
      await view.input().press('Enter');
      await view.shows('Heron was asked "#nest"');
    });

    it('takes a pasted image to the model, and refuses one that is too large', async () => {
      await pasteFile(view, 'large.png', 'image/png', MAX_IMAGE_BYTES + 1);
      await notice('large.png was not attached');
      const clip = { x: 0, y: 0, width: 40, height: 40 };
      await pasteFile(view, 'image.png', 'image/png', await code.page.screenshot({ clip }));
      await view.button('Remove image.png').locator('img').waitFor();
      await view.ask('Look', 'saw: image/png');
    });

    it('attaches a picked file and the selection', async () => {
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
    });

    it('says on a chip that a file was cut, or was gone', async () => {
      writeFileSync(code.inWorkspace('gone.txt'), 'Soon gone');
      await code.call('show', {}, ['long.log', 'gone.txt']);
      await view.button('Remove gone.txt').waitFor();
      rmSync(code.inWorkspace('gone.txt'));
      await view.ask('Look', 'Heron was asked');
      const chips = await view.turn().locator('.request').innerText();
      expect(chips).to.match(/long.log\s+Cut\s+gone.txt\s+Not sent/);
    });

    it('queues questions during a turn, and gives one back', async () => {
      await view.type('/slow Count them');
      await view.turn().getByText('The first words.').waitFor();
      await view.type('First');
      await view.type('Second');
      await view.button('Withdraw Second').waitFor();
      await photograph(code, 'queue');
      await view.button('Withdraw First').click();
      await typed('First');
      await code.call('endSlowAnswer');
      await view.shows('Heron was asked "Second"');
      expect(await listQuestions()).to.deep.equal(['/slow Count them', 'Second']);
    });
  });

  describe('with an answer', () => {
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

    it("copies, inserts and opens code, runs the extension's actions, and uses its grammar", async () => {
      await code.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
      await view.ask('/code ', 'at dawn');
      const [sql, song] = await view.turn().locator('.code').all();
      const click = (block, name) => block.getByRole('button', { name }).click();
      expect(await song.locator('.hljs-keyword').innerText()).to.equal('sing');
      await click(sql, 'Run');
      await marked('SELECT 1');
      await click(song, 'Sing');
      await notice('It is too dark to sing.');
      await photograph(code, 'code');
      await click(sql, 'Copy code');
      const readClipboard = () => code.page.evaluate(() => navigator.clipboard.readText());
      await until('the copy', async () => (await readClipboard()) === 'SELECT 1');
      await click(song, 'Open in New Editor');
      expect(await edited('at dawn')).to.include({ language: 'birdsong' });
      await click(sql, 'Insert at Cursor');
      await edited('SELECT 1sing');
    });

    it('garbles no Hebrew, TeX, path, Japanese or cell', async () => {
      await view.ask('/awkward ', 'three');
      const [hebrew, formulas] = await view.turn().locator('.markdown p').all();
      expect(await hebrew.evaluate((one) => getComputedStyle(one).direction)).to.equal('rtl');
      expect(await formulas.innerText()).to.equal(
        String.raw`\(\pi r^2\) and $a*b*c$ cost $5 and $6 in E:\work\_build\out.txt`,
      );
      expect(await view.turn().locator('strong').innerText()).to.equal('注意：');
      expect(await view.turn().locator('td').innerText()).to.equal('one\ntwo <b>three</b>');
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
      expect(await view.locator('article').count()).to.equal(2);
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
      await code.call('setModels', []);
      await view.locator('[role=alert]').getByText('No language model is available').waitFor();
      await view.type('Anyone there?');
      await until(
        'the question',
        async () => (await view.input().inputValue()) === 'Anyone there?',
      );
      await photograph(code, 'no-model');
      await code.call('setModels', ['Heron', 'Wren']);
      await view.button('Pick a model, Heron').waitFor();
      await view.input().press('Enter');
      await view.shows('Heron was asked "Anyone there?"');
    });

    it('has the chat, its buttons and the picked model after a reload', async () => {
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
  });

  describe('by keyboard alone', () => {
    const listChats = (...titles) =>
      until(`the chats ${titles}`, async () => {
        const shown = await view
          .locator('ul[aria-busy=false] .open > :first-child')
          .allInnerTexts();
        return shown.join() === titles.join();
      });

    it('edits an earlier question, and starts a new chat by a key or a command', async () => {
      for (const word of ['One', 'Two', 'Three']) await view.ask(word, `"${word}"`);
      await press('Control+ArrowUp', 'Control+ArrowUp', 'Enter', '!');
      await photograph(code, 'edit');
      await press('Enter');
      await view.shows('was asked "Two!"');
      expect(await listQuestions()).to.deep.equal(['One', 'Two!']);
      await press('Control+l');
      await view.locator('.welcome').waitFor();
      await view.ask('Four', '"Four"');
      await code.call('run', 'birds.chat.newChat');
      await view.locator('.welcome').waitFor();
    });

    it('finds a past chat by what it ran, and renames, exports, deletes and restores it', async () => {
      await view.ask('Run ten queries', 'Kingfisher');
      await photograph(code, 'ten-calls');
      await press('Control+l');
      await view.locator('.welcome').waitFor();
      await press('Tab', 'Tab', 'Tab', 'Tab', 'Enter');
      await view
        .locator('.open')
        .first()
        .getByText(/today|yesterday/)
        .waitFor();
      await photograph(code, 'chats');
      await code.page.keyboard.type('hide_7');
      await listChats('Run ten queries');
      await press('ArrowDown', 'F2', 'X', 'Enter');
      await listChats('X');
      await press('Delete');
      await notice('Deleted "X".');
      await listChats();
      await photograph(code, 'deleted');
      await press('Shift+Tab', 'Shift+Tab', 'Enter');
      await listChats('X');
      await press('ArrowDown', 'Tab', 'Tab', 'Enter');
      expect((await edited('# X')).end).to.match(/Query the Database.*hide_7.*twice/s);
      await view.locator('.open').press('Enter');
      await view.shows('Kingfisher');
      expect(await view.locator('.card').count()).to.equal(10);
    });
  });

  describe('to the eye', () => {
    const THEMES = [
      'Default High Contrast',
      'Default High Contrast Light',
      'Light Modern',
      'Dark 2026',
    ];

    it('can be read in each kind of theme, and fits in 250 pixels', async () => {
      await view.ask('Save the report', 'OK.');
      await view.ask('/code ', 'at dawn');
      await view.ask('Remove the duplicates', 'DELETE FROM sightings');
      // Otherwise what it happens to lie on would have other colours.
      await code.page.mouse.move(700, 300);
      // The page is transparent, and axe would take that for white.
      await view.locator('body').evaluate(({ style }) => {
        style.background = 'var(--vscode-sideBar-background)';
      });
      const violations = [];
      for (const theme of THEMES) {
        await setTheme(theme);
        await photograph(code, theme.replaceAll(' ', '-'));
        violations.push(...(await findViolations(view)).map((line) => `${theme}: ${line}`));
      }
      await resize(250);
      await until('250 pixels', () => view.input().evaluate(() => innerWidth <= 250));
      await photograph(code, 'narrow');
      const overflows = (element) => element.scrollWidth > element.clientWidth;
      for (const selector of ['.transcript', '.input', '.card.waiting', 'header']) {
        expect(await view.locator(selector).evaluate(overflows), selector).to.equal(false);
      }
      expect(violations).to.deep.equal([]);
    });
  });
});

describe(`the chat view of the example in VS Code ${OLDEST}`, () => {
  const code = useVSCode({ version: OLDEST, fixture: FIXTURE, files: FILES });
  const view = findView(code, 'workspace-guide');

  it('answers with a tool, and allows a write after a reload', async () => {
    await code.page.locator('.activitybar').getByLabel('Workspace Guide').first().click();
    await view.button('Pick a model, Scripted (no AI)').waitFor();
    await view.ask('What is in notes.txt?', 'The code word is heron.');
    await view.ask('Write milk.txt: buy milk', 'This creates a new file.');

    await code.reload();
    await view.shows('This creates a new file.');
    expect(await view.turn().locator('a, .button').allInnerTexts()).to.eql(['Allow', 'Skip']);
    expect(existsSync(code.inWorkspace('milk.txt'))).to.equal(false);
    await photograph(code, 'example');
    await view.button('Allow').click();
    await view.shows('Wrote milk.txt.');
    expect(readFileSync(code.inWorkspace('milk.txt'), 'utf8')).to.equal('buy milk');
    await view.ask('What did you read earlier?', /With no new call.*heron/s);
  });
});
