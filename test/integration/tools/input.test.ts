import { expect } from 'chai';
import { z } from 'zod';
import { defineState, defineTool } from '../../../src';
import { callsOf, chatWith, tool } from '../../support/chat';
import { COSTLY } from '../../unit/tools/costlyChecks';

const plain = (properties, more = {}) =>
  tool('t', undefined, { inputSchema: { type: 'object', properties, ...more } });
const typed = (inputSchema, more = {}) =>
  defineTool({ name: 't', description: '', inputSchema, invoke: ({ input }) => input, ...more });

/** The record of a turn's one call, with the name and input that a state saw before it ran. */
async function callWith(tools, input, name = 't') {
  let seen;
  const run = ({ turn }) => void ([seen] = turn.pendingCalls);
  const states = [defineState({ name: 'look', before: 'invokeTools', run })];
  const chat = chatWith([{ call: name, input }, 'Done.'], { tools: [tools].flat(), states });
  return { ...callsOf((await chat.send('Go')).record)[0], seen };
}

/** The input that ran, or the lines of the problem that the model was told. */
async function validate(one, given) {
  const { status, input, result, seen } = await callWith(one, given);
  if (status === 'invalid') return result.match(/^- .*/gm).join('\n');
  expect([status, seen.input]).to.deep.equal(['ok', JSON.parse(input)]);
  return seen.input;
}

const [string, integer, boolean] = ['string', 'integer', 'boolean'].map((type) => ({ type }));
const listOf = (items) => ({ type: 'array', items });

describe("a model's mistake", () => {
  for (const [what, schema, given, repaired] of [
    ['a list in a string', listOf(string), '["a"]', ['a']],
    ['a number in a string', integer, '4', 4],
    ['a boolean in a string', boolean, 'false', false],
    ['one within another', listOf(integer), '["1", 2]', [1, 2]],
    ['a string for one of several numbers', { enum: [1, 2] }, '2', 2],
    ['a string for a number or null', { anyOf: [integer, { type: 'null' }] }, '4', 4],
    ['a string for a type in capitals', { type: 'INTEGER' }, '4', 4],
    ['null for an optional field', string, null, undefined],
    ['null deep in a list', listOf({ properties: { a: string } }), [{ a: null }], [{}]],
    [
      'in a field whose type depends on a tag',
      {
        anyOf: [
          { properties: { k: { const: 'a' }, n: integer } },
          { properties: { k: { const: 'b' }, n: string } },
        ],
      },
      { k: 'a', n: '4' },
      { k: 'a', n: 4 },
    ],
    [
      'beside a string that another alternative takes',
      {
        anyOf: [
          { properties: { x: integer }, required: ['z'] },
          { properties: { x: {}, y: integer } },
        ],
      },
      { x: '1', y: '2' },
      { x: '1', y: 2 },
    ],
    [
      'in the one alternative that it fits',
      {
        oneOf: [
          { properties: { k: { const: 'a' }, n: integer } },
          { properties: { k: { const: 'b' } } },
        ],
      },
      { k: 'a', n: '4' },
      { k: 'a', n: 4 },
    ],
  ]) {
    it(`is repaired: ${what}`, async () => {
      expect((await validate(plain({ v: schema }), { v: given })).v).to.deep.equal(repaired);
    });
  }

  for (const [what, schema, given] of [
    ['a fraction for an integer', integer, '4.5'],
    ['an empty string for a number', integer, ''],
    ['digits that a number cannot hold', integer, '12345678901234567890'],
    ['a leading zero', integer, '007'],
    ['one item for a list', listOf(string), 'a'],
    ['a number for a string', string, 1.1],
    ['null in a list', listOf(string), [null]],
    ['null in a list that lacks an item', { contains: string }, [null]],
    ['null for a field that is not allowed', { additionalProperties: false }, { a: null }],
    ['null for an entry of a map', { additionalProperties: string }, { a: null }],
    [
      'two readings',
      {
        anyOf: [
          { properties: { a: integer, b: string } },
          { properties: { a: string, b: integer } },
        ],
      },
      { a: '1', b: '2' },
    ],
  ]) {
    it(`is refused, not guessed at: ${what}`, async () => {
      expect(await validate(plain({ v: schema }), { v: given })).to.match(/^- v/);
    });
  }

  it('is kept in the record, beside the input that ran', async () => {
    const one = plain({ n: integer, o: string });
    const call = await callWith(one, { n: '4', o: null });
    expect(one.runs).to.deep.equal([{ n: 4 }]);
    expect(call).to.include({ input: '{"n":4}', originalInput: '{"n":"4","o":null}' });
  });

  it('is not repaired where the schema accepts it', async () => {
    const one = plain({
      a: { type: ['string', 'integer'] },
      b: { type: ['string', 'null'] },
      c: {},
    });
    const call = await callWith(one, { a: '4', b: null, c: '[1]' });
    expect(call)
      .to.include({ input: '{"a":"4","b":null,"c":"[1]"}' })
      .and.not.have.property('originalInput');
  });

  it('of null for a field that only another alternative requires is repaired', async () => {
    const oneOf = [{ required: ['path'] }, { required: ['url'] }];
    const one = plain({ path: string, url: string }, { oneOf });
    expect(await validate(one, { path: null, url: 'a' })).to.deep.equal({ url: 'a' });
  });

  it('of null for a required field is refused', async () => {
    expect(await validate(plain({ a: string }, { required: ['a'] }), { a: null })).to.equal(
      '- a: Instance type "null" is invalid. Expected "string".',
    );
  });

  it('is repaired through a $ref at the root, and beside a field named __proto__', async () => {
    const inputSchema = { $ref: '#/$defs/In', $defs: { In: { properties: { n: integer } } } };
    const given = JSON.parse('{"__proto__":{"a":1},"n":"4"}');
    const { input } = await callWith({ ...plain({}), inputSchema }, given);
    expect(input).to.equal('{"__proto__":{"a":1},"n":4}');
  });

  it('is not among the problems of a call that is refused for another reason', async () => {
    expect(await validate(plain({ n: integer, s: string }), { n: '4', s: 5 })).to.match(
      /^- s: [^\n]*$/,
    );
  });

  it('of encoding the whole input twice is repaired, and other input that is no object refused', async () => {
    expect(await validate(plain({}), '{"a":1}')).to.deep.equal({ a: 1 });
    for (const input of [[1], 'a', '{"a":']) {
      expect(await validate(plain({}), input)).to.include('- input: ');
    }
  });

  it('deep in a recursive union is refused without holding the turn up', async () => {
    const { schema, value, $defs } = COSTLY['a recursive anyOf, not met']();
    expect(await validate(plain({ v: schema }, { $defs }), { v: value })).to.match(/^- v/);
  });

  it('in a name finds the tool, if only one matches, and states see its own name', async () => {
    const tools = ['get-by-id', 'list_all', 'listAll', '日本'].map((name) => tool(name));
    const found = [];
    for (const name of ['Get_By_Id', 'functions.getById', 'listAll', 'ListAll', 'get', '中国']) {
      const { status, seen } = await callWith(tools, {}, name);
      found.push(status === 'ok' && seen.name);
    }
    expect(found).to.deep.equal(['get-by-id', 'get-by-id', 'listAll', false, false, false]);
  });
});

