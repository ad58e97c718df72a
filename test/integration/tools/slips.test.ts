import { expect } from 'chai';
import { z } from 'zod';
import { defineState, defineTool } from '../../../src';
import { callsOf, chatWith, tool } from '../../support/chat';
import { COSTLY } from '../../unit/tools/costlyChecks';

const plain = (properties, more = {}) =>
  tool('get-by-id', undefined, { inputSchema: { type: 'object', properties, ...more } });

function typed(inputSchema) {
  const runs = [];
  return {
    ...defineTool({
      name: 'get-by-id',
      description: '',
      inputSchema,
      invoke: ({ input }) => runs.push(input),
    }),
    runs,
  };
}

/** The record of the turn's one call, and that call as a state saw it before it ran. */
async function turnWith(one, input, name = one.name) {
  let seen;
  const run = ({
    turn: {
      pendingCalls: [call],
    },
  }) => void (seen = { name: call.name, input: call.input });
  const states = [defineState({ name: 'look', before: 'invokeTools', run })];
  const { record } = await chatWith([{ call: name, input }, 'Done.'], {
    tools: [one],
    states,
  }).send('Go');
  expect(record.outcome).to.equal('answered');
  return { ...callsOf(record)[0], seen };
}

describe("a turn with a model's slip", () => {
  it('runs the mended input, which states see, and records the original', async () => {
    const one = plain({ q: { type: 'array' }, n: { type: 'integer' }, o: { type: 'string' } });
    const [given, mended] = [
      { q: '["a"]', n: '4', o: null },
      { q: ['a'], n: 4 },
    ];
    const call = await turnWith(one, given);
    expect([one.runs, call.seen.input]).to.deep.equal([[mended], mended]);
    expect(call).to.include({
      input: JSON.stringify(mended),
      originalInput: JSON.stringify(given),
    });
  });

  it('runs the only tool with a like name, which states see by its own', async () => {
    const call = await turnWith(plain({}), {}, 'Get_By_Id');
    expect([call.status, call.name, call.seen.name]).to.deep.equal([
      'ok',
      'get-by-id',
      'get-by-id',
    ]);
  });

  it('runs without a required field that has a default, or is not among the properties', async () => {
    const call = await turnWith(plain({ a: { default: 1 } }, { required: ['a', 'b'] }), {});
    expect(call).to.include({ status: 'ok', input: '{}' }).and.not.have.property('originalInput');
  });

  it('lets a Standard Schema alone judge', async () => {
    const one = typed(z.object({ n: z.coerce.number(), s: z.string().regex(/abc/i) }));
    await turnWith(one, { n: '4', s: 'ABC' });
    expect(one.runs).to.deep.equal([{ n: 4, s: 'ABC' }]);
  });

  it('shows states the very default that runs', async () => {
    let drawn = 0;
    const one = typed(z.object({ id: z.number().default(() => ++drawn) }));
    const { seen } = await turnWith(one, {});
    expect(one.runs).to.deep.equal([seen.input]);
  });

  it('checks the rest of a schema whose pattern the u flag refuses', async () => {
    const one = plain({ phone: { pattern: '^\\d{3}\\-\\d{4}$' }, n: { type: 'integer' } });
    expect((await turnWith(one, { phone: '555-1234', n: 1 })).status).to.equal('ok');
    expect((await turnWith(one, { phone: '555-1234', n: 'x' })).status).to.equal('invalid');
  });

  it('is not held up by a recursive union', async () => {
    const { schema, value, $defs } = COSTLY['a recursive anyOf, not met']();
    const { status } = await turnWith(plain({ v: schema }, { $defs }), { v: value });
    expect(status).to.equal('invalid');
  });
});
