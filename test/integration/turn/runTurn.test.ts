import { expect } from 'chai';
import * as vscode from 'vscode';
import { z } from 'zod';
import { approveTools, defineState, runTurn, TurnError } from '../../../src';
import { host } from '../../../src/testing';
import {
  callsOf,
  chatWith,
  never,
  path,
  rejection,
  scripted,
  statuses,
  tool,
  withoutWaiting,
} from '../../support/chat';

const question = 'How many?';
const final = (input) => ({ call: 'final_answer', input });
const output = z.object({ count: z.number().int(), unit: z.string().default('kg') });

describe('runTurn', () => {
  it('needs no chat, and gives the last response and the record', async () => {
    const model = scripted([['Looking.', { call: 'ls' }], 'Three.']);
    const { text, record } = await runTurn({
      model,
      question,
      tools: [tool('ls')],
      attachments: ['A list'],
    });
    expect([text, path(record)]).to.deep.equal([
      'Three.',
      'render request stream invokeTools rerender request stream done',
    ]);
    expect(model.requests[0].text).to.include('A list');
  });

  it('rejects with the record and the cause when the turn fails', async () => {
    const fault = new Error('Broke');
    const error = await rejection(
      runTurn({ model: scripted([{ call: 'ls' }, fault]), question, tools: [tool('ls')] }),
    );
    expect(error).to.be.instanceOf(TurnError).and.include({ message: 'Broke', cause: fault });
    expect(statuses(error.record)).to.deep.equal(['ok']);
  });

  it('rejects when it is cancelled', async () => {
    const source = new vscode.CancellationTokenSource();
    const model = scripted(() => (source.cancel(), never()));
    expect(
      (await rejection(runTurn({ model, question, token: source.token }))).record.outcome,
    ).to.equal('cancelled');
  });

  it('names what is missing', async () => {
    expect((await rejection(runTurn({ question }))).message).to.include(
      'No language model is available',
    );
    expect((await rejection(runTurn({ question, model: 'gpt' }))).message).to.include(
      'The option "model" must be',
    );
    expect((await rejection(runTurn({ model: scripted([]) }))).message).to.include(
      'The option "question" must be',
    );
  });

  it('asks a pause in a dialog, and ends if that is dismissed', async () => {
    const pause = { message: 'Go ahead?', choices: ['Yes', 'No'] };
    const states = [
      defineState({
        name: 'ask',
        before: 'invokeTools',
        run: ({ choice }) => (choice ? undefined : { pause }),
      }),
    ];
    const run = () =>
      runTurn({
        model: scripted([{ call: 'ls' }, 'Done.']),
        question,
        tools: [tool('ls')],
        states,
      });
    expect(statuses((await run()).record)).to.deep.equal(['skipped']);
    host.answerDialogs(({ items }) => items[1]);
    expect(statuses((await run()).record)).to.deep.equal(['ok']);
  });
});

describe('typed output', () => {
  const run = (script, more, modelOptions) => {
    const model = scripted(script, modelOptions);
    return Object.assign(runTurn({ model, question, output, ...more }), {
      requests: model.requests,
    });
  };

  it('is what the schema makes of the call, with no request after it and no approval', async () => {
    const turn = run([final({ count: '3' })], { states: [approveTools()] });
    const { output, record } = await turn;
    expect([output, record.outcome, turn.requests.length]).to.deep.equal([
      { count: 3, unit: 'kg' },
      'answered',
      1,
    ]);
  });

  for (const [what, schema, value] of [
    ['an array', z.array(z.string()), ['a']],
    ['a transformed string', z.string().transform((text) => text.length), 'abc'],
    [
      'JSON Schema with references',
      { type: 'array', items: { $ref: '#/$defs/n' }, $defs: { n: { type: 'number' } } },
      [1],
    ],
  ]) {
    it(`can be ${what}`, async () => {
      const { output, record } = await run(
        [final({ value: [{}] }), final({ value })],
        { output: schema },
        { checkSchemas: true },
      );
      expect([output, statuses(record)]).to.deep.equal([
        value === 'abc' ? 3 : value,
        ['invalid', 'ok'],
      ]);
    });
  }

  it('is asked for again when it is missing or wrong', async () => {
    const turn = run(['Three.', final({ count: 'many' }), final({ count: 3 })], {
      tools: [tool('ls')],
    });
    expect((await turn).output.count).to.equal(3);
    expect(turn.requests[1].options.toolMode).to.equal(vscode.LanguageModelChatToolMode.Required);
    expect(turn.requests[2].lines.at(-1)).to.include('- count:');
  });

  for (const [reply, why] of [
    ['Three.', 'never called final_answer'],
    [final({ count: 1.5 }), '- count:'],
  ]) {
    it(`is sent back twice, and then the call says why it rejects: ${why}`, async () => {
      const turn = run(() => reply);
      expect((await rejection(turn)).message).to.include(why);
      expect(turn.requests).to.have.length(3);
    });
  }

  it('works on a model that refuses forced tools', async () => {
    const turn = run(['Three.', final({ count: 3 })], {}, { rules: { asksInWords: true } });
    expect((await turn).output.count).to.equal(3);
    expect(turn.requests.at(-1).lines.at(-1)).to.equal('user: Call the tool final_answer now.');
  });

  it('is what the last request asks for after a limit', async () => {
    const { output, record } = await run([{ call: 'ls' }, final({ count: 3 })], {
      tools: [tool('ls')],
      maxRounds: 1,
    });
    expect([output.count, record.limit]).to.deep.equal([3, 'rounds']);
  });

  it('can be sent back by a state before done', async () => {
    const positive = defineState({
      name: 'positive',
      before: 'done',
      redirects: ['rerender'],
      when: ({ results }) => results[0]?.input.count < 0,
      run: () => ({ goto: 'rerender', feedback: 'It cannot be negative.' }),
    });
    expect(
      (await run([final({ count: -1 }), final({ count: 1 })], { states: [positive] })).output.count,
    ).to.equal(1);
    const stubborn = run((_request, index) => (index ? 'No.' : final({ count: -1 })), {
      states: [positive],
    });
    expect((await rejection(stubborn)).message).to.include('was sent back');
  });

  it('is checked also when a state answered the call', async () => {
    const states = [
      defineState({
        name: 'lax',
        before: 'invokeTools',
        run: ({ turn }) => ({ answer: { [turn.rounds[0].calls[0].id]: 'Fine' } }),
      }),
    ];
    expect((await rejection(run([final({ count: 'many' })], { states }))).message).to.include(
      'no valid output',
    );
  });
});

