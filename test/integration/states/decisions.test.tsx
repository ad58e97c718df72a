import { PromptElement, UserMessage } from '@vscode/prompt-tsx';
import { expect } from 'chai';
import { createMachine, fromCallback, fromPromise } from 'xstate';
import { createTurnMachine, defineState, Tag } from '../../../src';
import { expectPathOf } from '../../support/chart';
import {
  callsOf,
  chatWith,
  never,
  path,
  prose,
  rejection,
  scripted,
  statuses,
  tick,
  tool,
  withoutWaiting,
} from '../../support/chat';

const state = (before, run, more) => defineState({ name: 'mine', before, run, ...more });
const once = (turn) => !turn.decisions.length;
const CALL = { call: 'ls', id: 'c1', input: { a: 1 } };

/** Runs a turn with some states, and another with none that shows how history tells of it. */
async function run(states, script = [CALL, 'Done.'], more = {}) {
  const ls = tool('ls', (input) => `secret ${JSON.stringify(input)}`);
  const options = { tools: [ls], states, instructions: false, ...more };
  const chat = chatWith(script, options);
  const turn = await chat.send('Go');
  expectPathOf(createTurnMachine({ states }), turn.record);
  const later = chatWith(['Ok'], { tools: [ls], instructions: false }, { history: chat.history });
  await later.send('Later');
  const decisions = turn.record.decisions?.map((decision) => ({
    ...decision,
    step: turn.record.transitions[decision.step].to,
  }));
  return { ...turn, ...chat, ls, decisions, replayed: later.requests[0].lines.slice(1, -1) };
}

const mine = (fields) => [{ state: 'mine', step: 'mine', ...fields }];

