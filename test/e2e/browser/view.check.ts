import { expect } from 'chai';
import vscode = require('vscode');
import { host } from '../../../src/testing';
import { launchBrowser, until } from '../../support/browser';
import { openInBrowser } from '../../support/view';
import { MARKUP, SAMPLE } from '../vscode/viewFixture/handler';

describe("the chat view's page", () => {
  let browser, view;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());
  afterEach(async () => {
    await view.page.close();
    expect(view.problems, 'errors, and what the policy refused').to.deep.equal([]);
  });

  const open = async (options) => (view = await openInBrowser(browser, options));
  const echo = ({ command, prompt }, _context, stream) => stream.markdown(`${command}: ${prompt}.`);

  /** Starts a turn that the test writes and ends. */
  async function startTurn() {
    let turn;
    await open({
      handler: (_request, _context, stream, token) =>
        new Promise((end) => {
          turn = { stream, end };
          token.onCancellationRequested(() => end({}));
        }),
    });
    await view.type('Hi');
    return until('the turn', () => turn);
  }

  it('keeps markup as text wherever it stands', async () => {
    const tag = '<img src=x onerror=alert(1)>';
    const uri = vscode.Uri.file(`/${tag}](command:a)`);
    const handler = (_request, _context, stream) => {
      stream.markdown(
        Object.assign(new vscode.MarkdownString(MARKUP, true), { supportHtml: true }),
      );
      stream.markdown('[a](https://a.test/"onclick="alert(1) "title") $(x"onclick="alert)');
      stream.reference(uri);
      stream.anchor(uri);
      stream.filetree([{ name: tag, children: [{ name: tag }] }], uri);
      stream.button({ title: `$(check) ${tag}`, tooltip: tag, command: 'a' });
      return { errorDetails: { message: MARKUP } };
    };
    await open({ handler, followupProvider: { provideFollowups: () => [{ prompt: tag }] } });
    await view.ask(tag, 'The end.');
    await view.locator('.followup').waitFor();
    const active =
      'main :is(script, img, iframe, style, [onclick], [onerror], a[href]:not([href="#"]))';
    expect(await view.locator(active).count()).to.equal(0);
    const links = await view
      .locator('a[href]')
      .evaluateAll((all) => all.map((a) => a.dataset.href));
    expect([...new Set(links.map((href) => href.split(':')[0]))]).to.eql(['https', 'anchor']);
    expect(await view.locator('a.chip').innerText()).to.equal(`${tag}](command:a)`);
  });

  it('draws a streamed answer as it draws a whole one, and keeps finished paragraphs', async () => {
    const { stream, end } = await startTurn();
    const text = `First.\r\n\r\n${SAMPLE}1. One\n\n2. Two\n\n   more\n\nTitle\n===\n\n> a\n> b\n\nLast.`;
    const pieces = text.match(/[^]{1,3}/g);
    let first;
    for (const [index, piece] of pieces.entries()) {
      stream.markdown(piece);
      await new Promise((resolve) => setTimeout(resolve, 25));
      if (index === 5) first = await view.locator('.markdown').getByText('First.').elementHandle();
    }
    const answer = view.locator('.response > .markdown');
    await answer.getByText('Last.').waitFor();
    const streamed = await answer.innerHTML();
    end({});
    await view.shows('Last.');
    expect(await answer.innerHTML()).to.equal(streamed);
    expect(streamed).to.include('hljs-keyword').and.include('<td class="right">12');
    expect(await first.evaluate((element) => element.isConnected)).to.equal(true);
  });

  it('follows a growing answer, but stays put once the user has scrolled up', async () => {
    const { stream } = await startTurn();
    const write = async (from) => {
      for (let line = from; line < from + 60; line++) stream.markdown(`Line ${line}.\n\n`);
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
    const before = await topOf(30);
    await write(120);
    expect(await topOf(30)).to.be.closeTo(before, 1);
  });

  it('is worked by keyboard alone', async () => {
    const commands = [{ name: 'fix' }, { name: 'find' }, { name: 'test' }];
    await open({ handler: echo, commands });
    const { keyboard } = view.page;
    await view.input().focus();
    await keyboard.type('/F');
    await view.locator('[role=option]').first().waitFor();
    await keyboard.press('ArrowDown');
    const active = await view.input().getAttribute('aria-activedescendant');
    expect((await view.locator(`#${active}`).innerText()).trim()).to.equal('/find');
    await keyboard.press('Enter');
    await keyboard.type('one');
    await keyboard.press('Shift+Enter');
    await keyboard.type('two');
    await keyboard.press('Enter');
    await view.shows('find: one two.');
    await keyboard.press('ArrowUp');
    expect(await view.input().inputValue()).to.equal('/find one\ntwo');

    await keyboard.press('Shift+Tab');
    await keyboard.press('Shift+Tab');
    expect(await view.locator(':focus').getAttribute('aria-label')).to.equal('Retry');
    await keyboard.press('Enter');
    await view.locator('textarea:focus').waitFor();
  });

  it('keeps what is typed while a turn runs, stops at Escape, and tells a screen reader', async () => {
    const { stream } = await startTurn();
    const says = (text) => view.locator('[role=status]').filter({ hasText: text }).waitFor();
    stream.progress('Reading \\*.ts');
    await says('Reading *.ts');
    stream.markdown('Half an **answer**');
    await view.type('Next');
    await view.input().press('Escape');
    await says(/Half an answer\s+Stopped/);
    await view.load();
    await view.shows('Half an answer');
    expect(await view.input().inputValue()).to.equal('Next');
  });

  it('puts a question that had no model into the input box, above what is typed', async () => {
    vscode.commands.registerCommand('guide.chat.focus', () => {});
    await open({ handler: echo, model: undefined });
    await view.input().fill('Typed');
    await Promise.all([view.view.ask('One'), view.view.ask('Two')]);
    await until(
      'the questions',
      async () => (await view.input().inputValue()) === 'Two\nOne\nTyped',
    );
    await view.locator('[role=alert]').getByText('No language model').waitFor();
  });

  it('shows every turn of a long chat, and opens at its end', async () => {
    await open({ handler: echo });
    for (let index = 0; index < 45; index++) await view.post({ type: 'send', text: `${index}` });
    await view.load();
    await until('every turn', async () => (await view.locator('article').count()) === 45);
    expect((await view.turn().boundingBox()).y).to.be.within(0, 600);
  });

  it('has no word of its own, and a name for every control', async () => {
    host.setLanguage('de', new Proxy({}, { get: (_, key) => `«${String(key)}»` }));
    const handler = (_request, _context, stream) => {
      stream.reference(vscode.Uri.file('/1'));
      stream.reference(vscode.Uri.file('/2'));
      stream.markdown('```\n3\n```');
    };
    await open({ handler });
    await view.ask('4', '«Used 2 references»');
    const tree = await view.locator('main').ariaSnapshot();
    expect(tree).not.to.match(/- (button|textbox|region|link)( \[.*\])?:?$/m);
    const names = [...tree.matchAll(/"(.*)"/g)].map(([, name]) => name);
    expect(names.filter((name) => /^[a-z]/i.test(name))).to.deep.equal([]);
    expect(names).to.include('«Copy code»');
  });
});
