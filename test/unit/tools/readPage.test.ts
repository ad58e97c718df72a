import { expect } from 'chai';
import fc from 'fast-check';
import { readPage } from '../../../src/tools/readPage';

const count = (text) => Math.ceil(text.length / 4);
const log = Array.from({ length: 1000 }, (_, i) => `entry ${i + 1}`).join('\n');

/** Follows each page's own advice to the end, as a model would. */
async function readAll(text, search, budget) {
  const pages = [];
  for (let line = 1; line;) {
    const page = await readPage(text, { search, line }, budget, count);
    expect(count(page)).to.be.at.most(budget);
    expect(page.isWellFormed()).to.equal(true);
    expect(pages.push(page)).to.be.below(2000);
    line = Number(/To go on, .*line (\d+)\.\]$/.exec(page.slice(-100))?.[1]);
  }
  return pages;
}

const rowsOf = (pages) => pages.flatMap((page) => page.split('\n').slice(0, -1));
const joined = (pages) =>
  rowsOf(pages)
    .map((row) => row.replace(/^\d+\+ |^\d+(:) /, (_, line) => (line ? '\n' : '')))
    .join('')
    .slice(1);

describe('a page', () => {
  it('starts at the line, and says how to go on', async () => {
    const page = await readPage(log, { line: 500 }, 40, count);
    expect(page).to.match(
      /^500: entry 500\n501: entry 501\n[^]*\[The text has 1000 lines\. To go on, give line 50\d\.\]$/,
    );
    expect(await readPage('a\r\nb\r\n', {}, 40, count)).to.equal(
      '1: a\n2: b\n[The text has 2 lines. This is its end.]',
    );
  });

  it('says so if there is no such line, or no room', async () => {
    expect(await readPage(log, { line: 1001 }, 40, count)).to.include('from 1 to 1000');
    expect(await readPage('a'.repeat(300), {}, 20, count)).to.include('No room');
  });

  it('keeps the true numbers of the lines after a very long one', async () => {
    const text = `first\n${'x'.repeat(450)}\nthird`;
    const numbers = rowsOf([await readPage(text, {}, 1000, count)]).map((row) => row.split(' ')[0]);
    expect(numbers).to.deep.equal(['1:', '2:', '4+', '5+', '3:']);
    expect(await readPage(text, { line: 3 }, 40, count)).to.match(/^3: third\n/);
  });

  it('after page gives every character of one line of 5 MB', async () => {
    const text = JSON.stringify(Array.from({ length: 260_000 }, (_, i) => ({ id: `😀${i}😀` })));
    expect(text.length).to.be.above(5e6);
    expect(joined(await readAll(text, undefined, 100_000)) === text).to.equal(true);
  });
});

describe('a search', () => {
  it('gives plain text in its context, whatever its case', async () => {
    const text = log.replace('entry 400', 'İ Cost (a+)$').replace('entry 900', 'cost (A+)$');
    const page = await readPage(text, { search: 'cost (a+)$' }, 200, count);
    expect(page).to.match(
      /^398: entry 398\n.*\n400: İ Cost \(a\+\)\$\n.*\n402: entry 402\n…\n898: [^]*No more matches/,
    );
    expect(await readPage(text, { search: 'entry.1' }, 200, count)).to.match(
      /^\[No match\. Search for/,
    );
  });

  it('finds one word in a line of 5 MB, also across two rows, with few counts', async () => {
    let counted = 0;
    const text = `${'x'.repeat(2_499_997)}needle${'x'.repeat(2_500_000)}`;
    const page = await readPage(
      text,
      { search: 'needle' },
      1000,
      (one) => ((counted += one.length), count(one)),
    );
    expect(page.replace(/\n\d+\+ /g, '')).to.include('xneedlex');
    expect(counted).to.be.below(10_000);
  });
});

describe('reading on as told', () => {
  it('gives all of any text, and every match, within any budget', async () => {
    const piece = fc.constantFrom(
      '\n',
      '\n\n',
      'word ',
      'hit',
      '😀'.repeat(70),
      'x'.repeat(333),
      '7: ',
    );
    const texts = fc
      .array(piece, { maxLength: 60, size: 'max' })
      .map((pieces) => `${pieces.join('')}.`);
    await fc.assert(
      fc.asyncProperty(texts, fc.integer({ min: 150, max: 600 }), async (text, budget) => {
        const pages = await readAll(text, undefined, budget);
        expect(joined(pages)).to.equal(text);
        const hits = rowsOf(pages).filter((row) => row.includes('hit'));
        expect(rowsOf(await readAll(text, 'hit', budget))).to.include.members(hits);
      }),
      { seed: 5, numRuns: 150 },
    );
  });
});