describe('a decision can', () => {
  it('reject a call', async () => {
    const { ls, record, decisions, replayed } = await run([
      state('invokeTools', ({ turn }) => ({ reject: { [turn.pendingCalls[0].id]: 'No.' } })),
    ]);
    expect([ls.runs, statuses(record), decisions]).to.deep.equal([
      [],
      ['rejected'],
      mine({ reject: ['c1'] }),
    ]);
    expect(replayed[1]).to.equal('user: [result] The call was rejected: No.');
  });

  it("edit a call's input", async () => {
    const { ls, record, decisions, replayed } = await run([
      state('invokeTools', () => ({ edit: { c1: { a: 2 } } })),
    ]);
    expect([ls.runs, decisions]).to.deep.equal([[{ a: 2 }], mine({ edit: ['c1'] })]);
    expect(callsOf(record)[0]).to.include({ input: '{"a":2}', originalInput: '{"a":1}' });
    expect(replayed[0]).to.equal('assistant: [call ls {"a":2}]');
  });

  it('answer a call', async () => {
    const { ls, record, decisions, replayed } = await run([
      state('invokeTools', () => ({ answer: { c1: 'Cached' } })),
    ]);
    expect([ls.runs, statuses(record), decisions]).to.deep.equal([
      [],
      ['answered'],
      mine({ answer: ['c1'] }),
    ]);
    expect(replayed[1]).to.equal('user: [result] Cached');
  });

  const redact = state(
    'rerender',
    ({ turn }) => ({ rewrite: { c1: turn.results[0].result.replace('secret', '***') } }),
    { rewritesResults: true },
  );

  it('rewrite a result before the model, the record or the stream has it', async () => {
    const { requests, record, parts, decisions, replayed } = await run([redact]);
    expect(JSON.stringify([requests.map(({ text }) => text), record, parts])).not.to.include(
      'secret',
    );
    expect([decisions, replayed[1]]).to.deep.equal([
      mine({ rewrite: ['c1'] }),
      'user: [result] *** {"a":1}',
    ]);
    expect(parts[0].content[0].value).to.equal('*** {"a":1}');
  });

  for (const [how, earlier] of Object.entries({
    ends: { run: () => ({ end: 'Bye' }) },
    fails: { run: () => Promise.reject(new Error('Broke')) },
    'goes round it': { redirects: ['request'], run: () => ({ goto: 'request' }) },
  })) {
    it(`rely on a result being withheld when the turn ${how} before the rewrite`, async () => {
      const { requests, record, parts } = await run([
        defineState({ name: 'earlier', before: 'rerender', ...earlier }),
        redact,
      ]);
      expect(JSON.stringify([requests.map(({ text }) => text), record, parts])).not.to.include(
        'secret',
      );
      expect(callsOf(record)[0])
        .to.include({ status: 'ok' })
        .and.have.property('result')
        .that.includes('withheld');
    });
  }

  it('rely on a result being withheld when the user stops the turn before the rewrite', async () => {
    const tools = [
      tool('ls', () => 'secret'),
      tool('hang', () => (setImmediate(chat.cancel), never())),
    ];
    const chat = chatWith([[CALL, { call: 'hang' }]], { tools, states: [redact] });
    const { record } = await chat.send('Go');
    expect(statuses(record)).to.deep.equal(['ok', 'cancelled']);
    expect(JSON.stringify([record, chat.parts])).not.to.include('secret');
  });

  class Facts extends PromptElement {
    render() {
      return <UserMessage>Fact {this.props.n}</UserMessage>;
    }
  }
  for (const [before, feedback, text, at] of [
    ['render', 'Context', 'Context', 0],
    ['request', <Tag name="a">Context</Tag>, '<a>\nContext\n</a>', 0],
    ['invokeTools', { promptElement: Facts, props: { n: 1 } }, 'Fact 1', 2],
    ['rerender', 'Careful', 'Careful', 2],
  ]) {
    it(`add feedback before ${before}, which stays in its place`, async () => {
      const { requests, decisions, replayed } = await run([
        state(before, () => ({ feedback }), { when: once }),
      ]);
      expect(requests[at / 2].lines.at(-1)).to.equal(`user: ${text}`);
      expect([requests[1].lines[at + 1], replayed[at]]).to.deep.equal([
        `user: ${text}`,
        `user: ${text}`,
      ]);
      expect(decisions).to.deep.equal(mine({ feedback: text }));
    });
  }

  it('change the model, for which the prompt is fitted anew', async () => {
    const model = scripted(['Small.'], { id: 'small', maxInputTokens: 300 });
    const swap = state('request', () => ({ model }), { when: (turn) => turn.rounds.length === 1 });
    const { text, decisions, replayed } = await run([swap], [CALL], {
      tools: [tool('ls', () => prose(9000))],
    });
    expect([text, decisions, replayed.at(-1)]).to.deep.equal([
      'Small.',
      mine({ model: 'small' }),
      'assistant: Small.',
    ]);
    expect(model.requests[0].text).to.include('omitted');
  });

  it('change the tools, down to none', async () => {
    const other = tool('other');
    const swap = state('rerender', ({ turn }) => ({
      tools: turn.rounds.length === 1 ? [other] : [],
    }));
    const { requests, record, decisions, replayed } = await run(
      [swap],
      [CALL, [{ call: 'other' }, { call: 'ls' }], 'Done.'],
    );
    expect(requests.map(({ options }) => options.tools?.map(({ name }) => name))).to.deep.equal([
      ['ls'],
      ['other'],
      undefined,
    ]);
    expect(statuses(record)).to.deep.equal(['ok', 'ok', 'unavailable']);
    expect(decisions.map(({ tools }) => tools)).to.deep.equal([['other'], []]);
    expect(replayed).to.include('user: [result] other result');
  });

  it('go to a declared redirect', async () => {
    const again = state('done', () => ({ goto: 'rerender', feedback: 'Cite.' }), {
      redirects: ['rerender'],
      when: once,
    });
    const { text, record, decisions, replayed } = await run([again], ['First.', 'Second.']);
    expect(path(record)).to.equal('render request stream mine rerender request stream done');
    expect([text, decisions]).to.deep.equal([
      'First.\n\nSecond.',
      mine({ goto: 'rerender', feedback: 'Cite.' }),
    ]);
    expect(replayed).to.deep.equal(['assistant: First.', 'user: Cite.', 'assistant: Second.']);
  });

  it('redirect past pending calls, which are skipped', async () => {
    const { ls, record, replayed } = await run([
      state('invokeTools', () => ({ goto: 'request' }), { redirects: ['request'] }),
    ]);
    expect([ls.runs, statuses(record), replayed[1]]).to.deep.equal([
      [],
      ['skipped'],
      'user: [result] The call was not run.',
    ]);
  });

  it('redirect only until maxRounds', async () => {
    const always = state('done', () => ({ goto: 'rerender', feedback: 'Again.' }), {
      redirects: ['rerender'],
    });
    const { requests, record, replayed } = await run([always], () => 'Answer.', { maxRounds: 2 });
    expect([requests.length, record.outcome, record.transitions.at(-1).guard]).to.deep.equal([
      3,
      'roundLimit',
      'redirectAtLimit',
    ]);
    expect(replayed.at(-1)).to.equal('assistant: Answer.');
  });

  it('end the turn with a message', async () => {
    const { ls, text, record, decisions, replayed } = await run(
      [state('invokeTools', () => ({ end: 'Not today.' }))],
      [['Sure.', CALL]],
    );
    expect([ls.runs, text, record.outcome, decisions]).to.deep.equal([
      [],
      'Sure.\n\nNot today.',
      'ended',
      mine({ end: true }),
    ]);
    expect(replayed.slice(1)).to.deep.equal([
      'user: [result] The call was not run.',
      'assistant: Not today.',
    ]);
  });

  it('keep data, which the same state reads in later turns', async () => {
    const count = state(
      'render',
      ({ turn }) => ({ data: { $mid: 2, source: '(', n: (turn.data?.n ?? 0) + 1 } }),
      { when: (turn) => turn.data?.n !== 2 },
    );
    const other = defineState({
      name: 'other',
      before: 'done',
      run: ({ turn }) => ({ data: turn.data === undefined ? 0 : false }),
    });
    const chat = chatWith(() => 'Ok', { states: [count, other] });
    const kept = [];
    for (let i = 0; i < 4; i++) {
      kept.push((await chat.send('Go')).record.decisions.map(({ data }) => data));
    }
    expect(kept).to.deep.equal([
      ['{"$mid":2,"source":"(","n":1}', '0'],
      ['{"$mid":2,"source":"(","n":2}', 'false'],
      ['false'],
      ['false'],
    ]);
    expect(chat.requests.at(-1).text).not.to.include('$mid');
  });
});

