import { Validator } from '@cfworker/json-schema';
import { expect } from 'chai';
import fc from 'fast-check';
import { validateToolInput } from '../../../src/tools/schema/validateToolInput';
import { COSTLY } from './costlyChecks';

const validate = (schema, v, more = {}, $defs = undefined) =>
  validateToolInput(
    { name: 't', inputSchema: { properties: { v: schema, after: { type: 'integer' } }, $defs } },
    JSON.stringify({ v, ...more }),
  );
const linesOf = ({ problem }) => problem?.split('\n').slice(1);

describe("a tool's JSON Schema", () => {
  const string = { type: 'string' };
  const named = { $id: 'Name', type: 'string' };
  for (const [what, schema, good, bad] of [
    ["draft 4's exclusive flag", { minimum: 1, exclusiveMinimum: true }, 2, 1],
    ["draft 7's tuple", { items: [string], additionalItems: false }, ['a'], ['a', 1]],
    ['dependencies', { dependencies: { type: ['b'] } }, { type: 1, b: 1 }, { type: 1 }],
    ['a decimal multiple', { multipleOf: 0.01 }, 19.99, 19.995],
    ['nullable', { allOf: [string], nullable: true }, null, 1],
    ['a format, which is only a hint', { ...string, format: 'uri' }, 'src/a.ts', 1],
    ['frozen objects', Object.freeze({ items: Object.freeze({ ...string }) }), ['a'], [1]],
    ['the same $id twice', { prefixItems: [named, named] }, ['a', 'b'], ['a', 1]],
    ['malformed keywords', { type: 'object', required: true, maxProperties: null }, { a: 1 }, 1],
    ['a closed object', { additionalProperties: false }, {}, { toString: 1 }],
    ['an escape that the u flag refuses', { pattern: '^\\d{3}\\-\\d{4}$' }, '555-1234', '5551234'],
    ['a dash after a class', { pattern: '^[\\w-.]{2,3}$' }, 'a-.', 'a+'],
    ['bare braces', { pattern: '^{\\p{L}}$' }, '{é}', 'é'],
    ['a bare closing bracket', { pattern: '^\\[[a-z\\]]+]$' }, '[a]', 'rm -rf'],
    ['a look ahead and a back reference', { pattern: '^(?!b)(.)\\1$' }, 'aa', 'bb'],
    ['a pattern for a long text', { pattern: '^[^;]*$' }, 'a'.repeat(1e5), `${'a'.repeat(1e5)};`],
    [
      'patterns for names',
      { patternProperties: { '^x\\.': string, '^y': {} }, additionalProperties: false },
      { 'x.a': '', y: 1 },
      { 'x.a': '', 'x-a': '' },
    ],
  ]) {
    it(`may have ${what}`, async () => {
      expect(await validate(schema, good)).to.deep.equal({ input: JSON.stringify({ v: good }) });
      expect((await validate(schema, bad)).problem).to.match(/^- v/m);
    });
  }

  it('gives the verdict of the bare validator, for random schemas and values', async () => {
    const key = fc.constantFrom('a', 'b', 'a/b');
    const leaf = fc.constantFrom(true, 0, 1, '', 'a', 'ab');
    const { value, schema } = fc.letrec((tie) => {
      const one = (keywords, of) =>
        keywords.split(' ').map((word) => of.map((held) => ({ [word]: held })));
      const merged = (...parts) =>
        fc
          .array(fc.oneof(...parts), { minLength: 1, maxLength: 3 })
          .map((all) => Object.assign({}, ...all));
      const flat = [
        ...one('type', fc.constantFrom('string', 'integer', 'object', 'array')),
        ...one('const', leaf),
        ...one('pattern', fc.constantFrom('^a', 'b$')),
      ];
      const nested = [
        ...one('items not additionalProperties propertyNames contains if then else', tie('schema')),
        ...one('anyOf oneOf allOf', fc.array(tie('schema'), { minLength: 1, maxLength: 3 })),
        ...one('properties patternProperties', fc.dictionary(key, tie('schema'))),
      ];
      return {
        schema: fc.oneof(
          { maxDepth: 3 },
          merged(...flat),
          fc.boolean(),
          merged(...nested),
          merged(...flat, ...nested),
        ),
        value: fc.oneof(
          { maxDepth: 2 },
          leaf,
          fc.array(tie('value'), { maxLength: 3 }),
          fc.dictionary(key, tie('value')),
        ),
      };
    });
    await fc.assert(
      fc.asyncProperty(schema, value, async (one, input) => {
        const { valid } = new Validator(structuredClone(one), '2020-12').validate(input);
        const { problem, warning } = await validate(one, input);
        expect([!problem, warning]).to.deep.equal([valid, undefined]);
        expect(String(problem)).not.to.include('Could not be checked');
      }),
      { seed: 2, numRuns: Number(process.env.RUNS ?? 500) },
    );
  });

  it('is explained by the branch of a union that the model meant', async () => {
    const shape = (kind, size) => ({
      properties: { kind: { const: kind }, [size]: { minimum: 1 } },
    });
    const shapes = { oneOf: [shape('circle', 'radius'), shape('square', 'side')] };
    expect(linesOf(await validate(shapes, { kind: 'square', side: 0 }))).to.deep.equal([
      '- v.side: 0 is less than 1.',
    ]);
    expect(linesOf(await validate(shapes, { kind: 'oval' }))).to.deep.equal([
      '- v: Must match exactly one of the alternatives under "oneOf".',
      '- v.kind: Instance does not match "circle".',
      '- v.kind: Instance does not match "square".',
    ]);
  });

  it('that refuses empty input says that it may have been cut off', async () => {
    const tool = { name: 't', inputSchema: { required: ['text'] } };
    expect((await validateToolInput(tool, '{}')).problem).to.include('cut off at the output limit');
    expect((await validateToolInput(tool, '{"a":1}')).problem).not.to.include('cut off');
  });

  it('with a part that cannot be used refuses nothing for it, and warns', async () => {
    for (const part of [
      { pattern: '(' },
      { patternProperties: { '(': {} }, additionalProperties: false },
      { $ref: '#/no' },
      { $ref: '#/properties/v' },
    ]) {
      for (const schema of [part, { not: part }, { oneOf: [part, {}] }]) {
        const { problem, warning } = await validate(schema, 'a');
        expect(problem, JSON.stringify(schema)).to.equal(undefined);
        expect(warning).to.include('"t" could not be checked in full');
      }
    }
  });
});

