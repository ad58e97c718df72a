import { expect } from 'chai';
import { approveTools, defineState, getTurnRecord } from '../../../src';
import { renderTracePage } from '../../../src/inspector';
import { CALL_STATUSES, OUTCOMES } from '../../../src/record/format';
import { chatWith, statuses, tool } from '../../support/chat';
import { answered, asked, earlierTurns } from '../../support/history';
// Written by the release e3f914b: turns that the next request goes on from, and finished ones.
import chats from '../../fixtures/records/e3f914b-chats.json';
import laterTurns from '../../fixtures/records/e3f914b-turns.json';
import pieces from '../../fixtures/records/version1-paused.json';
// Written by the release ab80ca2: each record, and what that release told a model of it.
import turns from '../../fixtures/records/version1-turns.json';

describe('a turn that a release stored', () => {
  for (const [name, { record, told }] of [turns, laterTurns].flatMap(Object.entries)) {
    it(`opens whole, and is told to the model as it was: ${name}`, async () => {
      const metadata = { turnRecord: structuredClone(record) };
      expect(getTurnRecord({ metadata })).to.deep.equal(record);
      expect(renderTracePage(record)).to.include(`data-status="${record.outcome}"`);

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
    await chat.send('Allow');
    expect(write.runs).to.deep.equal([{ n: 2 }]);
    expect(chat.requests[0].lines).to.deep.equal([
      'user: Go',
      'assistant: [call helper {"task":"Look"}]',
      'user: [result] Seen.',
      'assistant: [call write {"n":1}]',
      'user: [result] write result',
      'assistant: [call write {"n":2}]',
      'user: [result] write result',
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
      expect((await chat.send(reply)).text).to.equal('Done.');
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

  it('has its summary stand for the oldest turns', async () => {
    const history = [...earlierTurns(8, 2000), ...endingIn(chats.summary)];
    const chat = chatWith(['Ok'], {}, { history });
    await chat.send('Now');
    expect(chat.requests[0].text)
      .to.include('They spoke of numbers.')
      .and.not.include('Question 0');
  });

  it('is kept for every outcome and call status, of which there are no new ones', () => {
    const records = Object.values(turns).map(({ record }) => record);
    const outcomes = [...records.map(({ outcome }) => outcome), 'paused', 'interrupted'];
    expect([...new Set(outcomes)]).to.have.members([...OUTCOMES]);
    const all = [...records.flatMap(statuses), 'waiting', 'unknown'];
    expect([...new Set(all)]).to.have.members([...CALL_STATUSES]);
  });
});
