import { expect } from 'chai';
import * as vscode from 'vscode';
import { sendChatParticipantRequest } from '../../../src';
import {
  chatWith,
  countCalls,
  folderWith,
  prose,
  rejection,
  scripted,
  tool,
} from '../../support/chat';
import { answered, asked, earlierTurns } from '../../support/history';

const reader = (size) => tool('read', ({ n }) => prose(size, `round${n}`));
const rounds = (count) => [
  ...Array.from({ length: count }, (_, n) => ({ call: 'read', input: { n } })),
  'Done.',
];

describe('fitting the window', () => {
  it('keeps the newest turns, whole, of a history ten times the window', async () => {
    const chat = chatWith(['Ok'], {}, { maxInputTokens: 4000, history: earlierTurns(160, 1000) });
    await chat.send('Now');
    const { lines } = chat.requests[0];
    const kept = (lines.length - 2) / 2;
    expect(kept).to.be.within(9, 12);
    expect(lines[0]).to.include('Earlier turns of this conversation are left out');
    expect(lines[1]).to.equal(`user: Question ${160 - kept}`);
    expect(lines.at(-2)).to.equal(`assistant: ${prose(1000, 'answer159')}`);
  });

  it('drops history down to its reserve, then shrinks older results, and only then drops rounds', async () => {
    const chat = chatWith(
      rounds(60),
      { tools: [reader(1200)], maxRounds: 60 },
      { maxInputTokens: 2500, history: earlierTurns(3, 800) },
    );
    await chat.send('Now');
    const firstWhere = (test) => chat.requests.findIndex(({ text }, i) => i && test(text));
    const historyGone = firstWhere((text) => !text.includes('Question 0'));
    const shrunk = firstWhere((text) => text.includes('omitted'));
    const dropped = firstWhere((text) => !text.includes('{"n":0}'));
    expect(historyGone).to.be.within(2, shrunk);
    expect(shrunk).to.be.below(dropped);
    chat.requests.slice(1).forEach(({ lines }, n) => {
      expect(lines)
        .to.include('user: Now')
        .and.include('user: Question 2')
        .and.include(`user: [result] ${prose(1200, `round${n}`)}`);
    });
  });

  it('cuts an attachment before it drops a round', async () => {
    const uri = folderWith({ 'big.txt': prose(100_000, 'file') })('big.txt');
    const chat = chatWith(rounds(5), { tools: [reader(1500)] }, { maxInputTokens: 3000 });
    await chat.send('Now', { attachments: [uri] });
    expect(chat.requests.at(-1).text)
      .to.include('file 0 ')
      .and.include('lines omitted')
      .and.include('{"n":0}');
  });

  it('keeps a cut form of an earlier turn that could never fit, and the turns before it', async () => {
    const chat = chatWith(
      ['First.', ...rounds(1), 'Ok'],
      { tools: [reader(100_000)] },
      { maxInputTokens: 4000 },
    );
    for (const question of ['One', 'Two', 'Three']) await chat.send(question);
    expect(chat.requests.at(-1).text).to.match(
      /user: One[^]*user: Two[^]*round0 0 [^]*omitted[^]*Done\.\nuser: Three$/,
    );
  });

  it('brings history back, and keeps more than a line, once a huge result is no longer the newest', async () => {
    const read = tool('read', ({ n }) => prose(n ? 100 : 100_000, `round${n}`));
    const chat = chatWith(
      rounds(2),
      { tools: [read] },
      { maxInputTokens: 8000, history: earlierTurns(2, 500) },
    );
    await chat.send('Now');
    expect(chat.requests[2].text)
      .to.include('Question 0')
      .and.include('round0 100 ')
      .and.include('omitted');
  });

  it("keeps an earlier turn's answer whole when it cuts that turn's results", async () => {
    const script = [...rounds(20).slice(0, -1), prose(3000, 'answer'), 'Ok'];
    const chat = chatWith(script, { tools: [reader(3000)] }, { maxInputTokens: 10_000 });
    await chat.send('One');
    await chat.send('Apply that');
    expect(chat.requests.at(-1).text).to.include(prose(3000, 'answer')).and.include('omitted');
  });

  it('cuts arguments that are larger than the window', async () => {
    const write = tool('write');
    const chat = chatWith(
      [{ call: 'write', input: { text: prose(50_000) } }, 'Done.'],
      { tools: [write] },
      { maxInputTokens: 1000 },
    );
    expect((await chat.send('Go')).text).to.equal('Done.');
    expect(write.runs[0].text).to.equal(prose(50_000));
  });

  it('fails with the numbers when what must stay does not fit', async () => {
    const chat = chatWith([], { prompt: 'abcd'.repeat(50) }, { maxInputTokens: 100 });
    const { message } = await rejection(chat.send('abcd'.repeat(80)));
    expect(message)
      .to.include('needs 138 tokens, but the model takes 100')
      .and.include('The question: 84');
    expect(chat.requests).to.deep.equal([]);
  });

  it('counts the tool definitions', async () => {
    const tools = [tool('t', undefined, { description: prose(4000) })];
    const { message } = await rejection(
      chatWith([], { tools, builtInTools: false }, { maxInputTokens: 1000 }).send('Hi'),
    );
    expect(message).to.include('Tool definitions: 11');
  });

  it('goes by bytes when the model cannot count', async () => {
    const chat = chatWith(rounds(1), { tools: [reader(50_000)] }, { maxInputTokens: 3000 });
    chat.model.countTokens = () => Promise.reject(new Error('No tokenizer'));
    expect((await chat.send('Go')).text).to.equal('Done.');
  });
});

