import { expect } from 'chai';
import * as vscode from 'vscode';
import { defineState, fallBackTo } from '../../../src';
import { replayTurn } from '../../../src/testing';
import {
  chatWith,
  never,
  path,
  PNG,
  prose,
  result,
  scripted,
  start,
  tick,
  tool,
  withoutWaiting,
} from '../../support/chat';
import { earlierTurns } from '../../support/history';

/** One turn with no waiting, which must also replay with no difference. */
async function run(script, options = {}, modelOptions = {}, send = {}) {
  const chat = chatWith(script, { errorMode: 'result', ...options }, modelOptions);
  let turn;
  const waits = await withoutWaiting(async () => (turn = await chat.send('Go', send)));
  const replay = await replayTurn(turn.record, options, { toolReferences: send.toolReferences });
  expect(replay.difference?.message).to.equal(undefined);
  expect(replay.record.rounds.map(({ text }) => text)).to.deep.equal(
    turn.record.rounds.map(({ text }) => text),
  );
  return { ...chat, ...turn, waits };
}

const OUTAGE = { fault: 'outage' };

describe('a retry', () => {
  it('waits longer for a rate limit, or as long as it says, up to a minute', async () => {
    const limited = (waitMs) => ({ fault: 'rateLimit', waitMs });
    const { waits, text, progress, record } = await run(
      [limited(), limited(), limited(1500), limited(600_000), 'Ok'],
      { retries: 4 },
    );
    expect([waits, text]).to.deep.equal([[5000, 10_000, 1500, 60_000], 'Ok']);
    expect(progress[0]).to.equal('The model is rate limited. Trying again…');
    expect(record.faults.map(({ kind }) => kind)).to.deep.equal(Array(4).fill('rateLimit'));
  });

  for (const fault of [
    'quota',
    'permission',
    'unavailable',
    'filtered',
    'tooLong',
    'refused',
    'other',
  ]) {
    it(`is not made for ${fault}`, async () => {
      const { requests, record } = await run([{ fault }]);
      expect([requests.length, record.outcome, record.faults[0].kind]).to.deep.equal([
        1,
        'failed',
        fault,
      ]);
    });
  }

  it('follows a stall, whose request is cancelled', async () => {
    const { text, requests, record } = await run([['It is', { fault: 'stalled' }], ' late.'], {
      stallTimeoutMs: 20,
    });
    expect([text, record.faults[0].kind]).to.deep.equal(['It is late.', 'stalled']);
    expect(requests.map(({ token }) => token.isCancellationRequested)).to.deep.equal([true, false]);
  });

  it('is not made while the model waits for consent', async () => {
    const slow = () => new Promise((resolve) => setTimeout(resolve, 60, 'Ok'));
    const { record } = await chatWith(slow, { stallTimeoutMs: 10 }).send('Go');
    expect(path(record)).to.equal('render request stream done');
  });

  it('follows a request that is never answered, once consent is settled', async () => {
    const script = (_, index) => (index === 1 ? never() : 'Ok');
    const chat = chatWith(script, { stallTimeoutMs: 10 });
    await chat.send('One');
    let turn;
    await withoutWaiting(async () => (turn = await chat.send('Two')));
    expect(path(turn.record)).to.equal('render request backoff request stream done');
    expect(turn.record.faults[0].kind).to.equal('stalled');
    expect(chat.requests[1].token.isCancellationRequested).to.equal(true);
  });

  it('ends on Stop, however long the wait', async () => {
    const chat = chatWith([{ fault: 'rateLimit', waitMs: 60_000 }]);
    const sending = chat.send('Go');
    await tick();
    chat.cancel();
    expect(path((await sending).record)).to.match(/backoff cancelled$/);
  });
});

