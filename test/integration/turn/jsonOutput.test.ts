import { expect } from 'chai';
import { runTurn } from '../../../src';
import { rejection, scripted } from '../../support/chat';

const answer = (input) => ({ call: 'final_answer', input });
const objectWith = (properties) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
});

function ask(output, ...inputs) {
  const model = scripted(inputs.map(answer), { maxInputTokens: 500_000 });
  return Object.assign(runTurn({ model, question: 'Go', output }), { requests: model.requests });
}

describe('typed output by JSON Schema', () => {
  it('has the default of a required field filled in, at any depth', async () => {
    const level = { type: 'string', default: 'low' };
    const schema = objectWith({ level, rows: { type: 'array', items: objectWith({ level }) } });
    const { output } = await ask(schema, { rows: [{}, { level: null }, { level: 'high' }] });
    expect(output).to.deep.equal({
      level: 'low',
      rows: [{ level: 'low' }, { level: 'low' }, { level: 'high' }],
    });
  });

  it('needs a required field that is not among the properties', async () => {
    const turn = ask({ ...objectWith({ a: {} }), required: ['b'] }, { a: 1 }, { b: 1 });
    expect((await turn).output).to.deep.equal({ b: 1 });
  });

  it('is sent back when the last of 5,000 rows is wrong', async () => {
    const row = objectWith({
      id: { type: 'integer' },
      name: { type: 'string' },
      ok: { type: 'boolean' },
    });
    const rows = Array.from({ length: 5000 }, (_, id) => ({ id, name: 'a', ok: true }));
    const wrong = rows.with(-1, { id: 'last', name: 'a', ok: true });
    const turn = ask({ type: 'array', items: row }, { value: wrong }, { value: rows });
    expect((await turn).output)
      .to.have.length(5000)
      .and.deep.include(rows.at(-1));
    expect(turn.requests[1].text).to.include('value.4999.id: Instance type "string" is invalid');
  });

  it('is held to a pattern that looks ahead', async () => {
    const turn = ask(
      objectWith({ name: { pattern: '^(?!\\.)\\S+$' } }),
      { name: '.a' },
      { name: 'a' },
    );
    expect((await turn).output).to.deep.equal({ name: 'a' });
  });

  it('is never returned unchecked', async () => {
    const error = await rejection(
      ask(objectWith({ a: { $ref: '#/$defs/Gone' } }), { a: 1 }, { a: 1 }, { a: 1 }),
    );
    expect(error.message).to.include('Could not be checked: the $ref #/$defs/Gone');
  });
});
