import { AsyncResource } from 'node:async_hooks';
import { expect } from 'chai';
import * as vscode from 'vscode';
import { approveTools, defineAgentTool, defineState, defineTool, runTurn } from '../../../src';
import { defineParticipantTool, sendChatParticipantRequest } from '../../../src';
import { host } from '../../../src/testing';
import { callsOf, chatWith, never, scripted, statuses, tick, tool } from '../../support/chat';
import { declareAndRegister, handlerWith } from '../../support/hosts';

const hideSecret = defineState({
  name: 'hideSecret',
  before: 'rerender',
  rewritesResults: true,
  run: ({ turn }) => ({
    rewrite: Object.fromEntries(
      turn.results.map((call) => [call.id, call.result.replace('hunter2', '***')]),
    ),
  }),
});
const refuseWrites = approveTools({ tools: (call) => call.name === 'write', ask: () => false });
const ownToken = () => new vscode.CancellationTokenSource().token;

describe('a turn that a tool starts', () => {
  const starts = {
    'runTurn with no token': (options) => runTurn({ question: 'Go', ...options }),
    'runTurn with a token of its own': (options) =>
      runTurn({ question: 'Go', ...options, token: ownToken() }),
    'runTurn after a timer': async (options) => {
      await new Promise((resolve) => setTimeout(resolve));
      return runTurn({ question: 'Go', ...options });
    },
    'sendChatParticipantRequest with a token of its own': (options) =>
      sendChatParticipantRequest({ prompt: 'Go' }, {}, options, ownToken()).result,
    'a participant tool': ({ model, ...options }) =>
      defineParticipantTool({
        name: 'ask',
        description: 'Answers.',
        model,
        handler: handlerWith(options),
      }).invoke({ input: { question: 'Go' } }),
    'an agent that is invoked with no token': (options) =>
      defineAgentTool({ name: 'agent', description: 'Works.', ...options }).invoke({
        input: { task: 'Go' },
      }),
  };
  for (const [how, start] of Object.entries(starts)) {
    it(`has the outer turn's approval and redaction: ${how}`, async () => {
      const write = tool('write');
      const model = scripted([[{ call: 'write' }, { call: 'read' }], 'Inner.']);
      const tools = [write, tool('read', () => 'password hunter2')];
      const outer = tool('outer', async () => (await start({ model, tools }), 'Done.'));
      const options = { tools: [outer], states: [refuseWrites, hideSecret] };
      const { record } = await chatWith([{ call: 'outer' }, 'Ok'], options).send('Go');
      expect(write.runs).to.deep.equal([]);
      expect(model.requests[1].text).to.include('password ***');
      expect(statuses(callsOf(record)[0].record)).to.deep.equal(['rejected', 'ok']);
    });
  }

  it('is stopped with the outer turn, though its token is another', async () => {
    let stopped;
    const slow = tool('slow', (_input, token) => {
      token.onCancellationRequested(() => (stopped = true));
      chat.cancel();
      return never();
    });
    const model = scripted([{ call: 'slow' }]);
    const outer = tool('outer', () => runTurn({ model, question: 'Go', tools: [slow] }));
    const chat = chatWith([{ call: 'outer' }], { tools: [outer], states: [refuseWrites] });
    const { record } = await chat.send('Go');
    expect([stopped, callsOf(record)[0].record.outcome]).to.deep.equal([true, 'cancelled']);
  });

  it("uses the outer turn's model by default", async () => {
    const outer = tool(
      'outer',
      async (_input, token) => (await runTurn({ question: 'Why?', token })).text,
    );
    const { record } = await chatWith([{ call: 'outer' }, 'Because.', 'Ok'], {
      tools: [outer],
    }).send('Go');
    expect(callsOf(record)[0].result).to.equal('Because.');
  });
});

describe('a turn that starts after the guarded tool that left it behind has returned', () => {
  for (const [ending, budget, during] of [
    ['was stopped', undefined, (chat) => chat.cancel()],
    ['used up its budget', { calls: 1 }, () => {}],
  ]) {
    it(`has the safeguards, and still runs though the outer turn ${ending}`, async () => {
      const [write, read] = [tool('write'), tool('read', () => 'password hunter2')];
      const model = scripted([[{ call: 'write' }, { call: 'read' }], 'Inner.']);
      let job;
      // A timer's callback keeps the async context in the same way.
      const schedule = tool('schedule', () => {
        job = AsyncResource.bind(() => runTurn({ model, question: 'Go', tools: [write, read] }));
        during(chat);
        return 'Scheduled.';
      });
      const chat = chatWith([{ call: 'schedule' }, 'Ok'], {
        tools: [schedule],
        states: [refuseWrites, hideSecret],
        budget,
      });
      await chat.send('Go');

      const { text, record } = await job();
      expect([text, statuses(record)]).to.deep.equal(['Inner.', ['rejected', 'ok']]);
      expect(model.requests[1].text).to.include('password ***');
    });
  }
});

