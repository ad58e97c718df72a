import { expect } from 'chai';
import * as vscode from 'vscode';
import { approveTools } from '../../../src';
import { replayTurn } from '../../../src/testing';
import { callsOf, chatWith, prose, statuses, tick, tool, withoutWaiting } from '../../support/chat';
import { earlierTurns } from '../../support/history';

const inputSchema = {
  type: 'object',
  properties: { city: { type: 'string' } },
  required: ['city'],
};
const weather = () => tool('weather', () => 'Rain', { inputSchema });
const CALL = '{"name":"weather","arguments":{"city":"Oslo"}}';
const inPieces = (text, size) => text.match(new RegExp(`[^]{1,${size}}`, 'g'));

describe('a call that comes as text', () => {
  for (const written of [
    `<tool_call>${CALL}</tool_call>`,
    `\n<tool_call>\n${CALL}\n</tool_call>\n`,
    `<tool_call>${CALL}`,
    `<tool_call>[${CALL}]</tool_call>`,
    CALL,
    JSON.stringify(JSON.parse(CALL), null, 2),
    `\`\`\`json\n${CALL}\n\`\`\``,
    '{"name": "weather", "parameters": {"city": "Oslo"}}',
    '<|python_tag|>{"type": "function", "name": "weather", "parameters": {"city": "Oslo"}}',
    '{"type":"function","function":{"name":"weather","arguments":"{\\"city\\":\\"Oslo\\"}"}}',
    '<|tool_call|>[{"arguments": {"city": "Oslo"}, "name": "weather"}]',
    `[TOOL_CALLS][${CALL}]`,
    '[TOOL_CALLS]weather[ARGS]{"city":"Oslo"}',
    '<function=weather>{"city":"Oslo"}</function>',
    '<tool_call>\n<function=weather>\n<parameter=city>\nOslo\n</parameter>\n</function>\n</tool_call>',
    `<think>I need the weather.</think>\n\n<tool_call>${CALL}</tool_call>`,
  ]) {
    it(`runs, and is not shown: ${JSON.stringify(written)}`, async () => {
      for (const size of [1, 5, 1000]) {
        const tools = [weather()];
        const chat = chatWith([inPieces(written, size), 'It rains.'], { tools });
        const { text, record } = await chat.send('Oslo?');
        expect([text, tools[0].runs]).to.deep.equal(['It rains.', [{ city: 'Oslo' }]]);
        expect(chat.requests[1].lines.at(-2)).to.equal('assistant: [call weather {"city":"Oslo"}]');
        expect(record.notes.join()).to.include('as text');
        expect((await replayTurn(record, { tools })).difference).to.equal(undefined);
      }
    });
  }

  it('may be one of several', async () => {
    for (const [open, close] of [
      ['<tool_call>', '</tool_call>'],
      ['', ''],
    ]) {
      const tools = [weather()];
      const both = [CALL, CALL.replace('Oslo', 'Bergen')].map((one) => open + one + close);
      await chatWith([both.join('\n'), 'Rain.'], { tools }).send('Go');
      expect(tools[0].runs).to.deep.equal([{ city: 'Oslo' }, { city: 'Bergen' }]);
    }
  });

  it('is checked like any call, and waits for approval', async () => {
    const tools = [weather()];
    const bad = [
      '{"name":"weather","arguments":{"town":1}}',
      '<tool_call>{"name":"launch"}</tool_call>',
    ];
    const { record } = await chatWith([...bad, 'Sorry.'], { tools }).send('Go');
    expect(statuses(record)).to.deep.equal(['invalid', 'unavailable']);

    const states = [approveTools({ tools: ['weather'], ask: 'chat' })];
    const chat = chatWith([CALL, 'Rain.'], { tools, states });
    expect((await chat.send('Go')).record).to.have.property('paused');
    expect(tools[0].runs).to.deep.equal([]);
    await chat.send('Allow');
    expect(tools[0].runs).to.have.length(1);
  });

  it('runs once if the server has parsed it too', async () => {
    const tools = [weather()];
    await chatWith([[CALL, { call: 'weather', input: { city: 'Oslo' } }], 'Rain.'], { tools }).send(
      'Go',
    );
    expect(tools[0].runs).to.have.length(1);
  });

  for (const written of [
    `You would send <tool_call>${CALL}</tool_call> for that.`,
    `For example:\n${CALL}`,
    `<tool_call>${CALL}</tool_call> is how a call looks.`,
    `\`\`\`json\n${CALL}\n\`\`\`\nSend that.`,
    '{"name":"my-package","arguments":{}}',
    '{"name":"weather","version":"1.0.0"}',
    '<tool_call>{"name":"weather","arguments":{"city":"Os',
    '[1]',
    '<',
  ]) {
    it(`is not found in ${JSON.stringify(written)}`, async () => {
      const { text, record } = await chatWith([inPieces(written, 3)], { tools: [weather()] }).send(
        'Go',
      );
      expect([text, callsOf(record)]).to.deep.equal([written, []]);
    });
  }

  it('is not looked for when no tool is on offer', async () => {
    expect((await chatWith([`<tool_call>${CALL}</tool_call>`]).send('Go')).text).to.include(CALL);
  });

  it('does not hold back an answer that starts with code or JSON', async () => {
    for (const start of ['```js\nlet a', '{"name": "my', '[See']) {
      async function* reply() {
        yield start;
        await tick();
        yield ` after ${chat.parts.length}`;
      }
      const chat = chatWith([reply()], { tools: [weather()] });
      expect((await chat.send('Go')).text).to.equal(`${start} after 1`);
    }
  });
});

