import { expect } from 'chai';
import * as vscode from 'vscode';
import { z } from 'zod';
import {
  approveTools,
  createConversation,
  defineAgentTool,
  defineTool,
  runTurn,
} from '../../../src';
import { host } from '../../../src/testing';
import {
  chatWith,
  never,
  patched,
  rejection,
  scripted,
  statuses,
  tick,
  tool,
} from '../../support/chat';
import { answered, asked } from '../../support/history';
import { declareAndRegister, handlerWith, invoke } from '../../support/hosts';

const PAY = { call: 'pay', input: { sql: 'UPDATE accounts' } };
const QUOTA = vscode.LanguageModelError.Blocked('Over quota.');

function createPay(invoke = () => 'Paid.') {
  const runs = [];
  const pay = defineTool({
    name: 'pay',
    description: 'Pays.',
    needsApproval: true,
    describe: ({ sql }) => ({ language: 'sql', code: sql }),
    invoke: ({ input }) => (runs.push(input), invoke()),
  });
  return { pay, runs };
}

/** A participant's chat that has paused on a call of `pay`. `retry` gives it back as it was then. */
async function paused(script, { invoke, call = PAY, ...approval } = {}) {
  const { pay, runs } = createPay(invoke);
  const states = [approveTools({ ask: 'chat', ...approval })];
  const options = { participant: 'bank', tools: [pay], states };
  const chat = chatWith([call, ...script], options);
  const question = await chat.send('Pay');
  const history = [...chat.history];
  const retry = (script, ...more) => chatWith(script, options, { history: [...history, ...more] });
  return { chat, question, runs, retry };
}

describe('a turn that waits for approval', () => {
  it('ends in $paused, and goes on through $resume', async () => {
    const { chat, question } = await paused(['Done.']);
    expect([question.record.outcome, ...statuses(question.record)]).to.eql(['paused', 'waiting']);
    expect(question.record.transitions.at(-1).to).to.equal('$paused');
    const { record } = await chat.send('Allow');
    expect(record.transitions[0].to).to.equal('$resume');
  });

  it('is in $ask while a dialog is open', async () => {
    const entered = [];
    const onEvent = ({ state }) => state && entered.push(state);
    let during;
    host.answerDialogs(() => ((during = entered.at(-1)), 'Allow'));
    await chatWith([PAY, 'Done.'], { tools: [createPay().pay], onEvent }).send('Pay');
    expect(during).to.equal('$ask');
  });
});

describe('after Allow', () => {
  it('a reload and Retry, with no store, it asks again and says that it may have run', async () => {
    const { chat, runs, retry } = await paused(['Done.']);
    await chat.send('Allow');
    host.reset();
    const { text } = await retry([]).send('Allow');
    expect(text).to.match(/Allow this tool call\?[^]*may have run/);
    expect(runs).to.have.length(1);
  });

  for (const reply of ['Skip', 'What now?']) {
    it(`and Retry, "${reply}" runs nothing, and both are told that it ran once`, async () => {
      const { chat, runs, retry } = await paused(['Done.']);
      await chat.send('Allow');
      const again = retry(['Fine.']);
      await again.send('Allow');
      const { text } = await again.send(reply);
      expect(text).to.include('already run once').and.not.include('not run');
      expect(again.requests[0].text).to.include('already run once').and.not.include('not run');
      expect(runs).to.have.length(1);
    });
  }

  for (const [store, told] of [
    [undefined, 'may have run'],
    [host.createMemento(), 'has already run once'],
  ]) {
    it(`and a reload during the answer, the model is told that it ${told}`, async () => {
      const { chat, retry } = await paused(['Done.'], { store });
      await chat.send('Allow');
      host.reset();
      const reloaded = retry(['Yes.', 'Still.'], asked('Allow'), answered([], undefined));
      expect((await reloaded.send('Did it run?')).text).to.not.include('not run');
      host.reset();
      await reloaded.send('Sure?');
      for (const { text } of reloaded.requests) {
        expect(text).to.include(told).and.not.include('not run');
      }
    });
  }

  it('and a reload while the tool runs, a store says that it may have run', async () => {
    const { chat, runs, retry } = await paused([], { store: host.createMemento(), invoke: never });
    const sent = chat.send('Allow');
    while (!runs.length) await tick();
    host.reset();
    expect((await retry([]).send('Allow')).text).to.include('may have run');
    chat.cancel();
    await sent;
  });

  it('a model that fails gives its error, and that the call ran', async () => {
    const { chat } = await paused([QUOTA]);
    const { result } = await chat.send('Allow');
    expect(result.errorDetails.message).to.match(/quota[^]*these calls ran: pay/);
  });

  it('of a statement that failed, Retry says that it ran and failed', async () => {
    const invoke = () => Promise.reject(new Error('No such table.'));
    const { chat, retry } = await paused(['Sorry.'], { invoke });
    await chat.send('Allow');
    expect((await retry([]).send('Allow')).text).to.match(/already run once.*failed/);
  });

  it('a second click on its link is already answered, with no request', async () => {
    const { chat, question, runs } = await paused(['Done.', 'Hello.']);
    const [, link] = /"@bank (Allow \(\w+\))"/.exec(decodeURIComponent(question.text));
    await chat.send(link);
    expect((await chat.send(link)).text).to.include('Already answered');
    expect([chat.requests.length, runs.length]).to.deep.equal([2, 1]);
    await chat.send('Hi');
    expect(chat.requests[2].text).to.not.match(/Allow|Already answered/);
  });
});

