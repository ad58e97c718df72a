import { expect } from 'chai';
import fc from 'fast-check';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import * as vscode from 'vscode';
import { FilesContext } from '../../../src';
import { host } from '../../../src/testing';
import { memoryTree, quarter, render } from '../../support/render';

const numbered = (count, tag = 'line') =>
  Array.from({ length: count }, (_, i) => `${tag} ${i}`).join('\n');
const lines = (first, last) => new vscode.Range(first, 0, last, 0);
const shownNumbers = (text, tag = 'line') =>
  [...text.matchAll(new RegExp(`^${tag} (\\d+)$`, 'gm'))].map(([, n]) => Number(n));

describe('FilesContext', () => {
  it('takes every kind of source, as `value` or as `document`', async () => {
    const uri = memoryTree({ 'a.txt': 'one\r\ntwo' })('/a.txt');
    const document = host.openEditor(vscode.Uri.file('/b.txt'), 'unsaved');
    for (const key of ['value', 'document']) {
      const files = [
        { [key]: uri },
        { [key]: document },
        { [key]: document.uri, label: 'By URI' },
        { [key]: 'text' },
        { [key]: new vscode.Location(uri, lines(1, 1)), expand: false },
        { [key]: 5 },
      ];
      expect((await render(<FilesContext files={files} />)).text).to.equal(
        [
          ['/a.txt', 'one\ntwo'],
          ['/b.txt', 'unsaved'],
          ['By URI', 'unsaved'],
          ['Untitled', 'text'],
          ['/a.txt', 'two'],
        ]
          .map(([label, text]) => `# ${label}\n\`\`\`\n${text}\n\`\`\`\n`)
          .join(''),
      );
    }
  });

  it('grows outwards from the middle of its range, and refers to exactly those lines', async () => {
    const value = memoryTree({ a: numbered(1000) })('/a');
    const { text, references } = await render(
      <FilesContext files={{ value, range: lines(400, 600) }} />,
      100,
    );
    const shown = shownNumbers(text);
    const [first, last] = [shown[0], shown.at(-1)];
    expect(shown)
      .to.have.length(last - first + 1)
      .and.length.above(30);
    expect(last - 500 - (500 - first)).to.be.within(0, 1);
    expect(references.map(({ anchor }) => anchor)).to.deep.equal([
      new vscode.Location(value, new vscode.Range(first, 0, last, 8)),
    ]);
  });

  it('clamps a range that is past the end', async () => {
    const files = { value: numbered(3), range: lines(50, 90), expand: false };
    expect(shownNumbers((await render(<FilesContext files={files} />)).text)).to.deep.equal([2]);
  });

  it('shares the budget fairly, and shows the others beside one huge line', async () => {
    const files = [
      { value: 'x'.repeat(1e6) },
      { value: numbered(999, 'aa') },
      { value: numbered(999, 'bb') },
      { value: 'tiny' },
    ];
    const { text } = await render(<FilesContext files={files} />, 600);
    expect(text)
      .to.match(/x{500,} \[… \d+ characters omitted …\]\n```/)
      .and.include('tiny');
    expect(shownNumbers(text, 'aa').length)
      .to.be.above(80)
      .and.closeTo(shownNumbers(text, 'bb').length, 1);
  });

  it('says that a file cannot be read, and does not refer to it', async () => {
    const { text, references } = await render(
      <FilesContext files={{ value: memoryTree({})('/gone') }} />,
    );
    expect([text, references]).to.deep.equal([
      '# /gone\n```\n[This file is not shown: it does not exist.]\n```\n',
      [],
    ]);
  });

  it('never exceeds its budget, and never shows less for more', async () => {
    const line = fc.oneof(
      fc.constantFrom('', '}', '\t// note', '```'),
      fc.lorem(),
      fc.string({ unit: 'grapheme' }),
      fc.lorem({ maxCount: 200, size: 'max' }),
    );
    const file = fc.record({
      value: fc.array(line, { maxLength: 150, size: 'max' }).map((all) => all.join('\n')),
      range: fc.option(
        fc.tuple(fc.nat(200), fc.nat(200)).map(([a, b]) => lines(a, b)),
        { nil: undefined },
      ),
      expand: fc.boolean(),
    });
    const count = fc.constantFrom(quarter, countTokens, (text) => Buffer.byteLength(text));
    await fc.assert(
      fc.asyncProperty(
        fc.array(file, { minLength: 1, maxLength: 3 }),
        fc.nat(1500),
        fc.nat(40),
        count,
        async (files, budget, more, count) => {
          const small = await render(<FilesContext files={files} />, budget, count);
          const large = await render(<FilesContext files={files} />, budget + more, count);
          expect([small.pruned, large.pruned]).to.deep.equal([0, 0]);
          const content = ({ text }) =>
            text.replace(/ \[… \d+ characters? omitted …\]/g, '').length;
          expect(content(large)).to.be.at.least(content(small));
        },
      ),
      { seed: 4, numRuns: Number(process.env.RUNS ?? 150) },
    );
  });

  it('fills 95% of 100,000 tokens with at most 100 counts, and few nodes', async () => {
    const value = Array.from(
      { length: 100_000 },
      (_, i) => `  const value${i} = compute(${i * 7});`,
    ).join('\n');
    const { tokenCount, counts, nodes, pruned } = await render(
      <FilesContext files={{ value, range: lines(50_000, 50_000) }} />,
      100_000,
      countTokens,
    );
    expect(tokenCount).to.be.within(95_000, 100_000);
    expect(counts).to.be.at.most(100);
    expect([nodes < 100, pruned]).to.deep.equal([true, 0]);
  });

  it('shows a large file in one piece, within its budget, and refers to what it shows', async () => {
    const line = fc.constantFrom(
      '',
      ' ',
      '}',
      '\t// note',
      'Größe 日本語 🙂',
      '```',
      'let a = b(1);',
    );
    await fc.assert(
      fc.asyncProperty(
        fc.array(line, { minLength: 1, maxLength: 9 }),
        fc.record({
          length: fc.integer({ min: 2000, max: 20_000 }),
          focus: fc.nat(20_000),
          long: fc.nat(20_000),
        }),
        fc.constantFrom('\n', '\r\n'),
        fc.integer({ min: 16_000, max: 24_000 }),
        fc.constantFrom(quarter, countTokens, (text) => Buffer.byteLength(text)),
        async (pattern, { length, focus, long }, lineBreak, budget, count) => {
          const all = Array.from({ length }, (_, i) =>
            i === long
              ? 'word '.repeat(300)
              : i % 3
                ? pattern[i % pattern.length]
                : `line number ${i}`,
          );
          const value = host.openEditor(vscode.Uri.file('/a'), all.join(lineBreak));
          const { text, references, pruned, tokenCount } = await render(
            <FilesContext files={{ value, range: lines(focus, focus) }} />,
            budget,
            count,
          );
          const [{ start, end }] = references.map(({ anchor }) => anchor.range);
          const body = text.split('\n').slice(2, -2);
          const expected = all.slice(start.line, end.line + 1);
          const differing = body.filter(
            (shown, i) => shown !== expected[i] && !/omitted …\]$/.test(shown),
          );
          expect([body.length, differing, pruned]).to.deep.equal([expected.length, [], 0]);
          if (body.length < length) expect(tokenCount).to.be.within(budget * 0.97, budget);
        },
      ),
      { seed: 5, numRuns: Number(process.env.RUNS ?? 20) },
    );
  }).timeout(60_000);

  it('has a large file tokenized about once more than the twice that prompt-tsx needs', async () => {
    let counted = 0;
    const count = (text) => ((counted += text.length), quarter(text));
    const { text } = await render(
      <FilesContext files={{ value: numbered(100_000) }} />,
      50_000,
      count,
    );
    expect(counted / text.length).to.be.below(3.2);
  });
});
