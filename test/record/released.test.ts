import { expect } from 'chai';
import { approveTools, getTurnRecord } from '../../src';
import { renderTracePage } from '../../src/inspector';
import { CALL_STATUSES, OUTCOMES } from '../../src/record/format';
import { chatWith, statuses, tool } from '../support/chat';
import { answered, asked } from '../support/history';
import pieces from './fixtures/version1-paused.json';
// Written by the release ab80ca2: each record, and what that release told a model of it.
import turns from './fixtures/version1-turns.json';

describe('a turn that a release stored', () => {
  for (const [name, { record, told }] of Object.entries(turns)) {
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

  it('is kept for every outcome and call status, of which there are no new ones', () => {
    const records = Object.values(turns).map(({ record }) => record);
    expect([...new Set(records.map(({ outcome }) => outcome))]).to.have.members([...OUTCOMES]);
    expect([...new Set(records.flatMap(statuses))]).to.have.members([...CALL_STATUSES]);
  });
});
