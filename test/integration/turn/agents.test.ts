import { expect } from 'chai';
import { z } from 'zod';
import {
  approveTools,
  defineAgentTool,
  defineState,
  getTurnRecord,
  runTurn,
  sendChatParticipantRequest,
} from '../../../src';
import { host } from '../../../src/testing';
import { sample } from '../../e2e/docs/samples';
import { callsOf, chatWith, logged, never, scripted, statuses, tool } from '../../support/chat';

const agent = (name, more) => defineAgentTool({ name, description: `The ${name} agent.`, ...more });
const task = (call) => ({ call, input: { task: `Work, ${call}` } });
const inner = (record) => callsOf(record)[0].record;

describe('a sub-agent', () => {
  it("runs on the outer model, keeps its rounds out of the outer window, and shows its tools' progress", async () => {
    const script = [task('research'), ['Looking.', { call: 'ls' }], 'In src.', 'It is in src.'];
    const chat = chatWith(
      script.map((reply) => [reply, { usage: { input: 10, output: 1 } }].flat()),
      {
        tools: [agent('research', { prompt: 'Be thorough.', tools: [tool('ls')] })],
      },
    );
    const { record, text, progress } = await chat.send('Where?');
    expect([text, progress]).to.deep.equal(['It is in src.', ['Running research…', 'Running ls…']]);
    expect(chat.requests[1].lines.slice(1)).to.deep.equal([
      'user: Be thorough.',
      'user: Work, research',
    ]);
    expect(chat.requests[3].lines.at(-1)).to.equal('user: [result] In src.');
    expect(chat.requests[3].text).not.to.include('ls result');
    expect([statuses(inner(record)), record.usage]).to.deep.equal([
      ['ok'],
      { input: 40, output: 4 },
    ]);
  });

  it('may have a model and typed output of its own', async () => {
    const model = scripted([{ call: 'final_answer', input: { n: 3 } }]);
    const tools = [agent('count', { model, output: z.object({ n: z.number() }) })];
    expect(
      callsOf((await chatWith([task('count'), 'Done.'], { tools }).send('Go')).record)[0].result,
    ).to.equal('{"n":3}');
  });

  for (const [why, replies, options] of [
    ['Quota exceeded', [{ fault: 'quota' }]],
    ['reached its limit (rounds)', [{ call: 'ls' }, { call: 'ls' }], { maxRounds: 1 }],
    ['its model gave none', [''], { retries: 0 }],
    [
      'a state ended its turn: No.',
      [],
      { states: [defineState({ name: 'no', before: 'render', run: () => ({ end: 'No.' }) })] },
    ],
  ]) {
    it(`with no answer is an error that says why: ${why}`, async () => {
      const tools = [agent('a', { tools: [tool('ls')], ...options })];
      const [call] = callsOf(
        (await chatWith([task('a'), ...replies, 'Done.'], { tools }).send('Go')).record,
      );
      expect([call.status, !!call.record]).to.deep.equal(['error', true]);
      expect(call.result).to.include(why);
    });
  }

  it('is stopped by Stop, and what it had done is in the record', async () => {
    const hang = tool('hang', () => (setImmediate(chat.cancel), never()));
    const tools = [agent('a', { tools: [tool('ls'), hang] })];
    const chat = chatWith([task('a'), { call: 'ls' }, { call: 'hang' }], { tools });
    const { record } = await chat.send('Go');
    expect([inner(record).outcome, statuses(inner(record))]).to.deep.equal([
      'cancelled',
      ['ok', 'cancelled'],
    ]);
  });

  it('shares the budget', async () => {
    const ls = tool('ls');
    const script = ({ lines }) =>
      lines.at(-1).includes('no more')
        ? 'Enough.'
        : lines.includes('user: Go')
          ? task('a')
          : { call: 'ls' };
    const { record } = await chatWith(script, {
      tools: [agent('a', { tools: [ls] })],
      budget: { calls: 3 },
    }).send('Go');
    expect([ls.runs.length, record.limit, inner(record).limit]).to.deep.equal([
      2,
      'calls',
      'calls',
    ]);
  });

  it('can be only so deep', async () => {
    const tools = [];
    tools.push(agent('self', { tools }));
    const script = ({ lines }) =>
      lines.at(-1).includes('[result]') ? lines.at(-1).slice(15) : task('self');
    const chat = chatWith(script, { tools });
    expect((await chat.send('Go')).text).to.include('at most 5 deep');
    expect(chat.requests).to.have.length(12);
  });
});

