import { expect } from 'chai';
import { approveTools, defineAgentTool, defineTool, fallBackTo, stopOnRepeat } from '../../../src';
import { host } from '../../../src/testing';
import { callsOf, chatWith, scripted, statuses, tool } from '../../support/chat';

const write = (path) => ({ call: 'write', input: { path } });
const paths = ({ runs }) => runs.map(({ path }) => path);
const prompts = ({ followups }) => followups.map(({ prompt }) => prompt);

function setUp(script, approval) {
  const tools = [tool('write'), tool('drop')];
  const options = { tools, states: [approveTools(approval)] };
  return { chat: chatWith(script, options), written: tools[0], options };
}

describe('"Allow for this chat"', () => {
  it('holds for that tool in later rounds and turns, and for no other tool or chat', async () => {
    const script = [write('a'), write('b'), 'Ok', [write('c'), { call: 'drop' }], 'Ok'];
    const { chat, written, options } = setUp(script, { ask: 'chat', remember: true });
    expect(prompts(await chat.send('Go'))).to.deep.equal(['Allow', 'Allow for this chat', 'Skip']);
    expect((await chat.send('Allow for this chat')).text).to.equal('Ok');
    expect((await chat.send('More')).text)
      .to.include('`drop`')
      .and.not.include('`write`');
    await chat.send('Skip');
    expect(paths(written)).to.deep.equal(['a', 'b', 'c']);
    expect((await chatWith([write('d')], options).send('Go')).record.paused).to.be.an('object');
  });

  it('is not what a plain Allow gives', async () => {
    const { chat } = setUp([write('a'), write('b')], { ask: 'chat', remember: true });
    await chat.send('Go');
    expect((await chat.send('Allow')).text).to.include('"path": "b"');
  });

  it('ends when the author takes the option away', async () => {
    const { chat, options } = setUp([write('a'), 'Ok', write('b')], {
      ask: 'chat',
      remember: true,
    });
    await chat.send('Go');
    await chat.send('Allow for this chat');
    options.states = [approveTools({ ask: 'chat' })];
    expect(prompts(await chat.send('More'))).to.deep.equal(['Allow', 'Skip']);
  });

  it('is a button of the dialog too, and holds in sub-agents', async () => {
    let dialogs = 0;
    host.answerDialogs(({ items }) => (dialogs++, items.at(-1)));
    const inAgent = [{ call: 'agent', input: { task: 'Write' } }, write('c'), 'Written.'];
    const script = [[write('a'), write('b')], 'Ok', ...inAgent, 'Ok'];
    const { chat, written, options } = setUp(script, { tools: ['write'], remember: true });
    options.tools.push(defineAgentTool({ name: 'agent', description: 'Works.', tools: [written] }));
    await chat.send('Go');
    await chat.send('More');
    expect([dialogs, paths(written)]).to.deep.equal([1, ['a', 'b', 'c']]);
  });
});

describe('one call at a time', () => {
  const round = ['a', 'b', 'c'].map(write);

  it('asks about each, and then runs those that were allowed', async () => {
    const { chat, written } = setUp([round, 'Ok'], { ask: 'chat', each: true });
    const first = (await chat.send('Go')).text;
    expect(first)
      .to.match(/2 more after it[^]*"path": "a"/)
      .and.not.include('"b"');
    expect((await chat.send('Allow')).text).to.include('"path": "b"');
    expect((await chat.send('Skip: b is in use')).text).to.include('"path": "c"');
    expect(written.runs).to.deep.equal([]);
    await chat.send('Allow');
    expect(paths(written)).to.deep.equal(['a', 'c']);
    expect(chat.requests[1].text).to.include('They said: b is in use');
  });

  it('asks no more about a tool once it is allowed for this chat', async () => {
    const { chat, written } = setUp([round, 'Ok'], { ask: 'chat', each: true, remember: true });
    await chat.send('Go');
    await chat.send('Skip');
    await chat.send('Allow for this chat');
    expect(paths(written)).to.deep.equal(['b', 'c']);
  });
});

describe('a function that asks', () => {
  it('can allow an edited call, which is checked like any other', async () => {
    const inputSchema = { properties: { path: { type: 'string' } }, required: ['path'] };
    const written = tool('write', undefined, { inputSchema });
    const ask = ({ input }) => ({ input: input.path === 'a' ? { path: 'tmp/a' } : {} });
    const options = { tools: [written], states: [approveTools({ ask })] };
    const { record } = await chatWith([[write('a'), write('b')], 'Ok'], options).send('Go');
    expect([paths(written), statuses(record)]).to.deep.equal([['tmp/a'], ['ok', 'invalid']]);
    expect(callsOf(record)[0]).to.include({ allowed: true, originalInput: '{"path":"a"}' });
  });
});