describe('a response that breaks off', () => {
  const FIRST = 'The heron stands in the water, and';
  for (const [what, second, whole = `${FIRST} waits.`] of [
    ['goes on', [' waits.']],
    ['starts over', ['The heron', ' stands in the water,', ' and wa', 'its.']],
    ['repeats its last words', [' the water', ', and waits.'], `${FIRST} the water, and waits.`],
    ['begins alike, by chance', ['The', ' end.'], `${FIRST}The end.`],
    [
      'begins a line alike',
      ['The heron stands in the wind.'],
      `${FIRST}The heron stands in the wind.`,
    ],
    ['has nothing to add', [], FIRST],
  ]) {
    it(`is one answer when the model ${what}`, async () => {
      const { text, record, requests } = await run([[FIRST, OUTAGE], second]);
      expect([text, record.rounds.map((round) => round.text)]).to.deep.equal([whole, [whole]]);
      expect(requests[1].lines[1]).to.equal(`assistant: ${FIRST}`);
      expect(requests[1].lines[2]).to.include('broke off');
    });
  }

  it('says in the record that a restart was left out', async () => {
    const { text, record } = await run([['It is', ' tall', OUTAGE], 'It is tall.']);
    expect([text, record.notes.length]).to.deep.equal(['It is tall.', 1]);
  });

  for (const [first, second] of [
    ['1', '1 files'],
    ['*', '*Bold**'],
    ['retry();\n', 'retry();\nstop();\n'],
    ['The heron is tall. It stands', 'The heron is tall. It waits.'],
  ]) {
    it(`loses nothing when ${JSON.stringify(first)} goes on with ${JSON.stringify(second)}`, async () => {
      expect((await run([[first, OUTAGE], second])).text).to.equal(first + second);
    });
  }

  it('loses nothing of code that repeats its lines, wherever it breaks', async () => {
    const line = '  press("Tab");\n';
    const code = `\`\`\`js\n${line.repeat(3)}  save();\n${line.repeat(3)}\`\`\`\n`;
    await withoutWaiting(async () => {
      for (let at = 1; at < code.length; at++) {
        const script = [[code.slice(0, at), OUTAGE], code.slice(at).match(/[^]{1,7}/g)];
        expect((await chatWith(script).send('Go')).text).to.equal(code);
      }
    });
  });

  it('runs no call that came before the break', async () => {
    const ls = tool('ls');
    await run([['A', { call: 'ls' }, OUTAGE], ['B', OUTAGE], ['C', { call: 'ls' }], 'Done.'], {
      tools: [ls],
    });
    expect(ls.runs).to.have.length(1);
  });
});

describe('an empty response', () => {
  const EMPTY = { fault: 'empty' };

  it('is asked for again', async () => {
    expect((await run([EMPTY, 'Ok'])).text).to.equal('Ok');
  });

  it('is asked for again only once, and then the user is told', async () => {
    const { text, record, requests } = await run(() => EMPTY, { retries: 5 });
    expect([requests.length, record.notes]).to.deep.equal([
      2,
      ['The model gave an empty response.'],
    ]);
    expect(text).to.include('gave no answer');
  });
});

describe('a repair', () => {
  const script = ({ lines }) =>
    /result/.test(lines.slice(-3).join()) ? 'Done.' : { call: 'shot' };
  const shot = () =>
    tool('shot', () => result('A pixel', new vscode.LanguageModelDataPart(PNG, 'image/png')));

  for (const [repair, rule = true] of [
    ['window', 3000],
    ['noImages'],
    ['alternates'],
    ['closing'],
    ['shortIds'],
    ['asksInWords'],
  ]) {
    it(`for ${repair} spends no retry, and the next turn needs no refused request`, async () => {
      const options = { tools: [shot()], prompt: 'Persona', retries: 0 };
      const send = { toolReferences: ['shot'] };
      const chat = await run(
        script,
        options,
        { rules: { [repair]: rule }, history: earlierTurns(40, 1000) },
        send,
      );
      expect([chat.text, chat.waits]).to.deep.equal(['Done.', []]);
      expect(chat.record.faults.map((fault) => fault.repair)).to.deep.equal([repair]);
      expect(chat.record.transitions.filter(({ guard }) => guard === 'canRepair')).to.have.length(
        1,
      );

      const { record } = await chat.send('Again', send);
      expect([record.outcome, record.faults]).to.deep.equal(['answered', undefined]);
      expect(record.notes.join()).to.include('Since one was refused');
    });
  }

  it('finds the window by steps when the provider names no figures', async () => {
    const small = ({ text }) =>
      text.length > 12_000 ? new Error('Message exceeds token limit.') : 'Ok';
    const { text, record } = await run(small, {}, { history: earlierTurns(100, 1000) });
    expect([text, record.faults.length > 1]).to.deep.equal(['Ok', true]);
  });

  for (const words of [
    'prompt is too long: 41828 tokens > 20000 maximum',
    'roles must alternate user and assistant',
  ]) {
    it(`that never helps ends, and is not remembered: ${words}`, async () => {
      let refusing = true;
      const reply = () => (refusing ? new Error(`Request Failed: 400 ${words}`) : 'Ok');
      const chat = chatWith(reply, { errorMode: 'result' }, { history: earlierTurns(100, 1000) });
      expect((await chat.send('Go')).record.outcome).to.equal('failed');
      expect(chat.requests.length).to.be.within(2, 9);
      refusing = false;
      expect((await chat.send('Again')).record.notes).to.equal(undefined);
    });
  }

  it('is remembered for the last 100 models', async () => {
    const model = scripted(() => 'Ok', { rules: { alternates: true } });
    const countFaults = async () => {
      const { record } = await chatWith([], { model, prompt: 'Be brief.' }).send('Go');
      return record.faults?.length ?? 0;
    };
    const useOthers = async (count) => {
      for (let i = 0; i < count; i++) await start(scripted(['Ok'])).result;
    };
    expect(await countFaults()).to.equal(1);
    await useOthers(99);
    expect(await countFaults()).to.equal(0);
    await useOthers(100);
    expect(await countFaults()).to.equal(1);
  });
});