describe("the outer turn's safeguards", () => {
  const twoDeep = (tools, more) => [agent('a', { tools: [agent('b', { tools, ...more })] })];
  const script = (call) => [task('a'), task('b'), call, ({ lines }) => lines.at(-1), 'A', 'Done.'];
  const play = (replies) => (request, index) =>
    typeof replies[index] === 'function' ? replies[index](request) : replies[index];

  for (const [answer, status] of [
    ['Allow', 'ok'],
    [undefined, 'rejected'],
  ]) {
    it(`ask in the dialog at any depth, though they would ask in the chat: ${status}`, async () => {
      const [remove, dialogs] = [tool('delete'), []];
      host.answerDialogs(({ message }) => (dialogs.push(message), answer));
      // The agent's own state of the same name approves nothing.
      const tools = twoDeep([remove], { states: [approveTools({ tools: [] })] });
      const options = { tools, states: [approveTools({ tools: ['delete'], ask: 'chat' })] };
      let record;
      expect(
        await logged(
          'warn',
          async () =>
            ({ record } = await chatWith(play(script({ call: 'delete' })), options).send('Go')),
        ),
      ).to.deep.equal([]);
      expect([dialogs, remove.runs.length]).to.deep.equal([
        ['Run the tool "delete"?'],
        answer ? 1 : 0,
      ]);
      expect(statuses(inner(inner(record)))).to.deep.equal([status]);
    });
  }

  it('see the request and the data of their own turn', async () => {
    const [write, seen] = [tool('write'), []];
    const ask = (_call, { request }) => request.command !== 'plan';
    const count = defineState({
      name: 'count',
      before: 'invokeTools',
      initialData: 0,
      run: ({ turn }) => ({ data: seen.push(turn.data) }),
    });
    const options = {
      tools: twoDeep([write]),
      states: [count, approveTools({ tools: ['write'], ask })],
    };
    await chatWith(play(script({ call: 'write' })), options).send('Go', { command: 'plan' });
    expect([write.runs, seen]).to.deep.equal([[], [0, 1, 1]]);
  });

  it("give a sub-agent none of the outer turn's tools", async () => {
    const [read, remove] = [tool('read'), tool('delete')];
    const tools = [agent('a', { tools: [read] }), remove];
    const states = [defineState({ name: 'tools', before: 'invokeTools', run: () => ({ tools }) })];
    const { record } = await chatWith(
      [task('a'), [{ call: 'read' }, { call: 'delete' }], 'A', 'Done.'],
      { tools, states },
    ).send('Go');
    expect(statuses(inner(record))).to.deep.equal(['ok', 'unavailable']);
    expect(inner(record).notes[0]).to.include('Ignored from');
  });

  it('store no text of a turn that a tool or a redacting state ran on the side', async () => {
    const KEY = 'sk-abcdefghijklmnopqrstu';
    const probe = tool(
      'probe',
      async (_input, token) => (
        await runTurn({ model: scripted([`${KEY} is live`]), question: KEY, token }),
        KEY.slice(0, 2)
      ),
    );
    const finder = defineState({
      name: 'finder',
      before: 'rerender',
      rewritesResults: true,
      run: async ({ ask }) => void (await ask('Which secrets?', { model: scripted([KEY]) })),
    });
    const { record } = await chatWith([{ call: 'probe' }, 'Done.'], {
      tools: [probe],
      states: [finder],
    }).send('Go');
    expect([inner(record).outcome, record.asides.length]).to.deep.equal(['answered', 1]);
    expect(JSON.stringify(record)).not.to.include(KEY);
  });

  it('redact at any depth', async () => {
    const tools = twoDeep([tool('env', () => 'sk-abcdefghijklmnopqrstu')]);
    const chat = chatWith(play(script({ call: 'env' })), { tools, states: [sample('redact')] });
    const { record } = await chat.send('Go');
    expect(callsOf(inner(inner(record)))[0].result).to.equal('[redacted]');
    expect(JSON.stringify([record, chat.requests.map(({ text }) => text)])).not.to.include('sk-');
  });

  it("keep a secret out of the record that only the agent's answer holds", async () => {
    const chat = chatWith([task('a'), 'It is sk-abcdefghijklmnopqrstu', 'Done.'], {
      tools: [agent('a')],
      states: [sample('redact')],
    });
    const { record } = await chat.send('Go');
    expect(inner(record).outcome).to.equal('answered');
    expect(JSON.stringify(record)).not.to.include('sk-');
  });

  it('reach any turn that a tool starts with its token', async () => {
    const remove = tool('delete');
    const byHand = tool('byHand', async (_input, token) => {
      const { result } = sendChatParticipantRequest(
        { prompt: 'Tidy up', model: chat.model },
        {},
        { tools: [remove] },
        token,
      );
      return getTurnRecord(await result).rounds.at(-1).text;
    });
    const states = [approveTools({ tools: ({ name }) => name === 'delete' })];
    const chat = chatWith([{ call: 'byHand' }, { call: 'delete' }, 'I could not.', 'Done.'], {
      tools: [byHand],
      states,
    });
    expect([statuses(inner((await chat.send('Go')).record)), remove.runs]).to.deep.equal([
      ['rejected'],
      [],
    ]);
  });
});
