import { expect } from 'chai';
import {
  defineState,
  getFollowups,
  HistoryMessages,
  sendChatParticipantRequest,
} from '../../../src';
import { createConversation, host, replayTurn } from '../../../src/testing';
import {
  chatWith,
  folderWith,
  path,
  prose,
  rejection,
  scripted,
  statuses,
  tool,
} from '../../support/chat';
import { renderMessages } from '../../support/render';

const where = () =>
  defineState({
    name: 'where',
    before: 'rerender',
    run: ({ choice }) =>
      choice
        ? { feedback: `Use ${choice}.` }
        : { pause: { message: 'Which one?', choices: ['Staging', 'Production'] } },
  });

/** A paused turn, and a way to go on from its history after JSON, with all objects new. */
async function paused(more = {}, send = {}) {
  const options = () => ({ tools: [tool('ls')], states: [where()], instructions: false, ...more });
  const first = chatWith([['Looking.', { call: 'ls' }]], options());
  const turn = await first.send('Deploy', send);
  const after = (script, changes, edit = () => {}) => {
    const history = JSON.parse(JSON.stringify(first.history));
    edit(history[1].result.metadata.turnRecord, history);
    const all = { ...options(), ...changes };
    return { ...chatWith(script, all, { history }), options: all };
  };
  return { ...turn, after };
}

const TURN = ['user: Deploy', 'assistant: Looking. [call ls {}]', 'user: [result] ls result'];

