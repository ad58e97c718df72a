import { expect } from 'chai';
import * as vscode from 'vscode';
import { defineState, getTurnRecord } from '../../../src';
import {
  callsOf,
  chatWith,
  never,
  patched,
  path,
  rejection,
  scripted,
  start,
  statuses,
  tick,
  tool,
  withoutWaiting,
} from '../../support/chat';

const named = (name) => Object.assign(new Error('Sorry.'), { name });

describe('a fault of the model', () => {
  for (const fault of [
    new Error('Response contained no choices.'),
    new Error('Request Failed: 503 upstream'),
    new Error('Server error. Stream terminated'),
    Object.assign(new Error('read'), { code: 'ECONNRESET' }),
    Object.assign(new Error('Bad gateway'), { status: 502 }),
  ]) {
    it(`is retried through backoff, with no tool run again: ${fault.message}`, async () => {
      const ls = tool('ls');
      const chat = chatWith([{ call: 'ls' }, [{ call: 'ls' }, fault], 'Done.'], { tools: [ls] });
      let turn;
      expect(await withoutWaiting(async () => (turn = await chat.send('Go')))).to.deep.equal([500]);
      expect(path(turn.record)).to.match(/rerender request stream backoff request stream done$/);
      expect(turn.record.transitions.find(({ to }) => to === 'backoff').guard).to.equal('canRetry');
      expect(turn.progress).to.include('The request failed. Trying again…');
      expect(ls.runs).to.have.length(1);
      expect(chat.requests[2].lines).to.deep.equal(chat.requests[1].lines);
    });
  }

  it('is retried as often as `retries` says, for each request, with longer waits', async () => {
    const fault = new Error('Request Failed: 500');
    const chat = chatWith([fault, { call: 'ls' }, fault, fault, fault], { tools: [tool('ls')] });
    let turn;
    expect(await withoutWaiting(async () => (turn = await chat.send('Go')))).to.deep.equal([
      500, 500, 1000,
    ]);
    expect(turn.record.outcome).to.equal('failed');
    expect(await rejection(chatWith([fault], { retries: 0 }).send('Go'))).to.equal(fault);
  });

  it('keeps the text that was shown when no retry is left', async () => {
    const chat = chatWith([['Half', new Error('Server error. Stream terminated')]], {
      retries: 0,
      errorMode: 'result',
    });
    const { text, record } = await chat.send('Go');
    expect([text, record.rounds[0].text]).to.deep.equal(['Half', 'Half']);
    expect(path(record)).to.equal('render request stream failed');
  });

  for (const [fault, advice, filtered] of [
    [named('ChatQuotaExceeded'), /quota/],
    [vscode.LanguageModelError.NoPermissions('No.'), /no permission/],
    [vscode.LanguageModelError.Blocked('No.'), /blocked/],
    [new Error('Response got filtered.'), /rephrasing/, true],
    [new Error('filtered as off_topic by intent classifier'), /rephrasing/, true],
    [new Error('Response too long.'), /length limit/],
    [
      new Error('Request Failed: 400 {"message":"server error in tools[0]"}'),
      /refused the request/,
    ],
  ]) {
    it(`is not retried, and gets advice: ${advice.source}, for ${fault.message}`, async () => {
      const chat = chatWith([fault], { errorMode: 'result' });
      const { errorDetails } = (await chat.send('Go')).result;
      expect(errorDetails.message).to.match(advice);
      expect(errorDetails.responseIsFiltered).to.equal(filtered);
      expect(chat.requests).to.have.length(1);
    });
  }

  it('stays text in the message that the user sees', async () => {
    const chat = chatWith([new Error('![x](http://a) <b>\n# $(zap)')], { errorMode: 'result' });
    expect((await chat.send('Go')).result.errorDetails.message).to.equal(
      '!\\[x\\](http://a) \\<b\\> # \\$(zap)',
    );
  });

  it('rejects with the very error before a tool has started, and so does the stream', async () => {
    for (const fault of [new Error('Mine'), { not: 'an Error' }]) {
      const turn = start(scripted(() => Promise.reject(fault)));
      expect(await rejection(turn.result)).to.equal(fault);
      expect(await rejection(turn.stream[Symbol.asyncIterator]().next())).to.equal(fault);
    }
  });

  it('resolves with the record after a tool has started, unless told to throw', async () => {
    const fault = new Error('Mine');
    const script = [{ call: 'ls' }, fault];
    const { result, record } = await chatWith(script, { tools: [tool('ls')] }).send('Go');
    expect(result.errorDetails.message).to.equal('Mine\n\nBefore that, these calls ran: ls.');
    expect(record).to.include({ outcome: 'failed', error: 'Mine' });
    expect(statuses(record)).to.deep.equal(['ok']);
    expect(
      await rejection(chatWith(script, { tools: [tool('ls')], errorMode: 'throw' }).send('Go')),
    ).to.equal(fault);
  });

  it('causes no unhandled rejection when nobody reads the result or the stream', async () => {
    const model = scripted([new Error('Mine')]);
    start(model);
    await tick();
    expect(model.requests).to.have.length(1);
  });
});

