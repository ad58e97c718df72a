import { expect } from 'chai';
import { execFileSync } from 'node:child_process';
import { reduce } from '../../../src/turn/state/reduce';
import { fromRecord, toRecord } from '../../../src/turn/state/toRecord';
import { NEW_TURN } from '../../../src/turn/state/TurnState';

function frozen(value) {
  if (typeof value === 'object' && value) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** Every state and event is frozen, so a reducer that changed one would throw. */
const after = (...events) =>
  events.flat().reduce((state, event) => frozen(reduce(state, frozen(event))), frozen(NEW_TURN));

const enter = (to) => ({ type: 'entered', transition: { from: null, to, event: 'e', at: 0 } });
const respond = (...ids) => [
  enter('stream'),
  { type: 'wrote', text: 'Look' },
  { type: 'wrote', text: 'ing.' },
  { type: 'responded', calls: ids.map((id) => ({ id, name: 'ls', input: '{}' })) },
];
const start = (call) => ({ type: 'callStarted', call, at: 10 });
const end = (call, status, result) => ({
  type: 'callEnded',
  call,
  at: 17,
  end: { status, result },
});
const decide = (decision) => ({
  type: 'decided',
  at: 20,
  decision: { state: 'mine', ...decision },
});
const close = (outcome = 'answered') => ({ type: 'finished', outcome, at: 30 });
const callsIn = ({ rounds }) =>
  rounds[0].calls.map(({ status, result, duration }) => [status, result, duration]);

describe('reduce', () => {
  it('loads and runs where there is no vscode', () => {
    const program = `
      const { reduce } = require('./src/turn/state/reduce');
      const { toRecord } = require('./src/turn/state/toRecord');
      const state = reduce(require('./src/turn/state/TurnState').NEW_TURN, { type: 'wrote', text: 'Hi' });
      console.log(toRecord(state, 'answered').rounds[0].text);`;
    const args = ['-r', 'tsx/cjs', '-e', program];
    expect(execFileSync(process.execPath, args, { encoding: 'utf8' })).to.equal('Hi\n');
  });

  it('closes a round with a result for each call, however far it got', () => {
    const state = after(
      respond('a', 'b', 'c'),
      start(0),
      start(1),
      end(0, 'ok', 'A'),
      close('cancelled'),
    );
    expect(state.rounds[0].text).to.equal('Looking.');
    expect(callsIn(state)).to.deep.equal([
      ['ok', 'A', 7],
      [
        'cancelled',
        'The call did not finish, so it has no result. It may have run, in whole or in part.',
        20,
      ],
      ['cancelled', 'The call was not run.', undefined],
    ]);
  });

  it('keeps each of very many calls apart, whatever the order of their ends', () => {
    const indexes = [...Array(150).keys()];
    const ends = indexes.toReversed().map((i) => end(i, 'ok', `R${i}`));
    const state = after(respond(...indexes.map(String)), indexes.map(start), ends, close());
    expect(callsIn(state)).to.deep.equal(indexes.map((i) => ['ok', `R${i}`, 7]));
  });

  it("keeps the model's input through any number of edits", () => {
    const edits = ['{"n":1}', '{"n":2}'].map((a) => decide({ edit: { a } }));
    expect(after(respond('a'), edits, close()).rounds[0].calls[0]).to.include({
      input: '{"n":2}',
      originalInput: '{}',
    });
  });

  it('withholds a result until every state that rewrites has seen it or been skipped', () => {
    const ran = [
      ...respond('a'),
      { type: 'invoking', unseenBy: ['mine', 'other'] },
      start(0),
      end(0, 'ok', 'secret'),
    ];
    const resultAfter = (...events) =>
      toRecord(after(ran, events), 'cancelled').rounds[0].calls[0].result;
    expect(resultAfter()).to.include('withheld');
    expect(resultAfter(decide({}))).to.include('withheld');
    expect(resultAfter(decide({}), { type: 'skipped', state: 'other' })).to.equal('secret');
  });

  it('records no decision that changes nothing', () => {
    expect(after(respond('a'), decide({ reject: {} })).decisions).to.deep.equal([]);
  });

  it('gives a state that is plain data, and that its record gives back', () => {
    const record = toRecord(
      after(respond('a'), decide({ reject: { a: 'No.' }, end: 'Bye' }), {
        type: 'noted',
        note: 'N',
      }),
      'ended',
    );
    expect(JSON.parse(JSON.stringify(record))).to.deep.equal(record);
    expect(toRecord(fromRecord(record), 'ended')).to.deep.equal(record);
  });
});