describe('a sub-agent that runs a call and then fails', () => {
  it('has the outer model told which calls ran', async () => {
    const agent = defineAgentTool({
      name: 'clerk',
      description: 'Pays.',
      tools: [createPay().pay],
    });
    host.answerDialogs(() => 'Allow');
    const script = [{ call: 'clerk', input: { task: 'Pay.' } }, PAY, QUOTA, 'It was paid.'];
    const chat = chatWith(script, { tools: [agent] });
    await chat.send('Pay');
    expect(chat.requests.at(-1).lines.at(-1)).to.match(/quota[^]*these calls ran: pay/);
  });
});

describe('"Allow for this chat"', () => {
  it('reaches a turn that a tool runs, but not another conversation that it asks', async () => {
    const { pay, runs } = createPay();
    const other = createConversation(handlerWith({ tools: [pay] }), {
      model: scripted([PAY, 'Refused.']),
    });
    const define = (name, invoke) => defineTool({ name, description: name, invoke });
    const tools = [
      pay,
      define('inner', async () => (await runTurn({ question: 'Pay.', tools: [pay] })).text),
      define('other', async () => (await other.send('Pay.')).text),
    ];
    const answers = ['Allow for this chat', undefined];
    host.answerDialogs(() => answers.shift());
    const script = [PAY, { call: 'inner' }, PAY, 'Paid.', { call: 'other' }, 'Done.'];
    const states = [approveTools({ tools: ['pay'], remember: true })];
    await chatWith(script, { tools, states }).send('Pay');
    expect([runs.length, answers]).to.deep.equal([2, []]);
  });
});

describe('a DELETE after many lines', () => {
  const sql = (lines) => `${"UPDATE t SET a = 'b';\n".repeat(lines)}DELETE FROM t;`;
  const opened = () => vscode.workspace.textDocuments.map((one) => one.getText()).join();

  it('is in the chat, after 105', async () => {
    const { question } = await paused([], { call: { call: 'pay', input: { sql: sql(105) } } });
    expect(question.text).to.include(sql(105));
  });

  it('is one click away in the chat, beyond 50,000 characters', async () => {
    const call = { call: 'pay', input: { sql: sql(3000) } };
    const { chat, question, runs } = await paused(['Done.'], { call });
    expect(question.text).to.include('more characters');
    await chat.send('Show in Editor');
    expect([opened(), runs]).to.deep.equal([sql(3000), []]);
    await chat.send('Allow');
    expect(runs).to.have.length(1);
  });

  it('is one click away in a dialog, whose first button runs nothing', async () => {
    const { pay, runs } = createPay();
    const dialogs = [];
    host.answerDialogs((dialog) => (dialogs.push(dialog) === 1 ? dialog.items[0] : undefined));
    const call = { call: 'pay', input: { sql: sql(35) } };
    await chatWith([call, 'Not done.'], { tools: [pay] }).send('Pay');
    expect(dialogs[0].detail).to.include('more characters');
    expect([opened(), runs]).to.deep.equal([sql(35), []]);
    expect(dialogs[1].items).to.include('Allow');
  });
});