describe('a check that could run for minutes', () => {
  it('still repairs a slip at the bottom of a recursive anyOf', async () => {
    const { schema, value, $defs } = COSTLY['a recursive anyOf, met']();
    const slipped = JSON.parse(JSON.stringify(value).replace(':1}', ':"1"}'));
    expect(await validate(schema, slipped, {}, $defs)).to.deep.equal({
      input: JSON.stringify({ v: value }),
    });
  });

  const { schema: slowPattern, value: slowText } = COSTLY['nested repeats']();
  const inputSchema = () => ({ properties: { v: slowPattern, after: { type: 'integer' } } });
  const ownTool = () => ({ name: 't', inputSchema: inputSchema(), invoke() {} });
  const check = (tool, input) => validateToolInput(tool, JSON.stringify(input));

  it("is given up for another extension's tool, whose other fields are still checked", async () => {
    const tool = { name: 't', inputSchema: inputSchema() };
    const { input, warning } = await check(tool, { v: slowText, after: '1' });
    expect(warning).to.include('that takes too long');
    expect(JSON.parse(input).after).to.equal(1);
    expect(linesOf(await check(tool, { v: slowText, after: 'x' }))).to.deep.equal([
      '- after: Instance type "string" is invalid. Expected "integer".',
    ]);
  });

  it("refuses the call if the pattern is the author's own, and checks the next call", async () => {
    const tool = ownTool();
    expect((await check(tool, { v: slowText })).problem).to.include('that takes too long');
    expect(await check(tool, { v: 'Two words' })).to.deep.equal({ input: '{"v":"Two words"}' });
  });

  describe('in a web extension, which has no time limit to give', () => {
    const { getBuiltinModule } = process;
    beforeEach(() => (process.getBuiltinModule = undefined));
    afterEach(() => (process.getBuiltinModule = getBuiltinModule));

    for (const [what, make] of Object.entries(COSTLY)) {
      it(`is not started for another extension's tool: ${what}`, async () => {
        const { schema, value, $defs } = make();
        const { problem, warning } = await validate(schema, value, {}, $defs);
        expect(problem).to.equal(undefined);
        expect(warning).to.include('could take too long');
      });
    }

    it("still enforces the author's own pattern, and all of a plain schema", async () => {
      expect((await check(ownTool(), { v: 'a!' })).problem).to.include('does not match pattern');
      expect((await validate({ items: { minimum: 1 } }, [0])).problem).to.include('- v.0: ');
    });
  });
});

describe('validating any input against any schema', () => {
  it('never rejects, and changes nothing the second time', async () => {
    const keyword = fc.constantFrom(
      ...'type properties items required anyOf oneOf allOf not if then $ref enum const pattern default a b minLength additionalProperties patternProperties dependencies uniqueItems'.split(
        ' ',
      ),
    );
    const leaf = fc.constantFrom(
      'integer',
      'array',
      'object',
      'string',
      '#',
      '#/properties/a',
      'a',
      '4',
      '[1]',
      '(',
      1,
      true,
      false,
      null,
    );
    const { json } = fc.letrec((tie) => ({
      json: fc.oneof(
        { maxDepth: 4 },
        leaf,
        fc.array(tie('json'), { maxLength: 3 }),
        fc.dictionary(keyword, tie('json'), { maxKeys: 4, noNullPrototype: true }),
      ),
    }));
    await fc.assert(
      fc.asyncProperty(json, json, json, async (a, root, value) => {
        const tool = { name: 't', inputSchema: { properties: { a }, ...Object(root) } };
        const validated = await validateToolInput(tool, JSON.stringify({ a: value }));
        expect(await validateToolInput(tool, validated.input)).to.deep.equal(validated);
        expect(String(validated.problem)).not.to.include('Could not be checked');
      }),
      { seed: 1, numRuns: Number(process.env.RUNS ?? 500) },
    );
  });
});