describe('a custom state', () => {
  it('runs in array order before its anchor, and only when it applies', async () => {
    const named = (name, before, when) => defineState({ name, before, when, run() {} });
    const { record } = await run([
      named('z', 'done'),
      named('no', 'render', () => false),
      named('b', 'render'),
      named('a', 'render'),
      named('r', 'request', (turn) => turn.rounds.length > 0),
    ]);
    expect(path(record)).to.equal(
      'start b a render request stream invokeTools rerender r request stream z done',
    );
    expect(record.transitions[1].event).to.equal('always');
  });

  it('before request is not run again for a retry, which sends the same request', async () => {
    const chat = chatWith([new Error('Request Failed: 500'), 'Ok'], {
      states: [state('request', () => ({ feedback: 'Context' }))],
    });
    await withoutWaiting(() => chat.send('Go'));
    expect(chat.requests.map(({ lines }) => lines)).to.deep.equal(
      Array(2).fill(['user: Go', 'user: Context']),
    );
  });

  it('gets a frozen turn, the request and the stream', async () => {
    let seen;
    const { text } = await run([
      state('invokeTools', (input) => void (seen = input).response.markdown('Note. ')),
    ]);
    expect(seen.turn.pendingCalls).to.deep.equal([
      { id: 'c1', name: 'ls', input: { a: 1 }, status: 'pending', result: '' },
    ]);
    expect([seen.request.prompt, seen.turn.tools[0].name, text]).to.deep.equal([
      'Go',
      'ls',
      'Note. Done.',
    ]);
    for (const part of [
      seen.turn,
      seen.turn.rounds,
      seen.turn.rounds[0].calls,
      seen.turn.pendingCalls[0].input,
    ]) {
      expect(part).to.be.frozen;
    }
  });

  it('can be any actor logic, such as a machine', async () => {
    const machine = createMachine({
      context: ({ input }) => ({ id: input.turn.pendingCalls[0].id }),
      initial: 'waiting',
      states: { waiting: { after: { 1: 'decided' } }, decided: { type: 'final' } },
      output: ({ context }) => ({ answer: { [context.id]: 'From a machine' } }),
    });
    expect(callsOf((await run([state('invokeTools', machine)])).record)[0].result).to.equal(
      'From a machine',
    );
    expect(
      (
        await run([
          state(
            'render',
            fromPromise(async () => ({ end: 'Promised' })),
          ),
        ])
      ).text,
    ).to.equal('Promised');
  });

  it('is reached by a cancel, through its token, its signal and its actor', async () => {
    const reached = [];
    const waits = ({ token, signal }) => {
      token.onCancellationRequested(() => reached.push('token'));
      signal.addEventListener('abort', () => reached.push('signal'));
      return never();
    };
    for (const body of [waits, fromCallback(() => () => reached.push('actor'))]) {
      const chat = chatWith([CALL], { tools: [tool('ls')], states: [state('invokeTools', body)] });
      const sending = chat.send('Go');
      await tick();
      chat.cancel();
      expect(path((await sending).record)).to.match(/mine cancelled$/);
    }
    expect(reached).to.deep.equal(['signal', 'token', 'actor']);
  });

  const fault = new Error('Broke');
  const throws = () => {
    throw fault;
  };
  for (const [what, broken, message] of [
    ['`run` throws', { run: throws }, 'failed: Broke'],
    ['its logic throws', { run: fromPromise(async () => throws()) }, 'failed: Broke'],
    ['`when` throws', { when: throws }, 'failed in "when": Broke'],
    ['`when` is async', { when: async () => false }, '"when" cannot be async'],
    [
      'it goes to an undeclared state',
      { run: () => ({ goto: 'done' }) },
      '"goto" must be among its redirects, [], but is "done"',
    ],
    [
      'it misspells a decision',
      { run: () => ({ rejects: {} }) },
      '"rejects" is none of the decisions',
    ],
    [
      'it names an unknown call',
      { run: () => ({ reject: { c2: 'No' } }) },
      '"c2", which is not the id of a pending call',
    ],
    [
      'it rewrites without saying so',
      { run: () => ({ rewrite: {} }) },
      'needs "rewritesResults: true"',
    ],
    ['it returns no object', { run: () => false }, 'its decision must be an object'],
  ]) {
    it(`fails the turn under its name when ${what}, and no tool runs`, async () => {
      const ls = tool('ls');
      const options = { tools: [ls], states: [state('invokeTools', () => {}, broken)] };
      expect((await rejection(chatWith([CALL], options).send('Go'))).message)
        .to.include('The custom state "mine"')
        .and.include(message);
      const { record } = await chatWith([CALL], { ...options, errorMode: 'result' }).send('Go');
      expect([path(record), ls.runs]).to.deep.equal(['render request stream mine failed', []]);
    });
  }
});