describe('a pause', () => {
  it('shows its message, ends the turn, and offers its choices', async () => {
    const { text, record, followups } = await paused();
    expect([text, record.outcome]).to.deep.equal(['Looking.\n\nWhich one?', 'paused']);
    expect(followups).to.deep.equal([{ prompt: 'Staging' }, { prompt: 'Production' }]);
  });

  it('goes on in its state, and neither this model nor a later one sees the message or the choice', async () => {
    const chat = (await paused()).after(['Deployed.', 'Yes.']);
    const { record, followups } = await chat.send('  production ');
    expect(path(record)).to.equal('$resume where rerender request stream done');
    expect([record.resumed, followups, chat.options.tools[0].runs]).to.deep.equal([
      { choice: 'Production' },
      [],
      [],
    ]);
    await chat.send('Sure?');
    expect(chat.requests.map(({ lines }) => lines)).to.deep.equal([
      [...TURN, 'user: Use Production.'],
      [...TURN, 'user: Use Production.', 'assistant: Deployed.', 'user: Sure?'],
    ]);
    const stored = chat.history.map(({ result }) => result?.metadata);
    expect(JSON.stringify(stored).match(/ls result/g)).to.have.length(1);
  });

  it('is one turn to the History element too, once it has gone on', async () => {
    const chat = (await paused()).after(['Deployed.']);
    await chat.send('Staging');
    const { texts } = await renderMessages(
      vscpp(HistoryMessages, { history: chat.history, replayToolCalls: true }),
    );
    expect(texts).to.deep.equal(['Deploy', 'Looking.', 'ls result', 'Use Staging.', 'Deployed.']);
  });

  it('has links that send a choice for this pause alone', async () => {
    const { text, after } = await paused({ participant: 'ops' }, { command: 'ship' });
    const [, query] =
      /\n\n\[Staging\]\(<command:workbench.action.chat.open\?(.*?)>\) · \[Production/.exec(text);
    const [, sent] = /^@ops \/ship (Staging \(\w+\))$/.exec(
      JSON.parse(decodeURIComponent(query))[0].query,
    );
    expect((await after(['Ok']).send(sent, { command: 'ship' })).record.resumed).to.deep.equal({
      choice: 'Staging',
    });
    expect((await after(['Ok']).send('Staging (old)')).record.resumed).to.equal(undefined);
  });

  it('has the command, the attachments and the counters back', async () => {
    const attachments = [folderWith({ 'a.txt': 'Attached' })('a.txt')];
    const chat = (await paused({ maxRounds: 1 }, { command: 'ship', attachments })).after([
      'Done.',
    ]);
    const { record } = await chat.send('Staging');
    expect(chat.requests[0].text).to.match(/Attached[^]*user: \/ship Deploy[^]*no more tools/);
    expect(record).to.include({ outcome: 'roundLimit', limit: 'rounds' });
  });

  it('has the model back that a state chose', async () => {
    const model = scripted(['Chosen.']);
    host.addModel(model);
    const pick = defineState({ name: 'pick', before: 'invokeTools', run: () => ({ model }) });
    expect(
      (await (await paused({ states: [pick, where()] })).after([]).send('Staging')).text,
    ).to.equal('Chosen.');
  });

  it('before failed still rejects with the fault, if the state then lets the turn fail', async () => {
    const pause = { message: 'Retry?', choices: ['No'] };
    const states = [
      defineState({
        name: 'ask',
        before: 'failed',
        run: ({ choice }) => (choice ? {} : { pause }),
      }),
    ];
    const chat = chatWith([{ fault: 'quota' }], { states });
    await chat.send('Go');
    expect((await rejection(chat.send('No'))).message).to.equal('Quota exceeded.');
  });

  it('is over when the next request is anything else', async () => {
    const chat = (await paused()).after(['Noon.', 'Which what?']);
    await chat.send('What time is it?');
    const { record } = await chat.send('Staging');
    expect(chat.requests[0].lines).to.deep.equal([
      ...TURN,
      'assistant: Which one?',
      'user: What time is it?',
    ]);
    expect(record.resumed).to.equal(undefined);
  });

  for (const [reason, changes, edit] of [
    ['the state "where" is gone', { states: [] }],
    [
      'its checkpoint is damaged',
      {},
      ({ paused }) => (paused.checkpoint = paused.checkpoint.slice(0, -1)),
    ],
    [
      'its checkpoint is damaged',
      {},
      ({ rounds }) => (rounds[0].calls[0].input = '{"force":true}'),
    ],
    ['its record is damaged', {}, (record) => (record.rounds = 5)],
    ['its start is not in the history', {}, (_record, history) => history.shift()],
  ]) {
    it(`becomes a new question, with a note, when ${reason}`, async () => {
      const chat = (await paused()).after(['Pardon?'], changes, edit);
      const { record } = await chat.send('Staging');
      expect(chat.requests[0].lines.at(-1)).to.equal('user: Staging');
      expect(record.notes[0]).to.include(reason);
    });
  }

  describe('beside a state that redacts', () => {
    const tools = [tool('ls', () => prose(100, 'secret'))];
    const redact = defineState({
      name: 'redact',
      before: 'rerender',
      rewritesResults: true,
      run: ({ turn }) => ({
        rewrite: { [turn.results[0].id]: turn.results[0].result.replaceAll('secret', '***') },
      }),
    });

    it('stores no result that the state has not seen', async () => {
      const { record, after } = await paused({ tools, states: [where(), redact] });
      expect(JSON.stringify(record)).not.to.include('secret');
      const chat = after(['Done.']);
      await chat.send('Staging');
      expect(chat.requests[0].text).to.include('withheld');
    });

    it('keeps what the state has redacted', async () => {
      const chat = (await paused({ tools, states: [redact, where()] })).after(['Done.']);
      await chat.send('Staging');
      expect(chat.requests[0].text).to.include(prose(100, 'secret').replaceAll('secret', '***'));
    });
  });

  it('replays, and so does its continuation, given the history', async () => {
    const { record, after } = await paused();
    const chat = after(['Deployed.']);
    expect((await replayTurn(record, chat.options)).difference).to.equal(undefined);
    const history = [...chat.history];
    const next = (await chat.send('Staging')).record;
    expect((await replayTurn(next, chat.options, { history })).difference).to.equal(undefined);
    expect((await rejection(replayTurn(next, chat.options))).message).to.include(
      'Pass the history',
    );
  });

  for (const pause of [
    { message: 'Hm?', choices: [] },
    { message: 'Hm?', choices: ['Yes', ' yes'] },
    'Hm?',
  ]) {
    it(`is refused with a reason for ${JSON.stringify(pause)}`, async () => {
      const states = [defineState({ name: 'bad', before: 'render', run: () => ({ pause }) })];
      expect((await rejection(chatWith([], { states }).send('Go'))).message).to.include(
        '"pause" must be { message, choices }',
      );
    });
  }
});

describe('Continue, after a limit', () => {
  it('goes on with the work so far', async () => {
    const ls = tool('ls');
    const chat = chatWith([{ call: 'ls' }, 'Not finished.', 'Finished.'], {
      tools: [ls],
      maxRounds: 1,
    });
    const { followups } = await chat.send('Go');
    const { record } = await chat.send(followups[0].prompt);
    expect(chat.requests[2].lines.slice(-3)).to.deep.equal([
      'user: [result] ls result',
      'assistant: Not finished.',
      'user: Continue',
    ]);
    expect([ls.runs.length, statuses(record), getFollowups({})]).to.deep.equal([1, [], []]);
  });
});

describe('a conversation', () => {
  it("keeps buttons, and asks the author's own provider for follow-ups", async () => {
    const button = { title: 'Open', command: 'open' };
    const handler = (request, context, stream, token) => {
      stream.button(button);
      return sendChatParticipantRequest(request, context, {}, token).result;
    };
    const followupProvider = { provideFollowups: () => [{ prompt: 'More' }] };
    const turn = await createConversation(handler, {
      model: scripted(['Ok']),
      followupProvider,
    }).send('Hi');
    expect([turn.buttons, turn.followups]).to.deep.equal([[button], [{ prompt: 'More' }]]);
  });
});
