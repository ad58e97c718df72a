import { expect } from 'chai';
import { host } from '../../../src/testing';
import { MAX_IMAGE_BYTES } from '../../../src/view/protocol';
import { until } from '../../support/browser';
import { findViolations, pasteFile } from '../../support/viewPage';
import { card, markdown, turn, useViewPage } from './viewInBrowser';

const item = (label, more?) => ({ label, action: label, ...more });
const mention = (name) => item(name, { insert: `#${name} ` });

const approval = (text, choices = [item('Allow'), item('Skip')]) => ({
  pause: { choices: [], takesText: false },
  blocks: [
    card('Change the table', {
      status: 'waiting',
      statusLabel: 'Waiting',
      details: { name: '_1', input: { text, format: 'markdown' } },
      choices,
    }),
  ],
});

const CHATS = [
  { id: 'a', title: 'Herons', time: Date.now(), isCurrent: true },
  { id: 'b', title: 'Wrens', time: Date.UTC(2020, 2, 15, 12), isCurrent: false, match: 'a nest' },
];

describe("the chat view's page", () => {
  const view = useViewPage();
  const says = (text) => view.locator('#status').filter({ hasText: text }).waitFor();

  describe('with calls', () => {
    it('shows a failed call without a click, also inside a sub-agent', async () => {
      await view.open();
      const failure = {
        status: 'error',
        statusLabel: 'Failed',
        error: 'Disk full',
        duration: 1250,
      };
      const children = [card('Write', failure).card];
      await view.show({ blocks: [card('Helper', { children }), markdown('OK.')] });
      const nested = view.card('Helper').locator('.card');
      expect(await nested.innerText()).to.match(/Write\s+Failed\s+1.3s\s+Disk full/);
    });

    it('fetches what a card holds when it is unfolded, and again when the call ends', async () => {
      await view.open();
      await view.show({ status: 'running', blocks: [card('Read', { status: 'running' })] });
      await view.card('Read').locator('summary').press('Enter');
      await view.posts({ type: 'unfold', turn: 1, card: 'Read' });
      await view.show({ blocks: [card('Read')] });
      await view.posts({ type: 'unfold', turn: 1, card: 'Read' });
      const input = { text: '{ "path": "a" }', format: 'json' };
      const result = { text: '**Its** start', format: 'text', more: item('Open All') };
      await view.send({
        type: 'details',
        turn: 1,
        card: 'Read',
        details: { name: 'read', input, result },
      });
      await view.button('Open All').click();
      await view.posts({ type: 'action', turn: 1, key: 'Open All' });
      expect(await view.locator('pre').allInnerTexts()).to.deep.equal([input.text, result.text]);
    });

    it('indents a result of JSON, unless that would change it', async () => {
      await view.open();
      await view.show({ blocks: [card('Read')] });
      await view.card('Read').locator('summary').click();
      const deep = '['.repeat(500) + ']'.repeat(500);
      const unchanged = ['{"id":9007199254740993}', '{"a":1,"a":2}', deep, '{"cut":'];
      for (const [text, shown = text] of [['[1]', '[\n  1\n]'], ...unchanged.map((one) => [one])]) {
        const input = { text: 'Input', format: 'text' };
        const details = { name: 'read', input, result: { text, format: 'json' } };
        await view.send({ type: 'details', turn: 1, card: 'Read', details });
        await until(shown, async () => (await view.locator('pre').allInnerTexts())[1] === shown);
      }
    });

    it('shows all 50,000 characters of what is to be allowed, with nothing to scroll in', async () => {
      await view.open();
      const sql = `${'SELECT 1;\n'.repeat(2000)}${'x'.repeat(29_980)}; DELETE FROM birds;`;
      await view.show(approval(`\`\`\`sql\n${sql}\n\`\`\``));
      expect(await view.locator('.card pre').innerText()).to.equal(sql);
      const hides = (all) =>
        all.filter(
          (one) => one.scrollWidth > one.clientWidth + 1 || one.scrollHeight > one.clientHeight + 1,
        ).length;
      expect(await view.locator('.card, .card :is(div, pre)').evaluateAll(hides)).to.equal(0);
      await says(/Waiting for your answer\s+Change the table/);
    });

    it("has a sub-agent's approval answered, and read out, while the turn runs", async () => {
      await view.open();
      const children = [approval('DROP TABLE birds').blocks[0].card];
      const helper = card('Helper', { status: 'running', children });
      await view.show({ status: 'running', blocks: [helper, card('Read')] });
      await says(/Waiting for your answer\s+Change the table.*_1.*DROP TABLE birds/s);
      await view.shows('DROP TABLE birds');
      expect(await view.turn().innerText()).not.to.include('Working');
      await view.button('Allow').press('Enter');
      await view.posts({ type: 'action', turn: 1, key: 'Allow' });
    });

    it('still says that a call has run before when its card is unfolded', async () => {
      await view.open();
      await view.show({ blocks: [card('Pay', { status: 'skipped', error: 'It ran once.' })] });
      await view.card('Pay').locator('summary').click();
      expect(await view.card('Pay').innerText()).to.include('It ran once.');
    });

    it('lets no key that the user was typing answer an approval', async () => {
      await view.open();
      await view.show({ status: 'running' });
      await view.page.keyboard.type('and ');
      await view.show(approval('DROP TABLE birds'));
      await view.button('Allow').waitFor();
      await view.press('Space', 'Enter', 'Space', 'Enter');
      expect(await view.listPosted()).to.deep.equal(['typed', 'send']);

      // The user looks at Allow, goes to an editor, and is typing there when the view is shown.
      await view.press('Shift+Tab', 'Shift+Tab');
      expect(await view.focused()).to.equal('Allow');
      await view.page.evaluate(() =>
        ['blur', 'focus'].map((type) => dispatchEvent(new Event(type))),
      );
      await view.press('Space', 'Enter');
      expect(await view.listPosted()).not.to.include('action');
    });

    it('lets neither a second key nor a double click answer the next approval', async () => {
      await view.open();
      await view.show(approval('One'));
      await view.button('Allow').press('Enter');
      await view.posts({ type: 'action', turn: 1, key: 'Allow' });
      await view.show(approval('Two', [item('Allow', { action: 'next' })]));
      await view.card('Change the table').getByText('Two').waitFor();
      await view.press('Enter');
      await view.button('Allow').hover();
      await view.page.mouse.down({ clickCount: 2 });
      await view.page.mouse.up({ clickCount: 2 });
      expect(await view.listPosted()).not.to.include('action');
    });
  });

  describe('with an answer', () => {
    it('keeps reasoning folded while it streams, and shows usage to those who look', async () => {
      await view.open();
      await view.show({ status: 'running', blocks: [{ kind: 'reasoning', text: 'First' }] });
      await view.send({ type: 'text', text: ' this.' });
      expect(await view.locator('.response').innerText()).to.equal('Thinking…');
      await view.page.getByText('Thinking…').click();
      await view.page.getByText('First this.').waitFor();
      await view.show({ usage: { label: '30 tokens', tooltip: '20 in, 10 out' } });
      await view.button('30 tokens').press('Enter');
      await view.shows('20 in, 10 out');
    });

    it('copies a failed answer with its error, and offers the ways out', async () => {
      await view.open();
      const fixes = [item('Change Key')];
      await view.show({ blocks: [markdown('See [a.ts](anchor:1)')], error: 'No key.', fixes });
      await view.button('Copy').click();
      await says('Copied');
      expect(await view.readClipboard()).to.equal('See a.ts\n\nNo key.');
      await view.button('Change Key').click();
      await view.button('Retry').click();
      await view.show({ status: 'interrupted', canContinue: true });
      await view.button('Continue').click();
      await view.posts(
        { type: 'action', turn: 1, key: 'Change Key' },
        { type: 'retry', turn: 1 },
        { type: 'continue', turn: 1 },
      );
    });

    it('says on a chip what the model got', async () => {
      await view.open();
      await view.show({ attachments: [item('big.log', { warning: 'Cut' })] });
      expect(await view.locator('.request .chip').innerText()).to.match(/big.log\s+Cut/);
    });

    it('follows it as it grows, but stays put once the user has scrolled up', async () => {
      await view.open();
      await view.show({ status: 'running', blocks: [markdown('')] });
      const write = async (from) => {
        const text = Array.from({ length: 60 }, (_, line) => `Line ${from + line}.\n\n`).join('');
        await view.send({ type: 'text', text });
        await view.page.getByText(`Line ${from + 59}.`).waitFor();
      };
      const topOf = async (line) => (await view.page.getByText(`Line ${line}.`).boundingBox()).y;
      await write(0);
      await write(60);
      expect(await topOf(119)).to.be.within(0, 600);
      await view.page.getByText('Line 30.').evaluate(async (element) => {
        element.scrollIntoView();
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      });
      await view.button('Scroll Down').waitFor();
      const before = await topOf(30);
      await write(120);
      expect(await topOf(30)).to.be.closeTo(before, 1);
      await view.button('Scroll Down').click();
      expect(await topOf(179)).to.be.within(0, 600);
    });

    it('tells a screen reader of progress and of the end, and stops at Escape', async () => {
      await view.open();
      await view.show({ status: 'running', progress: 'Reading \\*.ts' });
      await says('Reading *.ts');
      await view.press('Escape');
      await view.posts({ type: 'stop' });
      await view.show({ status: 'stopped', blocks: [markdown('Half an **answer**')] });
      await says(/Half an answer\s+Stopped/);
    });

    it('opens a long chat at its end, and draws an earlier answer when it comes near', async () => {
      await view.open();
      const turns = Array.from({ length: 200 }, (_, index) =>
        turn({ id: index + 1, blocks: [markdown(`Answer ${index}.`)] }),
      );
      await view.send({ type: 'chat', turns });
      await view.shows('Answer 199.');
      expect((await view.turn().boundingBox()).y).to.be.within(0, 600);
      expect(await view.locator('article h2').count()).to.equal(200);
      expect(await view.locator('.response').count()).to.be.below(30);
      await view
        .locator('article h2')
        .first()
        .evaluate((first) => first.scrollIntoView());
      await view.page.getByText('Answer 0.').waitFor();
    });
  });

  describe('in the input box', () => {
    it('completes a command, breaks a line, and recalls the last question', async () => {
      await view.open({ commands: [{ name: 'fix' }, { name: 'find' }, { name: 'test' }] });
      await view.page.keyboard.type('/F');
      await view.press('ArrowDown');
      const active = await view.input().getAttribute('aria-activedescendant');
      expect((await view.locator(`#${active}`).innerText()).trim()).to.equal('/find');
      await view.press('Enter', 'a', 'Shift+Enter', 'b', 'Enter');
      await view.posts({ type: 'send', text: '/find a\nb' });
      await view.show({ command: 'find', prompt: 'a\nb' });
      await view.shows('');
      await view.press('ArrowUp');
      expect(await view.input().inputValue()).to.equal('/find a\nb');
    });

    it('completes # at the caret, and keeps the selection when a slow group arrives', async () => {
      await view.open();
      await view.input().fill('Count  now');
      await view.press(...Array(4).fill('ArrowLeft'), '#', 'b');
      await view.posts({ type: 'complete', query: '' }, { type: 'complete', query: 'b' });
      const tables = { title: 'Tables', items: [mention('bats'), mention('birds')] };
      await view.send({ type: 'completions', query: 'b', groups: [tables], isDone: false });
      await view.option('birds').waitFor();
      await view.press('ArrowDown');
      const groups = [
        { title: 'Files', items: [mention('b.ts')] },
        tables,
        { title: 'Views', items: [], problem: 'Too slow' },
      ];
      await view.send({ type: 'completions', query: 'b', groups, isDone: true });
      await view.page.getByText('Views: Too slow').waitFor();
      await view.press('Tab', 'x');
      await view.posts({ type: 'mention', key: 'birds' });
      expect(await view.input().inputValue()).to.equal('Count #birds x now');
    });

    it('sends a # that matches nothing as it is, however slow the extension', async () => {
      await view.open();
      await view.page.keyboard.type('Fix #');
      const groups = [{ title: 'Tables', items: [mention('birds')] }];
      await view.send({ type: 'completions', query: '', groups, isDone: true });
      await view.option('birds').waitFor();
      await view.page.keyboard.type('12\n');
      await view.posts({ type: 'send', text: 'Fix #12' });
    });

    it('attaches a pasted image, and sends no bytes of one that is too large', async () => {
      await view.open();
      await pasteFile(view, 'a.png', 'image/png', [1, 2, 3]);
      await view.posts({ type: 'image', name: 'a.png', mimeType: 'image/png', data: 'AQID' });
      await pasteFile(view, 'b.png', 'image/png', MAX_IMAGE_BYTES + 1);
      await view.posts({ type: 'image', name: 'b.png', mimeType: 'image/png' });
    });

    it('sends at a double click on Send, and does not stop', async () => {
      await view.open();
      await view.input().fill('Hi');
      await view.button('Send').click();
      await view.show({ status: 'running' });
      await view.button('Stop').hover();
      await view.page.mouse.down({ clickCount: 2 });
      await view.page.mouse.up({ clickCount: 2 });
      expect(await view.listPosted()).to.deep.equal(['typed', 'send']);
    });

    it('hands over each key at once, and puts a draft above what is typed', async () => {
      await view.open();
      await view.send({ type: 'draft', text: 'Kept', onlyIfEmpty: true });
      await view.posts({ type: 'typed', text: 'Kept' });
      await view.press('!');
      await view.posts({ type: 'typed', text: 'Kept!' });
      await view.send({ type: 'draft', text: 'Lost', onlyIfEmpty: true });
      await view.send({ type: 'draft', text: 'Withdrawn' });
      await view.posts({ type: 'typed', text: 'Withdrawn\nKept!' });
    });
  });

  describe('by keyboard alone', () => {
    it('edits a question', async () => {
      await view.open();
      await view.show({ command: 'fix', prompt: 'this' });
      await view.shows('');
      await view.press('Shift+Tab', 'Shift+Tab', 'Enter', 'Escape');
      await view.press('Shift+Tab', 'Shift+Tab', 'Enter', '!', 'Enter');
      await view.posts({ type: 'edit', turn: 1, text: '/fix this!' });
      await view.locator('#input:focus').waitFor();
    });

    it('goes from question to question', async () => {
      await view.open();
      const turns = Array.from({ length: 30 }, (_, index) =>
        turn({ id: index + 1, prompt: `Q${index + 1}`, blocks: [markdown('```\na\n```')] }),
      );
      await view.send({ type: 'chat', turns });
      await view.shows('a');
      await view.press('Control+ArrowUp', 'Control+ArrowDown');
      expect(await view.locator('#input:focus').inputValue()).to.equal('');
      await view.press(...Array(21).fill('Control+ArrowUp'), 'Control+ArrowDown', 'Enter', 'Enter');
      await view.posts({ type: 'edit', turn: 11, text: 'Q11' });
    });

    it('starts a new chat in a few keys, however long the chat', async () => {
      await view.open();
      const turns = [1, 2, 3, 4, 5, 6].map((id) => turn({ id, blocks: [markdown('```\na\n```')] }));
      await view.send({ type: 'chat', turns });
      await view.shows('a');
      await view.press('Tab', 'Tab', 'Tab', 'Enter');
      await view.posts({ type: 'newChat' });
      await view.press('Control+l');
      await view.posts({ type: 'newChat' });
    });

    it('searches, renames, deletes and opens past chats', async () => {
      await view.open();
      await view.press('Tab', 'Tab', 'Tab', 'Tab', 'Enter', 'n');
      await view.posts({ type: 'listChats', query: '' }, { type: 'listChats', query: 'n' });
      await view.send({ type: 'chats', query: 'n', chats: CHATS });
      expect(await view.locator('.open').last().innerText()).to.match(
        /Wrens\s+a nest\s+Mar 1\d, 2020/,
      );
      await view.press('ArrowDown', 'ArrowDown', 'F2', 'X', 'Escape', 'F2', 'Y', 'Enter');
      await view.posts({ type: 'renameChat', id: 'b', title: 'Y' });
      await view.press('Tab', 'Tab', 'Enter');
      await view.posts({ type: 'exportChat', id: 'b' });
      await view.press('ArrowUp', 'Delete');
      await view.posts({ type: 'deleteChat', id: 'a' });
      const notice = { text: 'Deleted.', severity: 'info', actions: [item('Undo')] };
      await view.send({ type: 'input', input: { attachments: [], notice } });
      await view.button('Undo').waitFor();
      await view.press('Shift+Tab', 'Shift+Tab', 'Enter');
      await view.posts({ type: 'action', turn: 0, key: 'Undo' });
      await view.press('ArrowDown', 'Enter');
      await view.posts({ type: 'openChat', id: 'a' });
      await view.locator('#input:focus').waitFor();
    });
  });

  it('has no word of its own, a name for every control, and room in 250 pixels', async () => {
    host.setLanguage('de', new Proxy({}, { get: (_, key) => `«${String(key)}»` }));
    const long = '1'.repeat(90);
    const one = item(long, { icon: 'file', warning: '2' });
    await view.open({ title: long, starters: [one], codeActions: [one], canVote: true });
    await view.page.setViewportSize({ width: 250, height: 900 });
    async function check(expected) {
      await until(expected, async () =>
        (await view.locator('main').ariaSnapshot()).includes(expected),
      );
      const words = (await view.locator('main').ariaSnapshot()).replace(
        /«.*»|^\s*- '?[a-z]+|\[.*?\]/gm,
        '',
      );
      expect(
        words.match(/[a-z]+/gi)?.filter((word) => !/placeholder|heute/.test(word)) ?? [],
      ).to.deep.equal([]);
      const found = await findViolations(view);
      // A plain browser has no theme. The colours are checked in VS Code.
      expect(found.filter((line) => !line.startsWith('color-contrast'))).to.deep.equal([]);
      const sticksOut = (all) =>
        all.filter((one) => one.getBoundingClientRect().right > 250).map((one) => one.outerHTML);
      expect(await view.locator('main :not(pre *, .unseen)').evaluateAll(sticksOut)).to.deep.equal(
        [],
      );
    }
    await check(long);

    const waiting = approval(long, [one, item('3')]).blocks[0].card;
    const children = [{ ...waiting, title: long, statusLabel: '4' }];
    const blocks = [
      { kind: 'reasoning', text: '5' },
      card(long, { status: 'error', statusLabel: '6', error: long, children }),
      markdown(`\`\`\`${long}\n${long}\n\`\`\``),
    ];
    await view.show({
      prompt: long,
      attachments: [one],
      references: [one, one],
      blocks,
      usage: one,
      status: 'interrupted',
      canContinue: true,
    });
    const notice = { text: long, severity: 'info', actions: [one] };
    await view.send({
      type: 'input',
      input: { attachments: [one], queue: [one], model: long, notice },
    });
    await view.input().fill('#');
    const groups = [{ title: '7', items: [{ ...mention(long), description: long }] }];
    await view.send({ type: 'completions', query: '', groups, isDone: false });
    await check('option');

    await view.send({ type: 'reveal', target: 'chats' });
    await view.send({
      type: 'chats',
      query: '',
      chats: [{ ...CHATS[0], title: long, match: long }],
    });
    await check('«Export as Markdown»');
  });
});