describe('the cost of a turn', () => {
  it('has each request as a prefix of the next', async () => {
    const uri = folderWith({ 'a.txt': 'text' })('a.txt');
    const script = rounds(8).map((reply) => (reply.call ? { ...reply, id: 'call_0' } : reply));
    const chat = chatWith([...script, ...script], { prompt: 'Persona', tools: [reader(500)] });
    await chat.send('First', { attachments: [uri] });
    await chat.send('Second', { attachments: [uri] });
    chat.requests.slice(9, -1).forEach(({ messages }, i) => {
      expect(chat.requests[10 + i].messages.slice(0, messages.length)).to.deep.equal(messages);
    });
  });

  it('asks for no count while the bytes fit', async () => {
    const uri = folderWith({ 'a.txt': prose(2000) })('a.txt');
    const chat = chatWith(
      rounds(10),
      { tools: [reader(2000)] },
      { history: earlierTurns(10, 1400) },
    );
    const counted = countCalls(chat.model);
    await chat.send('Go', { attachments: [uri] });
    expect(counted).to.deep.equal([]);
  });

  it('counts strings alone, none twice, and fewer than there are rounds', async () => {
    const chat = chatWith(rounds(100), { tools: [reader(2000)], maxRounds: 100 }, { check: true });
    const counted = countCalls(chat.model);
    await chat.send('Go');
    expect(counted.length).to.be.within(1, 100);
    expect(new Set(counted).size).to.equal(counted.length);
    expect(counted.every((text) => typeof text === 'string')).to.equal(true);
  });

  it('does not touch history beyond the window, nor count it again in the next turn', async () => {
    const history = earlierTurns(1000, 1400);
    Object.defineProperty(history[1001].response, 0, {
      get: () => expect.fail('Too old to be read'),
    });
    // VS Code hands each turn a new object for the same model.
    async function countsFor(prompt, earlier) {
      const model = scripted(['Ok'], { id: 'same' });
      const counted = countCalls(model);
      const { token } = new vscode.CancellationTokenSource();
      const context = { history: earlier };
      const result = await sendChatParticipantRequest({ prompt, model }, context, {}, token).result;
      return { counted, history: [...earlier, asked(prompt), answered('Ok', result.metadata)] };
    }
    const cold = await countsFor('Go', history);
    expect(cold.counted.length).to.be.within(10, 40);
    const { counted: warm } = await countsFor('Again', cold.history);
    expect(warm.length).to.be.at.most(5);
  });

  it('does not reuse counts when the tokenizer behind an id has changed', async () => {
    const chat = chatWith(
      ['Ok'],
      {},
      { history: earlierTurns(50, 1000), id: 'auto', maxInputTokens: 5000 },
    );
    await chat.send('Go');
    const model = scripted(['Ok'], {
      id: 'auto',
      maxInputTokens: 5000,
      countTokens: (text) => text.length,
    });
    await chat.send('Again', { model });
    expect(model.requests[0].text.length).to.be.within(2000, 4600);
  });
});
