import { expect } from 'chai';
import { approveTools, defineState, defineTool, getTurnRecord } from '../../../src';
import { renderTracePage } from '../../../src/inspector';
import { host } from '../../../src/testing';
import { chatWith, statuses, tool } from '../../support/chat';
import { answered, asked, earlierTurns } from '../../support/history';
// Written by the release e3f914b: turns that the next request goes on from, and finished ones.
import chats from '../../fixtures/records/e3f914b-chats.json';
import laterTurns from '../../fixtures/records/e3f914b-turns.json';
import calls from '../../fixtures/records/27ab5cd-calls-that-ran.json';
import latestChats from '../../fixtures/records/27ab5cd-chats.json';
import latestTurns from '../../fixtures/records/27ab5cd-turns.json';
import secondVersion from '../../fixtures/records/version2-chat.json';
import pieces from '../../fixtures/records/version1-paused.json';
// Written by the release ab80ca2: each record, and what that release told a model of it.
import turns from '../../fixtures/records/version1-turns.json';

describe('a turn that a release stored', () => {
  for (const [name, { record, told }] of [turns, laterTurns, latestTurns].flatMap(Object.entries)) {
    it(`opens whole, and is told to the model as it was: ${name}`, async () => {
      const metadata = { turnRecord: structuredClone(record) };
      const upgraded = JSON.stringify(record).replaceAll('"version":1', '"version":2');
      expect(getTurnRecord({ metadata })).to.deep.equal(
        JSON.parse(upgraded.replace('"rescues"', '"goto"')),
      );
      expect(metadata.turnRecord).to.deep.equal(record);
      expect(renderTracePage(record)).to.include(`"status":"${record.outcome}"`);

      const history = [asked('Go'), answered('Visible', metadata)];
      const chat = chatWith(['Ok'], { tools: [tool('ls')], instructions: false }, { history });
      await chat.send('Now');
      expect(chat.requests[0].lines.slice(1, -1)).to.deep.equal(told);
    });
  }

  it('in two pieces, with a fallback and a sub-agent, goes on from its second pause', async () => {
    const history = pieces.flatMap((turnRecord, i) => [
      asked(i ? 'Allow' : 'Go'),
      answered('', { turnRecord }),
    ]);
    const write = tool('write');
    const options = {
      tools: [write],
      states: [approveTools({ tools: ['write'], ask: 'chat' })],
      instructions: false,
    };
    const chat = chatWith(['Done.'], options, { history, id: 'other' });
    expect((await chat.send('Allow')).text).to.include('may have run');
    await chat.send('Allow');
    expect(write.runs).to.deep.equal([{ n: 2 }]);
    expect(chat.requests[0].lines).to.deep.equal([
      'user: Go',
      'assistant: [call helper {"task":"Look"}]',
      'user: [result] Seen.',
      'assistant: [call write {"n":1}]',
      'user: [result] write result',
      'assistant: [call write {"n":2}]',
      'user: [result] This call may have run already. This time: write result',
    ]);
  });

  const endingIn = ({ text, record }) => [asked('Go'), answered(text, { turnRecord: record })];

  it('goes on from an approval, by its link or by the typed word', async () => {
    const [link] = /command:workbench[^>]+/.exec(chats.approval.text);
    const [{ query }] = [JSON.parse(decodeURIComponent(link.split('?')[1]))].flat();
    for (const reply of ['Allow', query.replace('@guide ', '')]) {
      const [write, ls] = [tool('write'), tool('ls')];
      const states = [approveTools({ tools: ['write'], ask: 'chat' })];
      const options = { participant: 'guide', tools: [write, ls], states };
      const chat = chatWith(['Done.'], options, { history: endingIn(chats.approval) });
      expect((await chat.send(reply)).text).to.include('may have run');
      expect((await chat.send('Allow')).text).to.equal('Done.');
      host.reset();
      expect([write.runs, ls.runs]).to.deep.equal([[{ path: 'a.txt' }], [{}]]);
    }
  });

  it("goes on from a state's own pause, with that state's data", async () => {
    const pick = defineState({
      name: 'pick',
      before: 'rerender',
      run: ({ choice, turn }) => ({ feedback: `Use ${choice}, asked ${turn.data} time.` }),
    });
    const options = { tools: [tool('ls')], states: [pick] };
    const chat = chatWith(['Done.'], options, { history: endingIn(chats.choice) });
    await chat.send('staging');
    expect(chat.requests[0].text).to.include('ls result').and.include('Use staging, asked 1 time.');
  });

  describe('that was paused by the release 27ab5cd', () => {
    function reopen(pieces, store) {
      const paid = [];
      const pay = defineTool({
        name: 'pay',
        description: 'Pays.',
        needsApproval: true,
        describe: ({ to }) => ({ language: 'text', code: `Pay ${to}` }),
        invoke: ({ input }) => (paid.push(input.to), 'Paid.'),
      });
      const history = pieces.flatMap(({ text, record }, index) => [
        asked(index ? 'Allow' : 'Go'),
        answered(text, { turnRecord: record }),
      ]);
      const states = [approveTools({ tools: [], ask: 'chat', each: pieces.length > 1, store })];
      const options = { tools: [pay, tool('ls')], states };
      return { paid, ...chatWith(['Done.'], options, { history }) };
    }

    it('is paused, with waiting calls', () => {
      const record = getTurnRecord({ metadata: { turnRecord: latestChats.waiting[0].record } });
      expect([record.outcome, record.transitions.at(-1).to]).to.deep.equal(['paused', '$paused']);
      expect(statuses(record)).to.deep.equal(['waiting', 'waiting']);
    });

    it('asks once more, and goes on', async () => {
      const { send, paid } = reopen(latestChats.waiting);
      expect((await send('Allow')).text).to.include('may have run');
      expect([(await send('Allow')).text, paid]).to.deep.equal(['Done.', ['Ann']]);
    });

    it('goes on from the second of two questions', async () => {
      const { send, paid } = reopen(latestChats.secondOfTwo);
      let reply = await send('Allow');
      for (let asked = 0; asked < 2; asked++) {
        expect([reply.record.outcome, paid]).to.deep.equal(['paused', []]);
        reply = await send('Allow');
      }
      expect([reply.text, paid.length]).to.deep.equal(['Done.', 2]);
    });

    it('knows from the list of calls that ran that a Retry would run one again', async () => {
      const context = { ...host.createContext(), workspaceState: host.createMemento(calls) };
      for (const store of [host.createMemento(calls), context]) {
        const { send, paid } = reopen(latestChats.ran.slice(0, 1), store);
        expect([(await send('Allow')).text.includes('already run once'), paid]).to.deep.equal([
          true,
          [],
        ]);
        host.reset();
      }
    });
  });

  it('has its summary stand for the oldest turns', async () => {
    const history = [...earlierTurns(8, 2000), ...endingIn(chats.summary)];
    const chat = chatWith(['Ok'], {}, { history });
    await chat.send('Now');
    expect(chat.requests[0].text)
      .to.include('They spoke of numbers.')
      .and.not.include('Question 0');
  });
});

describe('a chat of records of version 2', () => {
  it('opens whole, tells what ran, and goes on from its pause', async () => {
    const history = secondVersion.flatMap(({ prompt, record: turnRecord }) => {
      expect(getTurnRecord({ metadata: { turnRecord } })).to.deep.equal(turnRecord);
      return [asked(prompt), answered('', { turnRecord })];
    });
    const write = tool('write');
    const states = [approveTools({ tools: ['write'], ask: 'chat' })];
    const chat = chatWith(['Done.'], { tools: [write], states, instructions: false }, { history });
    await chat.send('Allow');
    await chat.send('Allow');
    expect(write.runs).to.deep.equal([{ n: 3 }]);
    expect(chat.requests[0].lines.filter((line) => line.includes('[result]'))).to.deep.equal([
      'user: [result] Seen.',
      'user: [result] This call has already run once. This time: It has no result.',
      'user: [result] write result',
      'user: [result] This call may have run already. This time: write result',
    ]);
  });
});
