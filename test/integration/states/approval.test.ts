import { expect } from 'chai';
import { z } from 'zod';
import { approveTools, defineState, defineTool, reviewAnswer } from '../../../src';
import { host, replayTurn } from '../../../src/testing';
import { sample } from '../../e2e/docs/samples';
import { callsOf, chatWith, logged, prose, statuses, tool } from '../../support/chat';

describe('approval in the chat', () => {
  const ROUND = [
    { call: 'read' },
    { call: 'write', input: { path: 'a' } },
    { call: 'write', input: { path: 'b' } },
  ];
  async function asked(round = ROUND, more = {}) {
    const [read, write] = [tool('read'), tool('write')];
    const options = {
      tools: [read, write],
      states: [approveTools({ tools: ['write'], ask: 'chat' })],
      ...more,
    };
    const chat = chatWith([round, 'Done.', 'Later.'], options);
    return { chat, read, write, options, ...(await chat.send('Go')) };
  }

  it('shows each call that needs it and what to type, and runs none yet', async () => {
    const { text, write, record } = await asked();
    expect(text).to.equal(
      '**Allow these 2 tool calls?**\n\n`write`\n\n- `"path": "a"`\n\n`write`\n\n- `"path": "b"`\n\nReply **Allow** to go ahead, or **Skip** to go on without. To say why, reply "Skip: your reason".',
    );
    expect([write.runs, statuses(record)]).to.deep.equal([[], Array(3).fill('waiting')]);
  });

  it('runs them once on Allow, and the record says that they were allowed', async () => {
    const { chat, write } = await asked();
    const { record } = await chat.send('allow');
    await chat.send('Allow');
    expect(write.runs).to.deep.equal([{ path: 'a' }, { path: 'b' }]);
    expect(callsOf(record).map(({ status, allowed }) => [status, allowed])).to.deep.equal([
      ['ok', undefined],
      ['ok', true],
      ['ok', true],
    ]);
    expect(chat.requests[2].text.match(/call write/g)).to.have.length(2);
  });

  it('runs only the other calls on Skip', async () => {
    const { chat, write } = await asked();
    expect([statuses((await chat.send('Skip')).record), write.runs]).to.deep.equal([
      ['ok', 'rejected', 'rejected'],
      [],
    ]);
  });

  it('runs a large input unchanged, though the record shrank, and says what it hides', async () => {
    const input = { content: prose(60_000), path: 'a' };
    const { chat, write, text, record } = await asked(
      { call: 'write', input },
      { maxRecordBytes: 8000 },
    );
    expect(text).to.match(/… \(\d+ more characters\)`\n- `"path": "a"`/);
    expect(JSON.stringify({ ...record, paused: undefined }).length).to.be.at.most(8000);
    await chat.send('Allow');
    expect(write.runs).to.deep.equal([input]);
  });

  it('runs no other tool of the same name than the one that a state had chosen', async () => {
    const dryRun = defineState({
      name: 'dryRun',
      before: 'render',
      run: () => ({ tools: [tool('write')] }),
    });
    const { chat, write } = await asked(
      { call: 'write' },
      { states: [dryRun, approveTools({ ask: 'chat' })] },
    );
    const { record } = await chat.send('Allow');
    expect([write.runs, statuses(record)]).to.deep.equal([[], ['unavailable']]);
    expect(record.notes[0]).to.include('gone after the pause: write');
  });

  it('is not passed by when the states change their order during a pause', async () => {
    const pause = { message: 'Ready?', choices: ['Yes'] };
    const ready = defineState({
      name: 'ready',
      before: 'invokeTools',
      run: ({ choice }) => (choice ? {} : { pause }),
    });
    const { chat, write, options } = await asked(
      { call: 'write' },
      { states: [ready, approveTools()] },
    );
    options.states = options.states.toReversed();
    expect((await chat.send('Yes')).record.notes[0]).to.include('has not seen its calls');
    expect(write.runs).to.deep.equal([]);
  });

  it('asks again if more needs approval than was shown', async () => {
    const { chat, read, options } = await asked();
    options.states = [approveTools({ ask: 'chat' })];
    expect((await chat.send('Allow')).text).to.include('these 3 tool calls');
    expect(read.runs).to.deep.equal([]);
    expect(statuses((await chat.send('Allow')).record)).to.deep.equal(['ok', 'ok', 'ok']);
  });

  it('does not run a call that became possible during the pause, about which nobody was asked', async () => {
    const states = [approveTools({ ask: 'chat' })];
    const { chat, options } = await asked([{ call: 'read' }, { call: 'wipe' }], { states });
    options.tools = [...options.tools, tool('wipe')];
    expect(statuses((await chat.send('Allow')).record)).to.deep.equal(['ok', 'unavailable']);
  });
});

describe('the question about a call', () => {
  async function shown(one, input) {
    let dialog;
    host.answerDialogs((given) => void (dialog = given));
    const turn = (ask) =>
      chatWith([{ call: one.name, input }, 'Done.'], {
        tools: [one],
        states: [approveTools({ ask })],
      }).send('Go');
    await turn();
    return { ...dialog, chat: (await turn('chat')).text };
  }

  it('holds the defaults that will run', async () => {
    const inputSchema = z.object({ table: z.string(), cascade: z.boolean().default(true) });
    const { detail } = await shown(
      defineTool({ name: 'drop', description: '', inputSchema, invoke: () => '' }),
      { table: 't' },
    );
    expect(detail).to.equal('"table": "t"\n"cascade": true');
  });

  it('gives the room of short fields to a long one', async () => {
    const command = 'x'.repeat(420);
    expect((await shown(tool('run'), { a: 1, b: 2, command, d: 4, e: 5 })).detail).to.include(
      `"${command}"\n"d": 4\n"e": 5`,
    );
  });

  it('stays within its limit for 300 fields, in a dialog, and is whole in the chat', async () => {
    const input = Object.fromEntries(
      Array.from({ length: 300 }, (_, i) => [`field${i}`, 'v'.repeat(i)]),
    );
    const { detail, chat } = await shown(tool('run'), input);
    expect(detail.length).to.be.at.most(1500);
    expect(detail).to.match(/^This is only a part[^]*\(\d+ more characters\)$/);
    expect(chat).to.include(`"field299": "${input.field299}"`);
  });

  it('shows what is invisible, and markdown as text', async () => {
    const { message, detail, chat } = await shown(tool('a\u202e\n*b*'), {
      'k\u200b': '`[x](y)`\n\u{e0041}',
    });
    const field = '"k\\u200b": "`[x](y)`\\n\\udb40\\udc41"';
    expect([message, detail]).to.deep.equal(['Run the tool "a\\u202e\\n*b*"?', field]);
    expect(chat).to.include('`a\\u202e\\n*b*`').and.include(`- \`\` ${field} \`\`\n`);
  });
});

