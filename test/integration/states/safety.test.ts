import { expect } from 'chai';
import {
  approveTools,
  defineAgentTool,
  defineState,
  getPausedRequest,
  sendChatParticipantRequest,
} from '../../../src';
import { createConversation, host, replayTurn } from '../../../src/testing';
import {
  callsOf,
  chatWith,
  logged,
  rejection,
  scripted,
  statuses,
  tick,
  tool,
} from '../../support/chat';
import { answered, asked } from '../../support/history';
import released from '../../fixtures/records/e3f914b-two-approvals.json';

const WRITE = { call: 'write', input: { path: 'a' } };
const linkFor = (label, text) =>
  JSON.parse(
    decodeURIComponent(new RegExp(`\\[${label}\\]\\(<command:[^?]+\\?(.*?)>`).exec(text)[1]),
  )[0].query.replace(/^@\S+ /, '');

/** A chat that waits for the approval of a write. `retry` is another chat with the same history. */
async function waiting(script = [], approval = {}, round = WRITE) {
  const write = tool('write');
  const states = [approveTools({ ask: 'chat', ...approval })];
  const options = { tools: [write], states, participant: 'ops' };
  const chat = chatWith([round, ...script], options);
  const asked = await chat.send('Go');
  const saved = JSON.stringify(chat.history);
  const retry = () => chatWith(['Done again.'], options, { history: JSON.parse(saved) });
  return { chat, write, asked, options, retry };
}

describe('a state that approves a tool', () => {
  const gate = (run, more = {}) =>
    defineState({ name: 'gate', before: 'invokeTools', approves: ['write'], run, ...more });

  for (const [how, state] of [
    ['returns no allow', gate(() => ({}))],
    ['is passed by', gate(() => ({}), { when: () => false })],
  ]) {
    it(`keeps the call from running if it ${how}`, async () => {
      const [write, read] = [tool('write'), tool('read')];
      const options = { tools: [write, read], states: [state] };
      const { record } = await chatWith([[WRITE, { call: 'read' }], 'Ok'], options).send('Go');
      expect([write.runs, statuses(record)]).to.deep.equal([[], ['rejected', 'ok']]);
      expect(record.notes[0]).to.include('"gate" approves it, and did not list it in "allow"');
    });
  }

  it('cannot be jumped over', async () => {
    const write = tool('write');
    const at = (name, more) => defineState({ name, before: 'invokeTools', run() {}, ...more });
    const jump = at('jump', { redirects: ['after'], run: () => ({ goto: 'after' }) });
    const states = [jump, approveTools(), at('after')];
    const { record } = await chatWith([WRITE, 'Ok'], { tools: [write], states }).send('Go');
    expect([write.runs, statuses(record)]).to.deep.equal([[], ['rejected']]);
  });

  for (const [answer, runs] of [
    ['Allow', [{ path: 'b' }]],
    [undefined, []],
  ]) {
    it(`has allowed only the input that it saw: a later edit is asked about (${answer})`, async () => {
      const [write, shown] = [tool('write'), []];
      host.answerDialogs(({ detail }) => (shown.push(detail), answer));
      const redirect = defineState({
        name: 'redirect',
        before: 'invokeTools',
        run: ({ turn }) => ({ edit: { [turn.pendingCalls[0].id]: { path: 'b' } } }),
      });
      const states = [approveTools({ ask: () => true }), redirect];
      await chatWith([WRITE, 'Ok'], { tools: [write], states }).send('Go');
      expect([shown, write.runs]).to.deep.equal([['"path": "b"'], runs]);
    });
  }

  for (const slip of ['wirte', 'Write', 'writ']) {
    it(`asks about "write" when it names "${slip}", also in a sub-agent`, async () => {
      const [write, read, asked] = [tool('write'), tool('read'), []];
      const agent = defineAgentTool({ name: 'agent', description: 'Works.', tools: [write] });
      const states = [
        approveTools({ name: 'typo', tools: [slip], ask: ({ name }) => !asked.push(name) }),
      ];
      const inAgent = [{ call: 'agent', input: { task: 'Write' } }, WRITE, 'No.'];
      const chat = chatWith([[WRITE, { call: 'read' }], ...inAgent, 'Ok'], {
        tools: [write, read, agent],
        states,
      });
      await logged('warn', () => chat.send('Go'));
      expect([asked, write.runs, read.runs]).to.deep.equal([['write', 'write'], [], [{}]]);
    });
  }

  it('does not ask about a tool that is only named like another that it approves', async () => {
    const tools = [tool('set_x'), tool('get_x')];
    const states = [approveTools({ tools: ['set_x'] })];
    const { record } = await chatWith([{ call: 'get_x' }, 'Ok'], { tools, states }).send('Go');
    expect(statuses(record)).to.deep.equal(['ok']);
  });
});