describe("an author's own schema", () => {
  it('is enforced, and blocks no good call, if its parts or examples share an id', async () => {
    const user = { id: 'user', type: 'object', example: { id: 1 } };
    const one = plain({ from: user, to: user, example: { ...string, pattern: '^a' } });
    expect(await validate(one, { example: 'a' })).to.deep.equal({ example: 'a' });
    expect(await validate(one, { example: 'b' })).to.include('does not match pattern');
  });
});

describe('input in a wrapper', () => {
  const weather = plain({ city: string, days: integer }, { required: ['city'] });

  for (const [what, given] of Object.entries({
    arguments: { arguments: { city: 'Oslo' } },
    'parameters, beside the name': { name: 't', parameters: { city: 'Oslo' } },
    'a string': { arguments: '{"city":"Oslo"}' },
    "the tool's name": { t: { city: 'Oslo' } },
  })) {
    it(`is taken out of ${what}`, async () => {
      expect(await validate(weather, given)).to.deep.equal({ city: 'Oslo' });
      const optional = typed(z.object({ city: z.string().optional() }));
      expect(await validate(optional, given)).to.deep.equal({ city: 'Oslo' });
    });
  }

  it('is repaired and checked like any other', async () => {
    expect(await validate(weather, { arguments: { city: 'Oslo', days: '2' } })).to.deep.equal({
      city: 'Oslo',
      days: 2,
    });
    expect(await validate(weather, { arguments: { days: 2 } })).to.equal(
      '- input: Instance does not have required property "city".',
    );
  });

  it('stays there if the tool may want it so, or other fields would be lost', async () => {
    const given = { arguments: { city: 'Oslo' } };
    for (const one of [
      plain({ arguments: {}, city: string }),
      plain({}),
      plain({ city: string }, { additionalProperties: {} }),
    ]) {
      expect(await validate(one, given)).to.deep.equal(given);
    }
    expect(await validate(weather, { ...given, days: 2 })).to.include('required property "city"');
  });
});

