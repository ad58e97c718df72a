import fc from 'fast-check';

export const TOKENIZERS = {
  quarter: (text) => Math.ceil(text.length / 4),
  bytes: (text) => Buffer.byteLength(text),
  words: (text) => text.match(/\w{1,6}|[^\w\s]/gu)?.length ?? 0,
  floor: (text) => Math.floor(Buffer.byteLength(text) / 3),
};

const rarely = (arbitrary, freq = 6) =>
  fc.oneof({ weight: 1, arbitrary }, { weight: freq, arbitrary: fc.constant(undefined) });

const odd = fc.constantFrom(
  '',
  ' ',
  '\n',
  '\ud83d',
  '\udc00 x',
  '🙂',
  '漢字 ',
  '```\n',
  '</attachment>',
  '"\\',
  '\0',
  'word ',
  'a line\n',
);
const short = fc.array(odd, { maxLength: 4 }).map((parts) => parts.join(''));
const text = fc
  .tuple(short, fc.constantFrom(1, 1, 1, 10, 100, 1500))
  .map(([unit, times]) => unit.repeat(times));

const model = fc.record({
  window: fc.oneof(
    fc.integer({ min: 20, max: 400 }),
    fc.integer({ min: 400, max: 4000 }),
    fc.integer({ min: 400, max: 4000 }),
    fc.constant(128_000),
  ),
  tokenizer: fc.constantFrom(...Object.keys(TOKENIZERS)),
});

const call = fc.record({
  name: fc.constantFrom('read', 'read', 'read', 'fs_write', 'fs.write', 'unknown tool', ''),
  id: fc.oneof(
    fc.constantFrom('call_0', '__proto__', 'functions.ls:0', 'x'.repeat(60), undefined),
    short,
  ),
  input: fc.oneof(
    fc.constantFrom(
      {},
      { count: 'many' },
      { $mid: 2, source: '(' },
      JSON.parse('{"__proto__":1}'),
      { big: 1n },
    ),
    fc.dictionary(short, text, { maxKeys: 2 }),
  ),
  kind: fc.constantFrom(
    'ok',
    'ok',
    'ok',
    'ok',
    'slow',
    'slow',
    'throws',
    'nothing',
    'image',
    'hang',
  ),
  text,
});

const fault = fc.constantFrom(
  'Request Failed: 503',
  'Request Failed: 400',
  'Response contained no choices.',
  'Response got filtered.',
);

const reply = fc.record({
  thinking: rarely(text),
  text: fc.array(text, { maxLength: 2 }),
  calls: fc.oneof(
    { weight: 6, arbitrary: fc.array(call, { minLength: 1, maxLength: 3 }) },
    { weight: 1, arbitrary: fc.constant([]) },
  ),
  fault: rarely(fc.oneof(fault, fault, fc.constant('hang')), 9),
  refusal: rarely(fault, 20),
});

const anchor = fc.constantFrom('render', 'request', 'invokeTools', 'rerender', 'done');
const common = [
  'none',
  'reject',
  'edit',
  'answer',
  'rewrite',
  'feedback',
  'model',
  'tools',
  'goto',
  'goto',
  'data',
];

const state = fc.record({
  before: anchor,
  redirects: fc.uniqueArray(anchor, { maxLength: 2 }),
  applies: rarely(fc.array(fc.boolean(), { minLength: 1, maxLength: 3 }), 1),
  decisions: fc.array(
    fc.record({ kind: fc.constantFrom(...common, ...common, 'end', 'throw', 'hang'), text, model }),
    { minLength: 1, maxLength: 4 },
  ),
});

/** A plan for a whole conversation: the participant, and what the user, model and tools do. */
export const conversation = fc.record({
  model,
  persona: fc.record({
    text: fc.oneof(short, short, text),
    element: fc.boolean(),
    grows: fc.boolean(),
  }),
  options: fc.record({
    maxRounds: fc.integer({ min: 1, max: 8 }),
    retries: fc.nat(2),
    errorMode: fc.constantFrom('auto', 'auto', 'result', 'throw'),
    toolTimeoutMs: rarely(fc.constant(50), 1),
    toolConcurrency: rarely(fc.integer({ min: 1, max: 2 }), 2),
    maxRecordBytes: rarely(fc.integer({ min: 100, max: 9000 })),
  }),
  states: fc.oneof(fc.constant([]), fc.array(state, { maxLength: 3 })),
  turns: fc.array(
    fc.record({
      question: fc.oneof(short, short, short, text),
      hasTools: fc.constantFrom(true, true, true, true, false),
      toolReferences: rarely(fc.subarray(['read', 'gone', 'fs.write'])),
      files: fc.oneof(fc.constant([]), fc.array(text, { maxLength: 2 })),
      replies: fc.array(reply, { maxLength: 6, size: 'max' }),
      cancelAt: rarely(fc.nat(30), 3),
      cancelNow: fc.boolean(),
    }),
    { minLength: 1, maxLength: 4 },
  ),
});