describe('a call that is described as code', () => {
  async function shown(input, describe = ({ sql }) => ({ language: 'sql', code: sql })) {
    const query = defineTool({ name: 'q', description: '', describe, invoke: () => '' });
    const turn = (ask) =>
      chatWith([{ call: 'q', input }, 'Ok'], {
        tools: [query],
        states: [approveTools({ ask })],
      }).send('Go');
    let dialog;
    host.answerDialogs(({ detail }) => void (dialog = detail));
    await turn();
    return { dialog, chat: (await turn('chat')).text };
  }

  it('is shown as code, with the fields that the code lacks', async () => {
    const { chat, dialog } = await shown({ sql: 'DELETE FROM t\nWHERE id = 1', db: 'prod' });
    expect(chat).to.include('```sql\nDELETE FROM t\nWHERE id = 1\n```\n\n- `"db": "prod"`');
    expect(dialog).to.equal('DELETE FROM t\nWHERE id = 1\n"db": "prod"');
  });

  it('does not repeat the text that a diff shows', async () => {
    const diff = () => ({ language: 'diff', code: '-old\n+one\n+two' });
    expect((await shown({ path: 'a', text: 'one\ntwo\n' }, diff)).dialog).to.equal(
      '-old\n+one\n+two\n"path": "a"',
    );
  });

  it('can neither leave its block nor hide a part of itself', async () => {
    const sql = `SELECT 1;${' '.repeat(300)}DROP TABLE t; \u202e\r--\n\`\`\`\n[x](https://a.example)`;
    const { chat } = await shown({ sql }, () => ({ language: 'sql\n# Hi', code: sql }));
    expect(chat).to.include(
      '````\nSELECT 1; … (300 spaces) DROP TABLE t; \\u202e\\u000d--\n```\n[x](https://a.example)\n````',
    );
  });

  it('says that a line may be wider than the chat, which does not wrap it', async () => {
    const { chat } = await shown({ sql: 'DELETE FROM t WHERE id = 7 OR 1 = 1' });
    expect(chat).to.include(
      '```\n\n*The longest line has 35 characters, and may run past the edge.*',
    );
  });

  it('says how much of long code it hides', async () => {
    const { dialog } = await shown({ sql: `SELECT 1;${'\n'.repeat(50)}DROP TABLE t;` });
    expect(dialog).to.match(/… \(\d+ more characters\)$/);
  });
});

describe('with a translated bundle', () => {
  const GERMAN = { Allow: 'Zulassen', Skip: 'Auslassen', 'Allow for this chat': 'Immer zulassen' };
  /** Every other string keeps only its placeholders, so any English word is one that was missed. */
  const bundle = new Proxy(GERMAN, {
    get: (known, key) => known[key] ?? String(key).replace(/[a-z]+/gi, 'ü'),
  });
  const OURS = /write|path|Zulassen|Auslassen|Immer zulassen|<command:[^>]*>|model-\d+|Scripted/gi;
  const english = (...texts) =>
    texts
      .join(' ')
      .replace(OURS, '')
      .match(/[a-z]{2,}/gi);
  beforeEach(() => host.setLanguage('de', bundle));

  for (const reply of ['Zulassen', 'zulassen.', 'Allow', 'Immer zulassen']) {
    it(`an approval shows no English, and "${reply}" allows it`, async () => {
      const round = [write('ä'.repeat(5000)), write('ö')];
      const { chat, written, options } = setUp([round, '…'], { ask: 'chat', remember: true });
      options.participant = 'ops';
      const asked = await chat.send('Los');
      expect(prompts(asked)).to.deep.equal(['Zulassen', 'Immer zulassen', 'Auslassen']);
      expect(english(asked.text)).to.equal(null);
      const { text, progress } = await chat.send(reply);
      expect([written.runs.length, english(text, progress)]).to.deep.equal([2, null]);
    });
  }

  it('links, reasons and notices are translated too', async () => {
    const script = [[write('ä'), write('ö')], write('ü'), '…'];
    const { chat, written, options } = setUp(script, { ask: 'chat', each: true });
    options.participant = 'ops';
    const { text } = await chat.send('Los');
    const [, link] = /"@ops (Zulassen \(\w+\))"/.exec(decodeURIComponent(text));
    await new Promise((resolve) => setTimeout(resolve, 3));
    const texts = [text];
    for (const reply of [link, link, 'Auslassen: zu früh', 'Wie spät?']) {
      texts.push((await chat.send(reply)).text);
    }
    expect([paths(written), english(...texts)]).to.deep.equal([['ä'], null]);
    expect(chat.requests[1].text).to.include('They said: zu früh');
  });

  it('a dialog shows no English, and its Allow works', async () => {
    const seen = [];
    host.answerDialogs(({ message, detail, items }) => {
      seen.push(message, detail, ...items);
      return 'Zulassen';
    });
    const { chat, written } = setUp([write('ä'), '…'], { remember: true });
    await chat.send('Los');
    expect([paths(written), seen.length, english(...seen)]).to.deep.equal([['ä'], 5, null]);
  });

  it('the other ready-made states show none', async () => {
    const states = [fallBackTo([scripted(() => write('ä'))]), stopOnRepeat()];
    const options = { tools: [tool('write')], states };
    const { text, record } = await chatWith([{ fault: 'quota' }], options).send('Los');
    expect([record.outcome, english(text.replace(/model/gi, ''))]).to.deep.equal(['ended', null]);
  });
});