describe('Retry, on a turn that went on from Allow', () => {
  it('asks again, says that the call ran, and runs it only on a new Allow', async () => {
    const { chat, write, retry } = await waiting(['Done.']);
    await chat.send('Allow');
    const again = retry();
    const { text, followups } = await again.send('Allow');
    expect(text).to.match(/Allow this tool call\?[^]*already run once[^]*"path": "a"/);
    expect([write.runs.length, again.requests.length, followups.length]).to.deep.equal([1, 0, 2]);
    expect((await again.send('Allow')).text).to.equal('Done again.');
    expect(write.runs).to.have.length(2);
    expect(again.requests[0].text.match(/call write/g)).to.have.length(1);
  });

  it('goes on at once if the call had not run', async () => {
    const { chat, write, retry } = await waiting(['Done.']);
    await chat.send('Skip');
    await retry().send('Allow');
    expect(write.runs).to.have.length(1);
  });

  it('asks about each call again, where they were asked one at a time', async () => {
    const round = [WRITE, { call: 'write', input: { path: 'b' } }];
    const { chat, write, options } = await waiting(['Done.'], { each: true }, round);
    await chat.send('Allow');
    const again = chatWith(['Done.'], options, { history: [...chat.history] });
    await chat.send('Allow');
    expect((await again.send('Allow')).text).to.include('"path": "a"');
    expect((await again.send('Allow')).text).to.include('"path": "b"');
    await again.send('Skip');
    expect(write.runs.map(({ path }) => path)).to.deep.equal(['a', 'b', 'a']);
  });

  it('runs the call once if two requests answer at the same time', async () => {
    const { write, retry } = await waiting();
    await Promise.all([retry().send('Allow'), retry().send('Allow')]);
    expect(write.runs).to.have.length(1);
  });

  it('is known after a reload, given a store', async () => {
    const { chat, write, retry } = await waiting(['Done.'], { store: host.createMemento() });
    await chat.send('Allow');
    host.reset();
    const { text } = await retry().send('Allow');
    expect([text.includes('already run once'), write.runs.length]).to.deep.equal([true, 1]);
  });

  it('is not what a replay is taken for', async () => {
    const { chat, options } = await waiting(['Done.'], { store: host.createMemento() });
    const history = [...chat.history];
    const { record } = await chat.send('Allow');
    expect((await replayTurn(record, options, { history })).difference).to.equal(undefined);
  });
});