describe('the decision require', () => {
  it('forces a tool for one request, and must name one', async () => {
    const requiring = (name) => [
      defineState({ name: 'first', before: 'render', run: () => ({ require: name }) }),
    ];
    const tools = [tool('a'), tool('b')];
    const chat = chatWith([{ call: 'b' }, 'Done.'], { tools, states: requiring('b') });
    await chat.send('Go');
    expect(
      chat.requests.map(({ options }) => [options.toolMode, options.tools.length]),
    ).to.deep.equal([
      [2, 1],
      [undefined, 2],
    ]);
    expect(
      (await rejection(chatWith([], { tools, states: requiring('c') }).send('Go'))).message,
    ).to.include('"require" must be');
  });
});

describe('usage', () => {
  const usage = (input, output, cached) => ({ usage: { input, output, cached } });

  it("is the provider's for each round, and the total counts retries", async () => {
    const chat = chatWith(
      [[{ call: 'ls' }, usage(100, 10, 60)], [usage(120, 0)], ['Done.', usage(120, 5, 100)]],
      { tools: [tool('ls')] },
    );
    let record;
    await withoutWaiting(async () => ({ record } = await chat.send('Go')));
    expect(record.rounds[0].usage).to.deep.equal({ input: 100, output: 10, cached: 60 });
    expect(record.usage).to.deep.equal({ input: 340, output: 15, cached: 160 });
  });

  it('is estimated, and says so, when the provider gives none or -1', async () => {
    const { record } = await chatWith([['abcd'.repeat(50), usage(-1, -1)]]).send(
      'abcd'.repeat(100),
    );
    expect(record.usage).to.include({ output: 50, estimated: true });
    expect(record.usage.input).to.be.within(100, 110);
  });
});

describe('a budget', () => {
  it('of calls skips those beyond it, and asks for an answer', async () => {
    const ls = tool('ls');
    const chat = chatWith(
      [Array(2).fill({ call: 'ls' }), Array(2).fill({ call: 'ls' }), 'So far.'],
      { tools: [ls], budget: { calls: 3 } },
    );
    const { record, text, followups } = await chat.send('Go');
    expect([statuses(record), record.outcome, record.limit]).to.deep.equal([
      ['ok', 'ok', 'ok', 'skipped'],
      'roundLimit',
      'calls',
    ]);
    expect(chat.requests[2].lines.at(-1)).to.include('no more tools');
    expect([text.includes('limit of tool calls'), followups]).to.deep.equal([
      true,
      [{ prompt: 'Continue' }],
    ]);
  });

  it('of tokens allows one last request once it is used up', async () => {
    const chat = chatWith(() => [{ call: 'ls' }, { usage: { input: 400, output: 100 } }], {
      tools: [tool('ls')],
      budget: { tokens: 1000 },
    });
    const { record } = await chat.send('Go');
    expect([statuses(record), record.limit]).to.deep.equal([['ok', 'ok', 'skipped'], 'tokens']);
  });

  it('of time stops whatever runs, keeps what finished, and tells the user', async () => {
    let token;
    const tools = [tool('ls'), tool('hang', (_input, given) => ((token = given), never()))];
    const { record, text } = await chatWith([[{ call: 'ls' }, { call: 'hang' }]], {
      tools,
      budget: { ms: 200 },
    }).send('Go');
    expect([record.outcome, record.limit, token.isCancellationRequested]).to.deep.equal([
      'roundLimit',
      'ms',
      true,
    ]);
    expect(callsOf(record).map(({ result }) => result)).to.deep.equal([
      'ls result',
      'The call did not finish, so it has no result. It may have run, in whole or in part.',
    ]);
    expect([statuses(record), text.includes('time limit')]).to.deep.equal([
      ['ok', 'cancelled'],
      true,
    ]);
  });

  it('names a key that it does not know', async () => {
    expect(
      (await rejection(chatWith([], { budget: { seconds: 1 } }).send('Go'))).message,
    ).to.include('"budget" must be');
  });
});
