import { expect } from 'chai';
import { approveTools, reviewAnswer, stopOnRepeat } from '../../../src';
import { host } from '../../../src/testing';
import { callsOf, chatWith, path, statuses, tick, tool } from '../../support/chat';

describe('approveTools', () => {
  const calls = [
    [{ call: 'read' }, { call: 'write', input: { n: 1 } }, { call: 'write', input: { n: 2 } }],
    'Done.',
  ];
  const tools = () => [tool('read'), tool('write')];

  it('asks in a dialog about each call of the named tools', async () => {
    const dialogs = [];
    host.answerDialogs((dialog) => (dialogs.push(dialog) === 1 ? 'Allow' : undefined));
    const { record } = await chatWith(calls, {
      tools: tools(),
      states: [approveTools({ tools: ['write'] })],
    }).send('Go');
    expect(statuses(record)).to.deep.equal(['ok', 'ok', 'rejected']);
    expect(dialogs[0]).to.deep.equal({
      message: 'Run the tool "write"?',
      detail: '"n": 1',
      items: ['Show in Editor', 'Allow'],
    });
  });

  it('shows every field, however long another is', async () => {
    let detail;
    host.answerDialogs((dialog) => void ({ detail } = dialog));
    const input = { content: 'x'.repeat(9000), path: 'a.txt' };
    await chatWith([{ call: 'write', input }, 'Done.'], {
      tools: tools(),
      states: [approveTools()],
    }).send('Go');
    expect(detail).to.match(/x… \(\d+ more characters\)\n"path": "a.txt"$/);
  });

  it('takes only true from a callback as approval, and a string as the reason', async () => {
    const answers = [true, 'Too risky.', 1];
    const { record } = await chatWith(calls, {
      tools: tools(),
      states: [approveTools({ ask: async () => answers.shift() })],
    }).send('Go');
    expect(callsOf(record).map(({ result }) => result)).to.deep.equal([
      'read result',
      'The call was rejected: Too risky.',
      'The call was rejected: The user did not allow it.',
    ]);
  });

  it('asks no more, and runs nothing, once the turn is cancelled', async () => {
    let asked = 0;
    const options = {
      tools: tools(),
      states: [approveTools({ ask: () => (asked++, chat.cancel(), true) })],
    };
    const chat = chatWith(calls, options);
    await chat.send('Go');
    await tick();
    expect([asked, options.tools.flatMap(({ runs }) => runs)]).to.deep.equal([1, []]);
  });
});

describe('reviewAnswer', () => {
  const review = (answer) => (answer.includes('[1]') ? undefined : 'Cite a source.');

  it('sends an answer back with the reason until it passes', async () => {
    const chat = chatWith(['No source.', 'See [1].'], { states: [reviewAnswer({ review })] });
    expect(path((await chat.send('Go')).record)).to.equal(
      'render request stream reviewAnswer rerender request stream reviewAnswer done',
    );
    expect(chat.requests[1].lines.slice(1)).to.deep.equal([
      'assistant: No source.',
      'user: Cite a source.',
    ]);
  });

  it('lets the answer stand after maxRetries, in each turn', async () => {
    const chat = chatWith(() => 'No source.', {
      states: [reviewAnswer({ review, maxRetries: 1 })],
    });
    await chat.send('Go');
    expect([(await chat.send('Again')).record.outcome, chat.requests.length]).to.deep.equal([
      'answered',
      4,
    ]);
  });
});

describe('stopOnRepeat', () => {
  const script = (_request, index) => ({
    call: 'poll',
    input: index % 2 ? { a: 1, b: 2 } : { b: 2, a: 1 },
  });

  it('ends a run of identical calls with identical results', async () => {
    const poll = tool('poll');
    const { record, text } = await chatWith(script, {
      tools: [poll],
      states: [stopOnRepeat()],
    }).send('Go');
    expect([poll.runs.length, record.outcome]).to.deep.equal([3, 'ended']);
    expect(text).to.include('same tool calls');
  });

  it('lets calls go on whose results change', async () => {
    const poll = tool('poll', () => String(poll.runs.length));
    const { record } = await chatWith(script, {
      tools: [poll],
      states: [stopOnRepeat()],
      maxRounds: 6,
    }).send('Go');
    expect(record.outcome).to.equal('roundLimit');
  });
});

describe('the ready-made states', () => {
  it('name a wrong option', () => {
    expect(() => approveTools({ tools: 'write' })).to.throw('"tools" must be');
    expect(() => reviewAnswer({})).to.throw('"review" must be');
    expect(() => stopOnRepeat({ times: 1 })).to.throw('"times" must be');
  });
});
