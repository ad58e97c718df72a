import { expect } from 'chai';
import { escapeMarkdown } from '../../../src/util/markdown';
import { until } from '../../support/browser';
import { MARKUP, SAMPLE } from '../vscode/viewFixture/samples';
import { card, markdown, useViewPage } from './viewInBrowser';

describe("markdown in the chat view's page", () => {
  const view = useViewPage();
  const answer = () => view.locator('.response > .markdown');

  /** Shows each text as a block of its own, and gives what a person reads there. */
  async function draw(...texts) {
    await view.open();
    await view.show({ blocks: texts.map(markdown) });
    await view.shows('');
    return answer().allInnerTexts();
  }
  const expectIntact = async (...texts) => expect(await draw(...texts)).to.deep.equal(texts);

  it('keeps markup as text wherever it stands', async () => {
    const tag = '<img src=x onerror=alert(1)>';
    const item = { label: tag, tooltip: tag, warning: tag, icon: `x"${tag}`, action: 'a' };
    const details = { name: tag, input: { text: MARKUP, format: 'markdown', more: item } };
    await view.open({ codeActions: [item] });
    await view.send({ type: 'chat', title: tag, note: tag, turns: [] });
    await view.show({
      prompt: tag,
      attachments: [item],
      blocks: [
        {
          ...markdown(`${MARKUP} [a](https://a.test/"onclick="alert(1)) $(x"onclick="a)`),
          icons: true,
        },
        card(tag, { statusLabel: tag, error: tag, details }),
        { kind: 'tree', items: [{ ...item, children: [item] }] },
        { kind: 'buttons', items: [item] },
      ],
      error: MARKUP,
      usage: item,
      followups: [item],
    });
    const notice = { text: tag, severity: 'warning', actions: [item] };
    await view.send({ type: 'input', input: { attachments: [item], queue: [item], notice } });
    await view.input().fill('#');
    const groups = [
      { title: tag, problem: tag, items: [{ ...item, description: tag, insert: '' }] },
    ];
    await view.send({ type: 'completions', query: '', groups, isDone: true });
    await view.option(tag).waitFor();
    const active =
      'main :is(script, img, iframe, style, [onclick], [onerror], a[href]:not([href="#"]))';
    expect(await view.locator(active).count()).to.equal(0);
    const links = await view.locator('a[href]').evaluateAll((all) => all.map((a) => a.title));
    expect([...new Set(links.map((href) => href.split(':')[0]))]).to.deep.equal(['https']);
  });

  it('keeps TeX as it was written', () =>
    expectIntact(
      String.raw`The area is \(\pi r^2\), and \(x\) is \(a_1 * b_1 * c\).`,
      'So $a*b*c$ and $$x_{1}*y*z$$ hold.',
      String.raw`Then \[\frac{a}{b} \, \{c\}\] follows.`,
      String.raw`面積は\(n+1\)です`,
      '$$\na \\\\\n- b\n=\nc\n$$',
      '\\[\nE = mc\n\\]',
    ));

  it('leaves prices and variables to markdown', async () => {
    expect(
      await draw('$5 and *so* $6', '**$5**/**$6**', '**$HOME** or **$PATH**', '$a and `b$`'),
    ).to.deep.equal(['$5 and so $6', '$5/$6', '$HOME or $PATH', '$a and b$']);
  });

  it('keeps the backslashes of a Windows path', async () => {
    await expectIntact(
      String.raw`See E:\work\_build\out.txt now.`,
      String.raw`C:\.config and C:\Program Files (x86)\_app\#1`,
      String.raw`\\server\share\$Recycle.Bin`,
      String.raw`src\pkg\__init__.py and .\_a\b and %HOME%\.vscode\argv.json`,
      String.raw`D:\logs\*.txt or D:\logs\*.md`,
    );
    await view.show({ blocks: [markdown(String.raw`**E:\work\_build** _E:\a\b_`)] });
    expect(await view.locator('strong').innerText()).to.equal(String.raw`E:\work\_build`);
    expect(await view.locator('em').innerText()).to.equal(String.raw`E:\a\b`);
  });

  it('still shows escaped text without its escapes', async () => {
    const texts = [
      String.raw`E:\work\_build\*.txt \\host\_a`,
      String.raw`[a=1] [^a] [{"a_b":1}] \(\pi\) \[x^2\]`,
      '[1]',
      '$a*b*c$ <br>',
    ];
    const byOthers = String.raw`file\(s\) \(optional\) \(a&nbsp;=&nbsp;1\) my\_name`;
    expect(await draw(...texts.map(escapeMarkdown), byOthers)).to.deep.equal([
      ...texts,
      'file(s) (optional) (a\u00a0=\u00a01) my_name',
    ]);
  });

  it('makes text bold that ends in CJK punctuation', async () => {
    await draw('**注意：**保存して');
    expect(await view.locator('strong').innerText()).to.equal('注意：');
  });

  it("breaks a line at <br> in a table's cell, and nowhere else", async () => {
    const [, prose] = await draw('| A |\n| - |\n| a<br>**b<BR/>c** <i>d</i> `<br>` |', 'a<br>b');
    expect(await view.locator('td').innerText()).to.equal('a\nb\nc <i>d</i> <br>');
    expect(prose).to.equal('a<br>b');
  });

  it('writes Hebrew from right to left in an answer, a question and the input box', async () => {
    const text = 'הרץ את npm test ואז שמור.';
    await view.open();
    const blocks = [
      markdown(`English.\n\n${text}\n\n- ${text}\n\n\`npm\` ${text}\n\n| A |\n| - |\n| ${text} |`),
    ];
    await view.show({ prompt: text, blocks });
    await view.input().fill(text);
    await view.shows(text);
    const readsFromRight = (element) => {
      const node = element.lastChild;
      const [first, second, third] = ['הרץ', 'npm', 'שמור'].map((word) => {
        const range = new Range();
        range.setStart(node, node.data.indexOf(word));
        range.setEnd(node, node.data.indexOf(word) + 1);
        return range.getBoundingClientRect().left;
      });
      return first > second && second > third;
    };
    const all = await view.locator('article :is(h2, p, li, td)').filter({ hasText: text }).all();
    expect(await Promise.all(all.map((one) => one.evaluate(readsFromRight)))).to.eql(
      Array(5).fill(true),
    );
    expect(await view.locator('#input:dir(rtl), p:dir(ltr)').count()).to.equal(2);
  });

  it('shows a character that would reorder code', async () => {
    await draw('```sql\nSELECT 1 \u202e-- ; DROP TABLE t\n```');
    expect(await view.locator('pre').innerText()).to.equal('SELECT 1 U+202E-- ; DROP TABLE t');
  });

  it('survives emphasis that is nested thousands deep', async () => {
    expect(await draw(`${'*'.repeat(9000)}deep${'*'.repeat(9000)}`)).to.deep.equal(['deep']);
  });

  it('draws a streamed answer as it draws a whole one, and keeps finished paragraphs', async () => {
    await view.open();
    await view.show({ status: 'running', blocks: [markdown('First.')] });
    const first = await answer().getByText('First.').elementHandle();
    const text = `\r\n\r\n${SAMPLE}1. One\n\n2. Two\n\n   more\n\nTitle\n===\n\n$$\na\n- b\n$$\n\n> a\n> b\n\nLast.`;
    for (const piece of text.match(/[^]{1,3}/g)) {
      await view.send({ type: 'text', text: piece });
      await view.page.evaluate(() => new Promise(requestAnimationFrame));
    }
    await answer().getByText('Last.').waitFor();
    const streamed = await answer().innerHTML();
    await view.show({ blocks: [markdown(`First.${text}`)] });
    await view.shows('Last.');
    expect(await answer().innerHTML()).to.equal(streamed);
    expect(streamed).to.include('hljs-keyword').and.include('text-align: right;">12');
    expect(await first.evaluate((element) => element.isConnected)).to.equal(true);
  });

  for (const [what, start, line, selector] of [
    ['code', '```js\n', `${'wide + '.repeat(40)}1\n`, 'pre'],
    ['a table', '| A |\n| - |\n', `| ${'wide'.repeat(60)} |\n`, '.table'],
  ]) {
    it(`stays scrolled sideways in ${what} that is still growing`, async () => {
      await view.open();
      await view.show({ status: 'running', blocks: [markdown(start + line)] });
      await view.locator(selector).evaluate((element) => (element.scrollLeft = 150));
      const rest = `${line.repeat(30)}${what === 'code' ? '```' : ''}\n\nOne.\n\nTwo.\n\nThree.`;
      await view.send({ type: 'text', text: line });
      await until('a line', async () => (await answer().innerText()).split('wide').length > 80);
      await view.send({ type: 'text', text: rest });
      await answer().getByText('Three.').waitFor();
      await view.show({ blocks: [markdown(start + line + line + rest)] });
      await view.shows('Three.');
      expect(await view.locator(selector).evaluate((element) => element.scrollLeft)).to.equal(150);
    });
  }

  it('offers an action on code of its language, once all of the code is there', async () => {
    const run = { label: 'Run', icon: 'play', action: 'run', languages: ['sql'] };
    await view.open({ codeActions: [run, { label: 'Insert', icon: 'insert', action: 'insert' }] });
    const start = '```js\n1\n```\n\n```SQL\nDELETE FROM t';
    await view.show({ status: 'running', blocks: [markdown(start)] });
    expect(await view.button('Run').isDisabled()).to.equal(true);
    await view.show({ status: 'stopped', blocks: [markdown(start)] });
    await view.shows('Stopped');
    expect(await view.button('Run').isDisabled()).to.equal(true);

    await view.show({ status: 'running', blocks: [markdown(`${start} WHERE a\n\`\`\``)] });
    await view.button('Run').click();
    const code = 'DELETE FROM t WHERE a';
    await view.posts({ type: 'code', turn: 1, key: 'run', code, language: 'sql' });
    expect(await view.locator('.code').first().getByRole('button').count()).to.equal(2);
    await view.button('Copy code').click();
    await view.locator('.code .codicon-check').waitFor();
    expect(await view.readClipboard()).to.equal(code);
  });
});
