import { expect } from 'chai';
import fc from 'fast-check';
import { z } from 'zod';
import { chatWith, tool } from '../../support/chat';

const [claude, gpt4, gemini] = ['claude-sonnet-4', 'gpt-4o', 'gemini-2.5-pro'].map((family) => ({
  vendor: 'copilot',
  family,
}));
const [string, number] = [{ type: 'string' }, { type: 'number' }];
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });

/** A tool's definition as this model gets it. */
async function sentTool(more, model) {
  const chat = chatWith(['Ok'], { tools: [tool('act', undefined, more)] }, model);
  await chat.send('Go');
  return chat.requests[0].options.tools[0];
}
const sentSchema = async (inputSchema, model) =>
  (await sentTool({ inputSchema }, model)).inputSchema;
const field = async (schema, model = claude, more = {}) =>
  (await sentSchema(object({ v: schema }, more), model)).properties.v;

describe('the schema that a model is sent', () => {
  it('is a plain one unchanged, to the order of its keys', async () => {
    const own = z.toJSONSchema(
      z.object({
        type: z.enum(['A', 'b']),
        items: z.array(z.object({ n: z.int().default(1) })).describe('Rows'),
      }),
    );
    for (const model of [claude, gpt4, gemini]) {
      expect(JSON.stringify(await sentSchema(own, model))).to.equal(JSON.stringify(own));
    }
  });

  it('is of an object with properties, whatever the author gave', async () => {
    for (const own of [undefined, null, 'a', [], {}, { type: 'OBJECT' }]) {
      expect(await sentSchema(own, claude)).to.deep.equal(object({}));
    }
  });

  it('has the fields of all alternatives at the top, and says which go together', async () => {
    const shape = (kind, size) =>
      object(
        { kind: { const: kind }, [size]: number },
        { required: ['kind', size], additionalProperties: false },
      );
    expect(
      await sentSchema({ oneOf: [shape('circle', 'r'), shape('square', 'side')] }, claude),
    ).to.deep.equal(
      object(
        { kind: { anyOf: [{ const: 'circle' }, { const: 'square' }] }, r: number, side: number },
        {
          required: ['kind'],
          description:
            'Give one of these sets of fields: (kind = "circle", r) or (kind = "square", side).',
        },
      ),
    );
  });

  it('has what a $ref or allOf at the top holds', async () => {
    const $defs = { In: object({ next: { $ref: '#/$defs/In' } }, { required: ['next'] }) };
    expect(await sentSchema({ $ref: '#/$defs/In', $defs }, claude)).to.deep.equal({
      ...$defs.In,
      $defs,
    });
    const allOf = [
      object({ a: string }, { required: ['a'] }),
      object({ b: string }, { required: ['b'] }),
    ];
    expect(await sentSchema({ allOf }, claude)).to.deep.equal(
      object({ a: string, b: string }, { required: ['a', 'b'] }),
    );
  });

  for (const [what, own, sent] of [
    [
      'a tuple',
      { type: 'array', items: [string, number] },
      { type: 'array', items: { anyOf: [string, number] } },
    ],
    [
      'a closed tuple',
      { type: 'array', prefixItems: [number, number], items: false },
      { type: 'array', items: number, maxItems: 2 },
    ],
    ['an array with no items', { type: ['array', 'null'] }, { type: ['array', 'null'], items: {} }],
    [
      'a type in capitals',
      { type: 'STRING', default: { type: 'X' } },
      { type: 'string', default: { type: 'X' } },
    ],
    [
      'an exclusive bound of draft 4',
      { ...number, minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: false },
      { ...number, exclusiveMinimum: 0, maximum: 1 },
    ],
    ['an unknown type', { type: 'any' }, {}],
    ['a $ref to nothing', { $ref: 'other.json', description: 'A' }, { description: 'A' }],
    ['required as a flag', { ...string, required: true }, string],
    [
      'an undeclared required name',
      object({ a: string }, { required: ['a', 'b'] }),
      object({ a: string }, { required: ['a'] }),
    ],
  ]) {
    it(`repairs ${what}`, async () => expect(await field(own)).to.deep.equal(sent));
  }

  it('keeps a reference to a place that was moved', async () => {
    const sent = await sentSchema(
      { anyOf: [object({ a: string, b: { $ref: '#/anyOf/0/properties/a' } })] },
      claude,
    );
    expect(sent.$defs[sent.properties.b.$ref.split('/').at(-1)]).to.deep.equal(string);
  });

  for (const [what, own, sent] of [
    ['a type or null', { type: ['string', 'null'] }, { ...string, nullable: true }],
    ['a schema or null', { anyOf: [number, { type: 'null' }] }, { ...number, nullable: true }],
    [
      'a union',
      { anyOf: [string, number], description: 'A' },
      { anyOf: [string, number], description: 'A' },
    ],
    [
      'several types or null',
      { type: ['string', 'number', 'null'] },
      { anyOf: [string, number], nullable: true },
    ],
    ['a constant', { const: 'a' }, { ...string, enum: ['a'] }],
    ['an enum of numbers', { enum: [1, 2] }, { ...number, description: 'One of: 1, 2.' }],
    ['a missing type', { items: {} }, { type: 'array', items: string }],
    ['a reference', { $ref: '#/$defs/N', description: 'A' }, { ...number, description: 'A' }],
  ]) {
    it(`gives Gemini ${what} in its own terms`, async () => {
      expect(await field(own, gemini, { $defs: { N: number } })).to.deep.equal(sent);
    });
  }

  it("says null in a union for Copilot's own Gemini provider, which drops `nullable`", async () => {
    const model = { ...gemini, vendor: 'gemini' };
    const none = { type: 'null' };
    expect(await field({ type: ['string', 'null'], description: 'A' }, model)).to.deep.equal({
      description: 'A',
      anyOf: [string, none],
    });
    expect(
      (await field({ type: 'array', items: { oneOf: [string, number, none] } }, model)).items,
    ).to.deep.equal({ anyOf: [string, number, none] });
  });

  it('stays small where references are recursive, or double at each step', async () => {
    const ref = (i) => ({ $ref: `#/$defs/${i % 60}` });
    for (const twice of [
      (i) => object({ a: ref(i), b: ref(i) }),
      (i) => ({ oneOf: [ref(i), object({ a: ref(i) }), ref(i)] }),
      (i) => ({ allOf: [ref(i), ref(i)] }),
    ]) {
      const $defs = Object.fromEntries(Array.from({ length: 60 }, (_, i) => [i, twice(i + 1)]));
      for (const model of [claude, gemini]) {
        expect(JSON.stringify(await sentSchema({ ...ref(0), $defs }, model)).length).to.be.below(
          60_000,
        );
      }
    }
  });

  it("passes the scripted model's rules, whatever the author gave", async () => {
    const keyword = fc.constantFrom(
      ...'type properties items prefixItems required anyOf oneOf allOf not $ref $defs enum const a additionalProperties'.split(
        ' ',
      ),
    );
    const leaf = fc.constantFrom(
      'ARRAY',
      'array',
      'object',
      'null',
      '#',
      '#/properties/a',
      '#/$defs/a',
      '#/anyOf/0',
      'a',
      1,
      true,
      null,
    );
    const { schema } = fc.letrec((tie) => ({
      schema: fc.dictionary(keyword, tie('json'), { maxKeys: 5 }),
      json: fc.oneof({ maxDepth: 4 }, leaf, fc.array(tie('json'), { maxLength: 3 }), tie('schema')),
    }));
    const schemas = fc.array(schema, { minLength: 40, maxLength: 40 });
    await fc.assert(
      fc.asyncProperty(schemas, fc.constantFrom(claude, gemini), async (own, model) => {
        const tools = own.map((inputSchema, i) => tool(`act${i}`, undefined, { inputSchema }));
        const chat = chatWith(['Ok'], { tools, builtInTools: false }, model);
        expect((await chat.send('Go')).text).to.equal('Ok');
        expect(chat.requests[0].options.tools).to.have.length(40);
      }),
      { seed: 4, numRuns: Number(process.env.RUNS ?? 50) },
    );
  });
});

describe('the description that a model is sent', () => {
  it('is cut to 1,024 whole characters for GPT-4 alone, in a schema too', async () => {
    const description = '😀'.repeat(600);
    expect((await sentTool({ description }, claude)).description).to.equal(description);
    expect((await sentTool({ description }, gpt4)).description).to.equal(`${'😀'.repeat(511)}…`);
    expect((await field({ description }, gpt4)).description).to.have.length(1023);
  });
});
