import { Validator } from '@cfworker/json-schema';
import { expect } from 'chai';
import fc from 'fast-check';
import { Checker } from '../../../src/tools/schema/Checker';
import { compilePattern } from '../../../src/tools/schema/pattern';
import { vetInput } from '../../../src/tools/vetInput';
import { COSTLY } from './costlyChecks';

const holds = (schema, value) => new Checker(schema).check(value, schema).holds;

describe('the check of a JSON Schema', () => {
  it('agrees with another validator on random schemas and values', () => {
    const key = fc.constantFrom('a', 'b', 'ab');
    const small = fc.integer({ min: 0, max: 3 });
    const leaf = fc.constantFrom(null, true, 0, 1, 2, 1.5, -1, '', 'a', 'ab', '1', '😀😀');
    const { value, schema } = fc.letrec((tie) => {
      const some = fc.array(tie('schema'), { minLength: 1, maxLength: 3 });
      const one = (keywords, of) =>
        keywords.split(' ').map((keyword) => of.map((held) => ({ [keyword]: held })));
      const flat = [
        ...one(
          'type',
          fc.constantFrom('string', 'integer', 'number', 'object', 'array', ['null', 'boolean']),
        ),
        ...one(
          'minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems minProperties maxProperties',
          small,
        ),
        ...one('multipleOf', fc.constantFrom(0.5, 2)),
        ...one('const', leaf),
        ...one('enum', fc.array(leaf, { minLength: 1 })),
        ...one('pattern', fc.constantFrom('^a', 'b$', '^(a|1)+$')),
        ...one('required', fc.uniqueArray(key)),
        ...one('dependentRequired', fc.dictionary(key, fc.uniqueArray(key))),
      ];
      const nested = [
        ...one('items not additionalProperties propertyNames contains', tie('schema')),
        ...one('anyOf oneOf allOf prefixItems', some),
        ...one('properties patternProperties', fc.dictionary(key, tie('schema'))),
        fc.record({ if: tie('schema'), then: tie('schema'), else: tie('schema') }),
      ];
      const merged = (parts) =>
        fc
          .array(fc.oneof(...parts), { minLength: 1, maxLength: 3 })
          .map((all) => Object.assign({}, ...all));
      return {
        schema: fc.oneof(
          { maxDepth: 3 },
          merged(flat),
          merged(nested),
          merged([...flat, ...nested]),
        ),
        value: fc.oneof(
          { maxDepth: 2 },
          leaf,
          fc.array(tie('value'), { maxLength: 3 }),
          fc.dictionary(key, tie('value'), { noNullPrototype: true }),
        ),
      };
    });
    const seen = { true: 0, false: 0, undefined: 0 };
    fc.assert(
      fc.property(schema, value, (one, input) => {
        const ours = holds(one, input);
        seen[String(ours)]++;
        const theirs = new Validator(structuredClone(one), '2020-12', false).validate(input).valid;
        expect(ours ?? theirs).to.equal(theirs);
      }),
      { seed: 2, numRuns: Number(process.env.RUNS ?? 3000) },
    );
    expect(Math.min(seen.true, seen.false)).to.be.above(500);
    expect(seen.undefined).to.be.below(seen.false / 20);
  });

  for (const [what, schema, good, bad] of [
    ["draft 4's exclusive flag", { minimum: 1, exclusiveMinimum: true }, 2, 1],
    ["draft 7's tuple", { items: [{ type: 'string' }], additionalItems: false }, ['a'], ['a', 1]],
    [
      "draft 7's dependencies",
      { dependencies: { a: { required: ['b'] } } },
      { a: 1, b: 1 },
      { a: 1 },
    ],
    ['a decimal multiple', { multipleOf: 0.01 }, 19.99, 19.995],
    [
      'equal objects',
      { uniqueItems: true },
      [{ a: 1 }, { a: '1' }, [], {}],
      [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
    ],
    ['an object in an enum', { enum: [{ a: [1] }] }, { a: [1] }, { a: [2] }],
    ['an $id', { $id: 'T', type: 'array', items: { $ref: 'T' } }, [[]], [[1]]],
    ['an $anchor', { $ref: '#n', $defs: { a: { $anchor: 'n', type: 'number' } } }, 1, 'a'],
    [
      'an escaped pointer',
      { $ref: '#/$defs/a~1b%20c', $defs: { 'a/b c': { type: 'number' } } },
      1,
      'a',
    ],
    [
      'unevaluated fields',
      { allOf: [{ properties: { a: {} } }], unevaluatedProperties: false },
      { a: 1 },
      { b: 1 },
    ],
    [
      'a field named like a method',
      { properties: { a: {} }, additionalProperties: false },
      {},
      { toString: 1 },
    ],
    ['an escape that the u flag refuses', { pattern: '^\\d{3}\\-\\d{4}$' }, '555-1234', '5551234'],
    [
      'a pattern that backtracks',
      { pattern: '^(\\w+\\s?)*$' },
      'Refactor it',
      'Refactor the authentication middleware now.',
    ],
    [
      'a simple pattern on a long text',
      { pattern: '^[^;]*$' },
      'a'.repeat(1e6),
      `${'a'.repeat(1e6)};`,
    ],
  ]) {
    it(`knows ${what}`, () => {
      expect(holds(schema, good)).not.to.equal(false);
      expect(holds(schema, bad)).to.equal(false);
    });
  }

  it('never turns a doubt into a refusal', () => {
    for (const unknown of [
      { pattern: '(' },
      { pattern: '\\Aa\\Z' },
      { pattern: '(a)\\1' },
      { $ref: '#/no' },
      { $ref: '#' },
    ]) {
      for (const schema of [
        unknown,
        { not: unknown },
        { oneOf: [unknown, {}] },
        { if: unknown, then: false, else: false },
      ]) {
        expect(holds(schema, 'a'), JSON.stringify(schema)).to.equal(undefined);
      }
    }
  });
});

describe('a pattern', () => {
  it("matches what JavaScript's own engine does", () => {
    const { source } = fc.letrec((tie) => ({
      source: fc.array(tie('term'), { maxLength: 4 }).map((terms) => terms.join('')),
      term: fc.oneof(
        { maxDepth: 2 },
        fc
          .tuple(
            fc.constantFrom(
              'a',
              'b',
              '.',
              '\\w',
              '[^a]',
              '[)|\\]]',
              '\\p{L}',
              '😀',
              '\\x61',
              '\\.',
            ),
            tie('times'),
          )
          .map((all) => all.join('')),
        fc.constantFrom('^', '$', '\\b', '|'),
        fc
          .tuple(fc.constantFrom('(', '(?:'), tie('source'), tie('times'))
          .map(([open, inner, times]) => `${open}${inner})${times}`),
        fc
          .tuple(fc.constantFrom('(?=', '(?!', '(?<=', '(?<!'), tie('source'))
          .map(([open, inner]) => `${open}${inner})`),
      ),
      times: fc.constantFrom('', '', '', '*', '+', '?', '+?', '{2}', '{1,2}', '{2,}', '{0}'),
    }));
    const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '.', ')', 'é'), maxLength: 6 });
    const free = () => {};
    fc.assert(
      fc.property(source, text, fc.boolean(), (inner, one, whole) => {
        const [pattern, subject] = whole ? [`^${inner}$`, one.replace('é', '😀')] : [inner, one];
        // V8 also tries an empty match inside a surrogate pair.
        fc.pre(!whole || !inner.includes('|') || subject === one);
        expect(compilePattern(pattern, free)(subject, free)).to.equal(
          new RegExp(pattern, 'u').test(subject),
        );
      }),
      { seed: 3, numRuns: Number(process.env.RUNS ?? 3000) },
    );
  });
});

describe('a check that could run for minutes', () => {
  it('still mends a slip at the bottom of a recursive anyOf', async () => {
    const { schema, value, $defs } = COSTLY['a recursive anyOf, met']();
    const json = JSON.stringify({ v: value });
    const inputSchema = { properties: { v: schema }, $defs };
    expect(await vetInput({ name: 't', inputSchema }, json.replace(':1}', ':"1"}'))).to.deep.equal({
      input: json,
    });
  });

  for (const [what, make] of Object.entries(COSTLY)) {
    it(`takes few steps, and the rest is still checked: ${what}`, async () => {
      const { schema, value, $defs, refused } = make();
      const inputSchema = { properties: { v: schema, after: { type: 'integer' } }, $defs };
      const checker = new Checker(inputSchema);
      const problems = checker.problems({ v: value, after: 'x' });
      expect(checker.steps).to.be.below(50_000);
      expect(problems.some(({ path }) => path[0] === 'v')).to.equal(!!refused);
      expect(problems.at(-1).path).to.deep.equal(['after']);

      const { problem } = await vetInput({ name: 't', inputSchema }, JSON.stringify({ v: value }));
      expect(!!problem).to.equal(!!refused);
      expect(problem?.length ?? 0).to.be.below(7000);
    });
  }
});