describe('reasoning that comes as text', () => {
  it('is neither shown nor stored, however its tags are split', async () => {
    const written = '<think>Let me see.</think>\n\nUse <think> and </think> tags.';
    for (let size = 1; size <= 12; size++) {
      const { text, record } = await chatWith([inPieces(written, size)]).send('Go');
      expect(text).to.equal('Use <think> and </think> tags.');
      expect(JSON.stringify(record)).not.to.include('Let me see');
    }
  });

  it('is an empty response if it never ends', async () => {
    let turn;
    await withoutWaiting(async () => (turn = await chatWith(['<think>Hm', 'Ok']).send('Go')));
    expect(turn.text).to.equal('Ok');
  });

  it('is not confused with another tag', async () => {
    for (const written of ['<thin', '<table>', ' <b>Bold</b>']) {
      expect((await chatWith([inPieces(written, 2)]).send('Go')).text).to.equal(written);
    }
  });
});

describe('a slip that leaves no call', () => {
  it('is explained to the model if its response was empty, as at the output limit', async () => {
    const script = [{ fault: 'empty' }, { call: 'weather', input: { city: 'Oslo' } }, 'Rain.'];
    const chat = chatWith(script, { tools: [weather()] });
    await withoutWaiting(() => chat.send('Go'));
    expect(chat.requests.map(({ text }) => /cut off.*send less/.test(text))).to.deep.equal([
      false,
      true,
      false,
    ]);
  });

  it('is retried if the server could not parse the call', async () => {
    const error = new Error('Request Failed: 400 {"error":{"code":"tool_use_failed"}}');
    let turn;
    await withoutWaiting(async () => (turn = await chatWith([error, 'Ok']).send('Go')));
    expect(turn.text).to.equal('Ok');
  });
});

describe('a response that repeats itself', () => {
  function* endless(start, piece) {
    yield start;
    for (let i = 0; i < 100_000; i++) yield piece;
  }
  const thought = new vscode.LanguageModelThinkingPart('Wait, let me check again. ');

  for (const [what, start, piece, most] of [
    ['a sentence', 'Well. ', 'I will look at the file. ', 4000],
    ['a paragraph', '', `${prose(400)}\n`, 5000],
    ['a sentence with no spaces', '', '我会查看这个文件。', 4000],
    ['its reasoning', '', thought, 0],
    ['its reasoning in tags', '<think>', 'Wait, let me check again. ', 0],
    ['a line of code, much later', '```js\n', 'await next(page, 1);\n', 32_000],
  ]) {
    it(`is stopped, and the user is told: ${what}`, async () => {
      const chat = chatWith([endless(start, piece)], { errorMode: 'result' });
      const { text, result, record } = await chat.send('Go');
      expect(text.length).to.be.at.most(most);
      expect(result.errorDetails.message).to.include('kept repeating itself');
      expect(chat.requests.map(({ token }) => token.isCancellationRequested)).to.deep.equal([true]);
      expect((await replayTurn(record, { errorMode: 'result' })).difference).to.equal(undefined);
    });
  }

  for (const [what, start, line] of [
    ['a table', '| Id | State |\n|--|--|\n', (i) => `| ${i} | all checks have passed |\n`],
    ['a table of equal rows', '', () => '| none | not set |\n'],
    ['a log', '', (i) => `12:00:${i} WARN could not connect, trying again\n`],
    ['a log of equal lines', '```\n', () => 'WARN could not connect, trying again\n'],
    ['a matrix', '', () => '0, 0, 0, 0,\n'],
  ]) {
    it(`is not seen in ${what}`, async () => {
      const pieces = [start, ...Array.from({ length: 500 }, (_, i) => line(i))];
      expect((await chatWith([pieces]).send('Go')).text).to.equal(pieces.join(''));
    });
  }
});

describe('a server that cuts prompts in silence', () => {
  const size = ({ text }) => Math.ceil(text.length / 4);
  async function fourTurns(report, question = 'Go') {
    const script = (request, i) => ['Ok.', { usage: { output: 2, ...report(size(request), i) } }];
    const chat = chatWith(script, {}, { history: earlierTurns(90, 1000) });
    const turns = [];
    for (let i = 0; i < 4; i++) turns.push(await chat.send(question));
    const warned = turns.map(({ text }) => /reads only/.test(text));
    return { turns, warned, sizes: chat.requests.map(size) };
  }

  it('has its window lowered after two requests, and the user is told once', async () => {
    const { turns, warned, sizes } = await fourTurns((sent) => ({ input: Math.min(sent, 4096) }));
    expect(warned).to.deep.equal([false, true, false, false]);
    expect(turns[1].record.notes.join()).to.include('read 4096 of about');
    expect(turns[1].record.rounds[0].text).to.equal('Ok.');
    expect(sizes[1]).to.be.above(20_000);
    expect(sizes[2]).to.be.within(1000, 4096);
  });

  for (const [what, report, question] of [
    ['counts a third fewer tokens', (sent) => ({ input: Math.floor(sent * 0.66) })],
    ['names its cached tokens apart', (sent) => ({ input: 2000, cached: sent - 2000 })],
    ['leaves cached tokens out', (sent, i) => ({ input: i ? 1500 : sent })],
    ['had cached the start before', () => ({ input: 1500 }), prose(6000)],
  ]) {
    it(`is not one that ${what}`, async () => {
      const { warned, sizes } = await fourTurns(report, question);
      expect(warned).not.to.include(true);
      expect(sizes.at(-1)).to.be.above(20_000);
    });
  }
});