describe('a turn that starts elsewhere while a guarded tool runs', () => {
  it('is no child of that tool', async () => {
    let finish;
    const wait = tool('wait', () => new Promise((resolve) => (finish = resolve)));
    const first = chatWith([{ call: 'wait' }, 'Ok'], {
      tools: [wait],
      states: [refuseWrites],
    }).send('Go');
    while (!finish) await tick();
    const write = tool('write');
    await runTurn({ model: scripted([{ call: 'write' }, 'Ok']), question: 'Go', tools: [write] });
    finish('Done.');
    expect([write.runs.length, callsOf((await first).record)[0].record]).to.deep.equal([
      1,
      undefined,
    ]);
  });
});

describe('with no model given', () => {
  it('runTurn picks one that can call its tools', async () => {
    host.addModel(
      scripted([], { maxInputTokens: 1e6, capabilities: { supportsToolCalling: false } }),
    );
    host.addModel(scripted(['Picked.'], { capabilities: { supportsToolCalling: true } }));
    expect((await runTurn({ question: 'Go', tools: [tool('ls')] })).text).to.equal('Picked.');
  });

  it('an agent with no outer turn picks one too, and asks about its tools in a dialog', async () => {
    const [runs, asked] = [[], []];
    const write = defineTool({
      name: 'write',
      description: 'Writes.',
      needsApproval: true,
      invoke: () => runs.push(1),
    });
    host.addModel(scripted([{ call: 'write' }, 'Not allowed.']));
    host.answerDialogs(({ message }) => void asked.push(message));
    const agent = defineAgentTool({ name: 'agent', description: 'Works.', tools: [write] });
    const { content } = await agent.invoke({ input: { task: 'Write' } });
    expect([content[0].value, runs, asked.length]).to.deep.equal(['Not allowed.', [], 1]);
  });
});

describe('a registered agent that a turn of ours calls through VS Code', () => {
  it("has that turn's approval, and is in its record", async () => {
    const write = tool('write');
    const agent = defineAgentTool({ name: 'agent', description: 'Works.', tools: [write] });
    host.addTool({ ...agent, invoke: (options) => agent.invoke(options, ownToken()) });
    const script = [
      { call: 'agent', input: { task: 'Write' } },
      { call: 'write' },
      'Refused.',
      'Ok',
    ];
    const { record } = await chatWith(script, {
      tools: vscode.lm.tools,
      states: [refuseWrites],
    }).send('Go');
    expect([write.runs, statuses(callsOf(record)[0].record)]).to.deep.equal([[], ['rejected']]);
  });
});

describe('a registered tool that a guarded turn calls through VS Code', () => {
  const options = () => ({ tools: vscode.lm.tools, states: [refuseWrites, hideSecret] });
  const register = (invoke) =>
    declareAndRegister(defineTool({ name: 'outer', description: 'Works.', invoke }));

  for (const passesToken of [true, false]) {
    it(`starts turns with that turn's approval and redaction (token: ${passesToken})`, async () => {
      const write = tool('write');
      const model = scripted([[{ call: 'write' }, { call: 'read' }], 'Inner.']);
      const tools = [write, tool('read', () => 'password hunter2')];
      register(async (_call, given) => {
        const token = passesToken ? given : undefined;
        return (await runTurn({ question: 'Go', model, tools, token })).text;
      });
      const { record } = await chatWith([{ call: 'outer' }, 'Ok'], options()).send('Go');
      expect(write.runs).to.deep.equal([]);
      expect(model.requests[1].text).to.include('password ***');
      expect(statuses(callsOf(record)[0].record)).to.deep.equal(['rejected', 'ok']);
    });
  }

  it('has them also if an ad hoc wrapper passes the call on', async () => {
    const write = tool('write');
    const model = scripted([{ call: 'write' }, 'Inner.']);
    register(async () => (await runTurn({ question: 'Go', model, tools: [write] })).text);
    // In VS Code a call goes through another process, which loses its async context and its token.
    const invoke = AsyncResource.bind((call) => vscode.lm.invokeTool('outer', call));
    const tools = [{ ...vscode.lm.tools[0], invoke }];
    await chatWith([{ call: 'outer' }, 'Ok'], { ...options(), tools }).send('Go');
    expect([write.runs, model.requests.length]).to.deep.equal([[], 2]);
  });

  it('serves two such turns at once, with the same input', async () => {
    const waiting = [];
    register(
      () =>
        new Promise((resolve) => {
          if (waiting.push(resolve) === 2) for (const finish of waiting) finish('Done.');
        }),
    );
    const send = () => chatWith([{ call: 'outer' }, 'Ok'], options()).send('Go');
    const replies = await Promise.all([send(), send()]);
    expect(replies.flatMap(({ record }) => statuses(record))).to.deep.equal(['ok', 'ok']);
  });
});
