const many = (length, make) => Array.from({ length }, (_, i) => make(i));
const nest = (depth, inner, wrap) => many(depth, () => 0).reduce(wrap, inner);
const ref = (name) => ({ $ref: `#/$defs/${name}` });
const rows = (length) => many(length, (id) => ({ id, name: `row ${id}` }));
const node = (op) => ({
  type: 'object',
  properties: { arg: ref('Tree'), op: { const: op } },
  required: ['op'],
});
const Tree = { anyOf: [...['a', 'b', 'c', 'd'].map(node), { type: 'integer' }] };

/** Schemas and values that take a plain validator seconds or years. */
export const COSTLY = {
  'nested repeats': () => ({
    schema: { pattern: '^(\\w+\\s?)*$' },
    value: 'Refactor the authentication middleware now.',
  }),
  'nested repeats on a long text': () => ({
    schema: { pattern: '^(a+)+$' },
    value: `${'a'.repeat(500_000)}!`,
  }),
  'a look ahead at each place': () => ({
    schema: { pattern: '(?=.*x)' },
    value: 'a'.repeat(40_000),
  }),
  'a huge count': () => ({ schema: { pattern: '^((a?){99999}){99999}b$' }, value: 'aaa' }),
  'a back reference': () => ({ schema: { pattern: '^(a*)*\\1b$' }, value: 'a'.repeat(100) }),
  'many Unicode classes': () => ({
    schema: { allOf: many(500, (i) => ({ pattern: `[\\p{L}\\p{N}${i}]+|x` })) },
    value: 'a',
  }),
  'a pattern for each of many items': () => ({
    schema: { items: { pattern: '^(a|aa)+$' } },
    value: many(50_000, () => 'a'.repeat(30)),
  }),
  'a pattern for the names of fields': () => ({
    schema: { patternProperties: { '^(a+)+$': false } },
    value: { [`${'a'.repeat(5000)}!`]: 1 },
  }),
  'a recursive anyOf, met': () => ({
    $defs: { Tree },
    schema: ref('Tree'),
    value: nest(40, 1, (arg) => ({ op: 'd', arg })),
  }),
  'a recursive anyOf, not met': () => ({
    $defs: { Tree },
    schema: ref('Tree'),
    value: nest(40, 'x', (arg) => ({ op: 'd', arg })),
  }),
  'references that double': () => ({
    $defs: Object.fromEntries(
      many(60, (i) => [i, i < 59 ? { oneOf: [ref(i + 1), ref(i + 1)] } : { type: 'string' }]),
    ),
    schema: ref(0),
    value: 1,
  }),
  'a value 2,000 deep': () => ({
    $defs: { List: { items: ref('List') } },
    schema: ref('List'),
    value: nest(2000, [], (one) => [one]),
  }),
  '10,000 distinct objects': () => ({ schema: { uniqueItems: true }, value: rows(10_000) }),
  '10,000 objects and a repeat': () => ({
    schema: { uniqueItems: true },
    value: [...rows(10_000), ...rows(1)],
  }),
  'many alternatives for many items': () => ({
    schema: { items: { anyOf: many(2000, (i) => ({ const: i })) } },
    value: many(20_000, (i) => 1999 - (i % 2000)),
  }),
  'a long enum for many items': () => ({
    schema: { items: { enum: many(20_000, (i) => `name ${i}`) } },
    value: many(20_000, () => 'name 19999'),
  }),
};