describe('a required field that is missing', () => {
  it('is excused if it has a default, or is not among the properties', async () => {
    const one = plain({ a: { ...integer, default: 0 } }, { required: ['a', 'ghost'] });
    expect(await validate(one, {})).to.deep.equal({});
    expect(await validate(one, { a: null })).to.deep.equal({});
  });

  it('is not excused in a branch, if it is declared around it', async () => {
    const one = plain(
      { a: string, b: string },
      { oneOf: [{ required: ['a'] }, { required: ['b'] }] },
    );
    expect(await validate(one, { a: 'x' })).to.deep.equal({ a: 'x' });
    expect(await validate(one, {}))
      .to.include('required property "a"')
      .and.include('required property "b"');
    expect(await validate(one, { a: 'x', b: 'y' })).to.include('exactly one');
  });

  it('does not count as present under "not" or "if"', async () => {
    const one = plain(
      { n: {} },
      { not: { required: ['x'] }, if: { required: ['y'] }, then: false, else: { required: ['n'] } },
    );
    expect(await validate(one, { n: 1 })).to.deep.equal({ n: 1 });
    expect(await validate(one, {})).to.include('required property "n"');
  });
});

describe('a Standard Schema', () => {
  it('alone judges its input, also in a copy of the tool', async () => {
    const one = {
      ...typed(
        z.object({
          n: z.coerce.number(),
          s: z
            .string()
            .regex(/abc/i)
            .refine((s) => s !== 'abc', 'Shout'),
        }),
      ),
    };
    expect(await validate(one, { n: '4', s: 'ABC' })).to.deep.equal({ n: '4', s: 'ABC' });
    expect(await validate(one, { n: 4, s: 'abc' })).to.equal('- s: Shout');
  });

  it('gives way in a wrapper that has a schema of its own', async () => {
    const one = { ...typed(z.object({ n: z.number() })), ...plain({ s: string }) };
    expect(await validate(one, { s: 'a' })).to.deep.equal({ s: 'a' });
  });

  it('has only what it refuses repaired', async () => {
    const one = typed(
      z.object({ n: z.coerce.number(), q: z.array(z.int()), o: z.string().optional() }),
    );
    expect(await validate(one, { n: '4', q: '["1"]', o: null })).to.deep.equal({ n: '4', q: [1] });
  });

  it('has its defaults written in, at any depth', async () => {
    const one = typed(
      z.object({
        cascade: z.boolean().default(true),
        rows: z.array(z.object({ n: z.number().default(1) })),
      }),
    );
    expect(await validate(one, { rows: [{}, { n: 2 }] })).to.deep.equal({
      cascade: true,
      rows: [{ n: 1 }, { n: 2 }],
    });
  });

  it('draws a changing default once, so that what is approved is what runs', async () => {
    let drawn = 0;
    const one = typed(z.object({ id: z.number().default(() => ++drawn) }));
    const { seen, result } = await callWith(one, {});
    expect(result).to.equal(`{"id":${seen.input.id}}`);
  });

  it('transforms nothing twice', async () => {
    const doubled = z.number().transform((n) => n * 2);
    const schema = z
      .object({
        given: doubled,
        before: doubled.prefault(5),
        after: doubled.default(5),
        length: z
          .string()
          .transform((s) => s.length)
          .default(0),
        plain: z.number().default(1),
      })
      .transform((all) => ({ ...all, own: true }));
    const input = await validate(
      typed(schema, { jsonSchema: z.toJSONSchema(schema, { io: 'input' }) }),
      { given: 2 },
    );
    expect(input).to.deep.equal({ given: 2, before: 5, plain: 1 });
    expect(schema.parse(input)).to.deep.equal(schema.parse({ given: 2 }));
  });

  it('has nothing written in that would change what else the tool gets', async () => {
    const schema = z
      .object({ n: z.number().optional() })
      .transform(({ n }) => ({ n: n ?? 1, given: n !== undefined }));
    expect(await validate(typed(schema), {})).to.deep.equal({});
  });

  it('that throws refuses the call, and says why', async () => {
    const one = typed(
      z.object({ a: z.string().refine(() => Promise.reject(new Error('Offline'))) }),
    );
    const thrower = { '~standard': { validate: () => Promise.reject(new Error('Offline')) } };
    expect(await validate(typed(thrower, { jsonSchema: one.inputSchema }), { a: '' })).to.include(
      'Offline',
    );
  });
});