describe('a ledger', () => {
  for (const damage of ['', '{', '{}', '["ran"]', 7, null]) {
    it(`that is damaged to ${JSON.stringify(damage)} runs nothing, and asks again`, async () => {
      const store = host.createMemento();
      const { runs, retry } = await paused([], { store });
      expect(store.keys()).to.not.be.empty;
      for (const key of store.keys()) await store.update(key, damage);
      host.reset();
      const reloaded = retry(['Done.']);
      expect((await reloaded.send('Allow')).text).to.include('may have run');
      expect(runs).to.have.length(0);
      await reloaded.send('Allow');
      expect(runs).to.have.length(1);
    });
  }

  it('whose store saves a click after a reload', async () => {
    const { runs, retry } = await paused([], { store: host.createContext() });
    host.reset();
    expect((await retry(['Done.']).send('Allow')).text).to.equal('Done.');
    expect(runs).to.have.length(1);
  });

  it('that cannot note a run refuses it, as it would say "not run" after a reload', async () => {
    const store = host.createMemento();
    const { chat, runs } = await paused(['Not done.'], { store });
    const update = () => Promise.reject(new Error('The disk is full.'));
    await patched(store, { update }, () => chat.send('Allow'));
    expect(runs).to.have.length(0);
    expect(chat.requests[1].text).to.include('storage that keeps it from running twice has failed');
  });
});

const define = (name, invoke, more = {}) =>
  defineTool({ name, description: name, needsApproval: true, invoke, ...more });

describe('an Allow is for what was shown', () => {
  it('also after VS Code has shown the same call in another way, and that was skipped', async () => {
    let database = 'prod.db';
    const runs = [];
    const describe = () => `Changes ${database}`;
    declareAndRegister(define('pay', () => runs.push(database), { describe }));
    host.answerDialogs(() => 'Skip');
    await invoke('pay', PAY.input);
    database = 'test.db';
    host.answerDialogs(({ detail }) => {
      database = 'prod.db';
      return detail.includes('test') ? 'Allow' : undefined;
    });
    await rejection(invoke('pay', PAY.input));
    expect(runs).to.deep.equal([]);
  });

  for (const text of ['node_modules\n.env\ndist', '.env']) {
    it(`so a field is listed though the code ${JSON.stringify(text)} has its value`, async () => {
      const write = define('write', () => '', { describe: () => ({ language: '', code: text }) });
      const call = { call: 'write', input: { path: '.env', text } };
      const states = [approveTools({ ask: 'chat' })];
      const reply = await chatWith([call], { tools: [write], states }).send('Write');
      expect(reply.text).to.include('"path": ".env"');
    });
  }
});

describe('a tool whose own call of another is refused', () => {
  const inputSchema = z.object({ to: z.email() });
  for (const [why, mail] of [
    ['as not valid', define('mail', () => '', { inputSchema, needsApproval: false })],
    ['by the user', define('mail', () => '')],
  ]) {
    const send = (options, token) => mail.invoke({ ...options, input: { to: 'bob' } }, token);
    for (const [kind, pay] of [
      ['from defineTool', define('pay', send, { needsApproval: false })],
      ['that is plain', { name: 'pay', description: 'Pays.', invoke: send }],
    ]) {
      it(`${why} has run and failed, if it is one ${kind}`, async () => {
        const chat = chatWith([PAY, QUOTA], { tools: [pay] });
        const { result } = await chat.send('Pay');
        expect(chat.requests[1].lines.at(-1)).to.include('It had begun').and.not.include('not run');
        expect(result.errorDetails.message).to.include('ran and failed: pay');
      });
    }
  }
});

describe('needsApproval on a tool that defineTool did not make', () => {
  it('asks, in a turn and as a registered tool', async () => {
    const pay = tool('pay', undefined, { needsApproval: true });
    await chatWith([PAY, 'Not done.'], { tools: [pay] }).send('Pay');
    declareAndRegister(pay);
    await rejection(invoke('pay', { sql: 'x'.repeat(60_000) }));
    expect(pay.runs).to.deep.equal([]);
    host.answerDialogs(() => 'Allow');
    await chatWith([PAY, 'Done.'], { tools: [pay] }).send('Pay');
    expect(pay.runs).to.have.length(1);
  });
});