describe('thinking', () => {
  const thinking = (...args) => new vscode.LanguageModelThinkingPart(...args);
  const script = () => [
    [thinking('Let me '), thinking('look.', 'th1', { signature: 's' }), { call: 'ls' }],
    'Done.',
    'Next.',
  ];

  it('is never shown, and goes back as one part within the turn alone', async () => {
    const chat = chatWith(script(), { tools: [tool('ls')] });
    const { text, record } = await chat.send('Go');
    expect(text).to.equal('Done.');
    expect(JSON.stringify(record)).not.to.include('look');
    expect(chat.requests[1].messages[2].content[0]).to.deep.equal(
      thinking('Let me look.', 'th1', { signature: 's' }),
    );
    await chat.send('More');
    expect(chat.requests[2].text).not.to.include('[thinking]');
  });

  it('does not go to another model', async () => {
    const model = scripted(['Other.']);
    const states = [defineState({ name: 'swap', before: 'rerender', run: () => ({ model }) })];
    await chatWith(script(), { tools: [tool('ls')], states }).send('Go');
    expect(model.requests[0].lines[2]).to.equal('assistant: [call ls {}]');
  });

  it('is dropped by a host without the class', async () => {
    const chat = chatWith(script(), { tools: [tool('ls')] });
    await patched(require('vscode'), { LanguageModelThinkingPart: undefined }, () =>
      chat.send('Go'),
    );
    expect(chat.requests[1].lines[2]).to.equal('assistant: [call ls {}]');
  });
});

describe('cancelling', () => {
  it('before the start asks no model', async () => {
    const source = new vscode.CancellationTokenSource();
    source.cancel();
    const model = scripted([]);
    expect(path(getTurnRecord(await start(model, {}, source.token).result))).to.equal(
      'render cancelled',
    );
    await tick();
    expect(model.requests).to.deep.equal([]);
  });

  for (const state of ['render', 'request', 'stream', 'invokeTools', 'rerender', 'backoff']) {
    it(`in ${state} resolves, and nothing new starts`, async () => {
      const ls = tool('ls');
      let before;
      const inspect = ({ snapshot, type }) => {
        if (type !== '@xstate.snapshot' || snapshot.value !== state) return;
        before = [chat.requests.length, ls.runs.length];
        chat.cancel();
      };
      const chat = chatWith([{ call: 'ls' }, new Error('Request Failed: 500')], {
        tools: [ls],
        inspect,
      });
      const { record } = await chat.send('Go');
      await tick();
      expect(path(record)).to.match(new RegExp(`${state} cancelled$`));
      expect([chat.requests.length, ls.runs.length]).to.deep.equal(before);
    });
  }

  it("while a tool hangs fires its token, and keeps the finished calls' results", async () => {
    let token;
    const hang = tool(
      'hang',
      (_input, given) => ((token = given), setImmediate(chat.cancel), never()),
    );
    const late = tool('late');
    const options = { tools: [tool('ls'), hang, late], toolConcurrency: 1 };
    const chat = chatWith([[{ call: 'ls' }, { call: 'hang' }, { call: 'late' }], 'Next.'], options);
    const { record } = await chat.send('Go');
    expect(record.outcome).to.equal('cancelled');
    expect(statuses(record)).to.deep.equal(['ok', 'cancelled', 'cancelled']);
    expect(callsOf(record).map((call) => 'duration' in call)).to.deep.equal([true, true, false]);
    expect([token.isCancellationRequested, late.runs.length]).to.deep.equal([true, 0]);

    await chat.send('And?');
    expect(chat.requests[1].lines.slice(3)).to.deep.equal([
      'user: [result] ls result',
      'user: [result] The call did not finish, so it has no result. It may have run, in whole or in part.',
      'user: [result] The call was not run.',
      'user: And?',
    ]);
  });

  it('keeps the partial text, and stops reading a provider that ignores the token', async () => {
    let produced = 0;
    async function* reply() {
      for (;;) {
        yield `${++produced} `;
        if (produced === 2) chat.cancel();
        await tick();
      }
    }
    const chat = chatWith([reply()]);
    const { record } = await chat.send('Go');
    for (let i = 0; i < 5; i++) await tick();
    expect([record.rounds[0].text, produced]).to.deep.equal(['1 2 ', 3]);
    expect(chat.requests[0].token.isCancellationRequested).to.equal(true);
  });
});