describe('a reply to an approval', () => {
  it("that is an earlier one's link says so, and asks again with no request", async () => {
    const { chat, write, asked } = await waiting([{ call: 'write', input: { path: 'b' } }, 'Ok']);
    await new Promise((resolve) => setTimeout(resolve, 3));
    const oldLink = linkFor('Allow', asked.text);
    await chat.send(oldLink);
    const { text } = await chat.send(oldLink);
    expect(text).to.match(/link is for an earlier question[^]*"path": "b"/);
    expect([write.runs.length, chat.requests.length]).to.deep.equal([1, 2]);
    await chat.send(linkFor('Allow', text));
    expect(write.runs).to.deep.equal([{ path: 'a' }, { path: 'b' }]);
  });

  for (const [reply, runs] of [
    ['Allow.', 1],
    [' allow! ', 1],
    ['Allow?', 0],
    ['Allow: only a', 0],
    ["Don't allow.", 0],
  ]) {
    it(`${runs ? 'counts' : 'does not count'} as Allow if it is "${reply}"`, async () => {
      const { chat, write } = await waiting(['Ok']);
      await chat.send(reply);
      expect(write.runs).to.have.length(runs);
    });
  }

  it('that is another question begins with a line that the call was not run', async () => {
    const { chat } = await waiting(['Noon.', 'Yes.']);
    expect((await chat.send('What time is it?')).text).to.equal(
      '*The earlier request was dropped, so this was not run: write.*\n\nNoon.',
    );
    expect((await chat.send('Sure?')).text).to.equal('Yes.');
  });

  it('is asked for again if the description has changed', async () => {
    let exists = false;
    const describe = () => (exists ? 'This replaces a file.' : 'This creates a new file.');
    const { chat, write } = await waiting(['Done.'], { describe });
    exists = true;
    expect((await chat.send('Allow')).text).to.match(/has changed[^]*This replaces a file/);
    expect(write.runs).to.deep.equal([]);
    await chat.send('Allow');
    expect(write.runs).to.have.length(1);
  });

  it('is asked for again in a dialog too', async () => {
    const [write, shown] = [tool('write'), []];
    host.answerDialogs(({ detail }) => (shown.push(detail) === 1 ? 'Allow' : undefined));
    const states = [approveTools({ describe: () => (shown.length ? 'Replaces.' : 'Creates.') })];
    await chatWith([WRITE, 'Ok'], { tools: [write], states }).send('Go');
    expect([shown.map((one) => one.split('\n')[0]), write.runs]).to.deep.equal([
      ['Creates.', 'Replaces.'],
      [],
    ]);
  });

  for (const passes of ['request', 'paused']) {
    it(`gives a handler the command of the paused request (it passes on the ${passes} one)`, async () => {
      const [write, seen] = [tool('write'), []];
      const handler = (request, context, _stream, token) => {
        const paused = getPausedRequest(request, context) ?? request;
        seen.push([paused.command, paused.prompt]);
        const tools = paused.command === 'edit' ? [write] : [];
        const options = { tools, states: [approveTools({ ask: 'chat' })] };
        return sendChatParticipantRequest({ request, paused }[passes], context, options, token)
          .result;
      };
      const chat = createConversation(handler, { model: scripted([WRITE, 'Done.', 'What?']) });
      await chat.send('Fix it', { command: 'edit' });
      await chat.send('Allow');
      await chat.send('Allow');
      expect(seen).to.deep.equal([
        ['edit', 'Fix it'],
        ['edit', 'Fix it'],
        [undefined, 'Allow'],
      ]);
      expect(write.runs).to.have.length(1);
    });
  }
});

describe('several calls in one response', () => {
  it('run one after the other, in order, if they were approved', async () => {
    let file = '';
    const edit = tool('edit', async ({ add, ticks }) => {
      const before = file;
      for (let i = 0; i < ticks; i++) await tick();
      return (file = before + add);
    });
    const round = [
      { call: 'edit', input: { add: 'a', ticks: 3 } },
      { call: 'edit', input: { add: 'b', ticks: 1 } },
    ];
    const chat = chatWith([round, 'Ok'], {
      tools: [edit],
      states: [approveTools({ ask: 'chat' })],
    });
    await chat.send('Go');
    await chat.send('Allow');
    expect(file).to.equal('ab');
  });

  const twenty = (name) =>
    Array.from({ length: 20 }, (_, i) => ({
      call: name,
      input: i % 2 ? { a: 1, b: 2 } : { b: 2, a: 1 },
    }));

  it('run five times at most if they are the same, and the rest are told why', async () => {
    const roll = tool('roll');
    const { record } = await chatWith([twenty('roll'), 'Ok'], { tools: [roll] }).send('Go');
    expect(roll.runs).to.have.length(5);
    expect(callsOf(record)[19].result).to.match(/repeats an earlier one.*5 times at most/);
  });

  it('are still two, for two rolls of a die', async () => {
    const roll = tool('roll');
    await chatWith([twenty('roll').slice(0, 2), 'Ok'], { tools: [roll] }).send('Go');
    expect(roll.runs).to.have.length(2);
  });

  it('are asked about once and run once, if they are the same and need approval', async () => {
    const { chat, write, asked } = await waiting(['Ok'], {}, twenty('write'));
    expect(asked.text).to.include('Allow this tool call?');
    const { record } = await chat.send('Allow');
    expect(write.runs).to.have.length(1);
    expect(callsOf(record)[1].result).to.include('once, as it needs approval');
  });
});