describe('a state before failed', () => {
  it('sees the fault, and may end the turn or let it fail', async () => {
    const apology = defineState({
      name: 'sorry',
      before: 'failed',
      run: ({ turn: { fault } }) =>
        fault.kind === 'quota' ? { end: `Sorry: ${fault.kind}` } : undefined,
    });
    expect((await run([{ fault: 'quota' }], { states: [apology] })).text).to.equal('Sorry: quota');
    const { record, result } = await run([{ fault: 'refused' }], { states: [apology] });
    expect(path(record)).to.equal('render request stream sorry failed');
    expect(result.errorDetails.message).to.include('refused the request');
  });

  it("is not entered for another state's error", async () => {
    const states = [
      defineState({
        name: 'broken',
        before: 'done',
        run: () => Promise.reject(new Error('Server error')),
      }),
      defineState({ name: 'sorry', before: 'failed', run() {} }),
    ];
    expect(path((await run(['Ok'], { states })).record)).to.equal(
      'render request stream broken failed',
    );
  });

  it('redirects only so often', async () => {
    const again = defineState({
      name: 'again',
      before: 'failed',
      redirects: ['request'],
      run: () => ({ goto: 'request' }),
    });
    const { requests, record } = await run(() => ({ fault: 'quota' }), {
      states: [again],
      maxRounds: Infinity,
    });
    expect([requests.length, record.outcome]).to.deep.equal([11, 'failed']);
  });
});

describe('fallBackTo', () => {
  it('has the next model finish the turn, and runs no call again', async () => {
    const insert = tool('insert');
    const [second, third] = [
      scripted([{ fault: 'unavailable' }], { id: 'second' }),
      scripted(['Inserted.'], { id: 'third' }),
    ];
    const options = { tools: [insert], states: [fallBackTo([second, third])], maxRounds: 2 };
    const { text, record } = await run([{ call: 'insert' }, { fault: 'quota' }], options, {
      id: 'first',
    });
    expect(text).to.equal(
      '*first failed, so second goes on.*\n\n*second failed, so third goes on.*\n\nInserted.',
    );
    expect([insert.runs.length, record.outcome]).to.deep.equal([1, 'answered']);
    expect(record.rounds.map(({ model }) => model)).to.deep.equal(['first', 'third']);
    expect(third.requests[0].lines.at(-1)).to.equal('user: [result] insert result');
  });

  it('tries each model once in a turn, and all of them again in the next', async () => {
    const other = scripted(() => ({ fault: 'quota' }));
    const states = [fallBackTo(() => [chat.model, other])];
    const chat = chatWith(() => ({ fault: 'quota' }), { states, errorMode: 'result' });
    for (const question of ['One', 'Two']) {
      expect((await chat.send(question)).record.notes.at(-1)).to.include('found no model');
    }
    expect([chat.requests.length, other.requests.length]).to.deep.equal([2, 2]);
  });

  it("does not hold one vendor's repairs against another's model of the same id", async () => {
    const other = scripted(['Other.'], { id: 'gpt', vendor: 'b' });
    const chat = chatWith(
      [],
      { states: [fallBackTo([other])] },
      { id: 'gpt', vendor: 'a', rules: { window: 100 } },
    );
    expect((await chat.send(prose(5000))).text).to.match(/Other\.$/);
    expect(chat.parts[0].value).to.include('failed, so');
  });

  it('gives a question that is too large to a larger model', async () => {
    const chat = chatWith(
      [],
      { states: [fallBackTo([scripted(['Large.'])])] },
      { maxInputTokens: 200 },
    );
    expect((await chat.send(prose(5000))).text).to.match(/Large\.$/);
  });

  for (const fault of ['filtered', 'permission']) {
    it(`does not go round ${fault}`, async () => {
      const { record } = await run([{ fault }], { states: [fallBackTo([scripted([])])] });
      expect(path(record)).to.equal('render request stream failed');
    });
  }
});