describe('a call that cannot run', () => {
  const write = () =>
    tool('write', undefined, { inputSchema: { properties: { n: { type: 'number' } } } });
  const script = () => [
    [{ call: 'write', id: 'c', input: { n: 'many' } }, { call: 'gone' }],
    'Done.',
  ];
  const mend = defineState({
    name: 'mend',
    before: 'invokeTools',
    run: ({ turn }) => (turn.pendingCalls[0].problem ? { edit: { c: { n: 1 } } } : {}),
  });
  async function run(order) {
    const [one, asked] = [write(), []];
    const approve = approveTools({ ask: ({ input }) => asked.push(input) > 0 });
    const { record } = await chatWith(script(), { tools: [one], states: order(approve) }).send(
      'Go',
    );
    return { record, outcome: [asked, one.runs, statuses(record)] };
  }

  it('is no question for the user', async () => {
    expect((await run((approve) => [approve])).outcome).to.deep.equal([
      [],
      [],
      ['invalid', 'unavailable'],
    ]);
  });

  it('is asked about once an earlier state has mended it', async () => {
    expect((await run((approve) => [mend, approve])).outcome).to.deep.equal([
      [{ n: 1 }],
      [{ n: 1 }],
      ['ok', 'unavailable'],
    ]);
  });

  it('does not run unasked behind a state that wraps the approval', async () => {
    const wrapped = (base) =>
      defineState({
        name: 'wrapped',
        before: 'invokeTools',
        when: (turn) => base.when(turn),
        run: (input) => base.run(input),
      });
    expect((await run((approve) => [wrapped(approve), mend])).outcome).to.deep.equal([
      [],
      [],
      ['rejected', 'unavailable'],
    ]);
  });

  it('does not run unasked when a later state mends it', async () => {
    const { record, outcome } = await run((approve) => [approve, mend]);
    expect(outcome).to.deep.equal([[], [], ['rejected', 'unavailable']]);
    expect(record.notes[0]).to.include('"mend" changed it after "approveTools"');
  });
});

describe('a name among the tools to approve that no tool has', () => {
  it('gives one warning, and a note in each record', async () => {
    const chat = chatWith(() => 'Ok', {
      tools: [tool('read'), tool('write')],
      states: [approveTools({ tools: ['wirte'] })],
    });
    const notes = [];
    const warnings = await logged('warn', async () => {
      for (const question of ['One', 'Two']) {
        notes.push(...(await chat.send(question)).record.notes);
      }
    });
    const note =
      'The state "approveTools" approves "wirte", but no tool has that name. The nearest name is "write".';
    expect([notes, warnings]).to.deep.equal([[note, note], [`chat-turn-machine: ${note}`]]);
  });
});

describe('reviewAnswer with no retries left', () => {
  it('still reviews, and notes why the answer failed', async () => {
    const states = [reviewAnswer({ review: () => 'No source.', maxRetries: 0 })];
    const { record } = await chatWith(['Trust me.'], { states }).send('Go');
    expect(record.notes).to.deep.equal([
      'The answer stands, though it failed "reviewAnswer": No source.',
    ]);
  });
});

describe('a turn that was redacted', () => {
  const holdsKey = (turn) => turn.results.some(({ result }) => result.includes('sk-'));
  for (const when of [undefined, holdsKey]) {
    it(`replays with no difference, ${when ? 'with' : 'without'} a condition on the state`, async () => {
      const options = {
        tools: [tool('env', () => 'sk-abcdefghijklmnopqrstu')],
        states: [{ ...sample('redact'), when }],
      };
      const { record } = await chatWith([{ call: 'env' }, 'Done.'], options).send('Go');
      expect([
        callsOf(record)[0].result,
        (await replayTurn(record, options)).difference,
      ]).to.deep.equal(['[redacted]', undefined]);
    });
  }
});