describe('a state that fails while it sees results that are yet to be redacted', () => {
  const first = ({ turn }) => turn.results[0];
  for (const [how, more] of [
    ['in "run"', { run: (input) => JSON.parse(first(input).result) }],
    ['in "when"', { when: (turn) => JSON.parse(first({ turn }).result) }],
    ['by its decision', { run: (input) => ({ rewrite: [first(input).result] }) }],
  ]) {
    it(`${how} has the result only in the cause of its error`, async () => {
      const state = { name: 'redact', before: 'rerender', rewritesResults: true, run() {} };
      const options = {
        tools: [tool('env', () => 'password=hunter2')],
        states: [defineState({ ...state, ...more })],
      };
      const turn = await chatWith([{ call: 'env' }], options).send('Go');
      expect(turn.record.error).to.include('"redact" failed');
      expect(JSON.stringify(turn)).not.to.include('password');

      const throwing = chatWith([{ call: 'env' }], { ...options, errorMode: 'throw' });
      const error = await rejection(throwing.send('Go'));
      expect(error.message).not.to.include('password');
      expect(error.cause.message).to.include('password');
    });
  }
});

describe('one chat after another', () => {
  it('starts with its own copy of initialData', async () => {
    const seen = [];
    const log = defineState({
      name: 'log',
      before: 'done',
      initialData: [],
      run({ turn, request }) {
        turn.data.push(request.prompt);
        seen.push([...turn.data]);
        return { data: turn.data };
      },
    });
    const chat = chatWith(() => 'Ok', { states: [log] });
    await chat.send('One');
    await chat.send('Two');
    await chatWith(['Ok'], { states: [log] }).send('Other');
    expect(seen).to.deep.equal([['One'], ['One', 'Two'], ['Other']]);
  });
});

describe('a state that changes the tools', () => {
  it('has earlier calls go by the names that their tools have now', async () => {
    const [dotted, plain] = [tool('fs.read'), tool('fs_read')];
    const more = defineState({
      name: 'more',
      before: 'rerender',
      when: ({ rounds }) => rounds.length === 2,
      run: () => ({ tools: [dotted, plain] }),
    });
    const script = [{ call: 'fs_read' }, { call: 'fs_read' }, 'Ok'];
    const chat = chatWith(script, { tools: [dotted], states: [more] });
    await chat.send('Go');
    const { text, options } = chat.requests[2];
    const { name } = options.tools.find(({ description }) => description.includes('fs.read'));
    expect(name).not.to.equal('fs_read');
    expect(text.match(/(?<=\[call )\w+/g)).to.deep.equal([name, name]);
  });
});

describe('an approval that the release e3f914b left waiting', () => {
  it('asks once more, as it may have run, and then runs once only', async () => {
    const write = tool('write');
    const states = [
      approveTools({ name: 'policy', ask: () => true }),
      approveTools({ ask: 'chat', describe: () => 'This creates a file.' }),
    ];
    const history = [asked('Go'), answered(released.text, { turnRecord: released.record })];
    const open = () => chatWith(['Done.'], { tools: [write], states }, { history: [...history] });
    const chat = open();
    host.answerDialogs(() => 'Allow');
    expect((await chat.send('Allow')).text).to.include('may have run');
    expect((await chat.send('Allow')).text).to.equal('Done.');
    expect((await open().send('Allow')).text).to.include('has already run');
    expect(write.runs).to.deep.equal([{ path: 'a' }]);
  });
});
