import { expect } from 'chai';
import MarkdownIt from 'markdown-it';
import { approveTools, fallBackTo, getTurnRecord } from '../../../src';
import { escapeMarkdown } from '../../../src/util/markdown';
import { chatWith, scripted, start, tool, withoutWaiting } from '../../support/chat';

const markdown = new MarkdownIt({ linkify: true, html: true });
const codeIn = (text) =>
  markdown.parse(text, {}).flatMap(({ type, content }) => (type === 'fence' ? content : []));

describe('after a code block that the model left open', () => {
  for (const opening of ['```js', '~~~~', '- ```sh', '> ```', '````md\n```']) {
    it(`an approval stands outside it: ${JSON.stringify(opening)}`, async () => {
      const indent = { '-': '  ', '>': '> ' }[opening[0]] ?? '';
      const options = { tools: [tool('write')], states: [approveTools({ ask: 'chat' })] };
      const script = [[`See:\n\n${opening}\n${indent}one`, { call: 'write' }]];
      const { text } = await chatWith(script, options).send('Go');
      expect(codeIn(text)[0]).to.match(/one\n$/);
      expect(markdown.render(text)).to.include('<strong>Allow');
    });
  }

  it("a fallback's notice stands outside it, and the code goes on in a new block", async () => {
    const states = [fallBackTo([scripted(['two\n```\nDone.'])])];
    const { text } = await chatWith([['```js\none\n', { fault: 'quota' }]], { states }).send('Go');
    expect(codeIn(text)).to.deep.equal(['one\n', 'two\n']);
    expect(markdown.render(text)).to.include('<p>Done.</p>');
  });

  it('a retry goes on inside it, with no progress line between', async () => {
    const chat = chatWith([['```js\none\n', new Error('Server error: 500')], 'two\n```']);
    await withoutWaiting(async () => {
      const { text, progress } = await chat.send('Go');
      expect([text, progress]).to.deep.equal(['```js\none\ntwo\n```', []]);
    });
  });
});

describe("an error's text", () => {
  const shown = (text) =>
    markdown.utils
      .unescapeAll(
        markdown
          .render(text)
          .replace(/<\/?(p|a)\b[^>]*>/g, '')
          .replaceAll('\\', '\\\\'),
      )
      .trim();
  const texts = [
    '# Quota',
    '- one',
    '+ one',
    '1. one',
    '12) one',
    '---',
    '> one',
    '#1 of a_b, *x* & [y](z) <b>',
    'See https://example.com/keys?org=1&tab=usage.',
    'At https://example.com/_a_/~b?$c=1[0] and *more*',
  ];
  for (const text of texts) {
    it(`is shown as it is: ${text}`, async () => {
      const { result } = await chatWith([new Error(text)], { errorMode: 'result' }).send('Go');
      expect(shown(result.errorDetails.message)).to.equal(text);
    });
  }

  it('keeps an address whole', () => {
    const html = markdown.render(escapeMarkdown('See https://example.com/keys?org=1&tab=usage.'));
    expect(html).to.include('href="https://example.com/keys?org=1&amp;tab=usage"');
  });
});

describe('the returned stream', () => {
  const big = 'x'.repeat(9_000_000);
  const run = () => {
    const script = [{ call: 'big' }, { call: 'big' }, { call: 'big' }, 'Ok'];
    return start(scripted(script, { maxInputTokens: 4000 }), { tools: [tool('big', () => big)] });
  };
  const read = async (stream) => {
    const sizes = [];
    for await (const { content } of stream) if (content) sizes.push(content[0].value === big);
    return sizes;
  };

  it('holds only so much while nobody reads it, and the record says so', async () => {
    const { result, stream } = run();
    expect(getTurnRecord(await result).notes.join()).to.include('left out of the returned stream');
    expect(await read(stream)).to.deep.equal([true, true, false]);
  });

  it('gives every result whole to one who reads along', async () => {
    expect(await read(run().stream)).to.deep.equal([true, true, true]);
  });
});
