import { expect } from 'chai';
import fc from 'fast-check';
import { BUILT_IN_STATES } from '../../../machines/context';
import { getTurnRecord } from '../../../src';
import { renderTracePage } from '../../../src/inspector';
import { CALL_STATUSES, OUTCOMES } from '../../../src/record/format';

const text = fc.constantFrom('', 'a', '__proto__', 'constructor', '\ud800', '"><b id=pwned>');
const state = fc.oneof(text, fc.constantFrom(...BUILT_IN_STATES));
const number = fc.oneof(fc.nat(6), fc.constantFrom(-1, 0.5, 1e308, -1e308));
const list = (item, maxLength = 3) => fc.array(item, { maxLength });
const shape = (required, optional) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required) });
const yes = fc.constant(true);
const usage = shape({ input: number, output: number }, { cached: number, estimated: yes });

function record(depth) {
  const inner = depth ? { record: record(depth - 1) } : {};
  const call = shape(
    { id: text, name: text, status: fc.constantFrom(...CALL_STATUSES), input: text, result: text },
    { images: list(fc.record({ mimeType: text, data: text })), allowed: yes, ...inner },
  );
  const guard = fc.oneof(text, fc.constantFrom('pauses', 'canRepair', 'rescues'));
  const transition = shape(
    { from: fc.option(state), to: state, event: text, at: number },
    { guard },
  );
  const decision = shape(
    { state, step: number },
    { pause: list(text), allow: list(text), summary: yes, model: text, newer: fc.jsonValue() },
  );
  const fault = shape(
    { step: number, kind: text, message: text, model: text },
    { repair: text, window: number, written: number, usage },
  );
  return shape(
    {
      version: fc.constant(1),
      outcome: fc.constantFrom(...OUTCOMES),
      transitions: list(transition, 8),
      rounds: list(shape({ step: number, text, calls: list(call, 2) }, { carried: yes, usage })),
    },
    {
      decisions: list(decision),
      faults: list(fault),
      paused: fc.record({ state, choices: list(text), checkpoint: text }),
      resumed: fc.record({ choice: text }),
      summary: fc.record({ text, except: number }),
      found: list(text),
      ...(depth && { asides: list(fc.record({ step: number, ...inner }), 1) }),
    },
  );
}

describe('the page of stored records', () => {
  it('is made of any records that getTurnRecord accepts, and keeps their text as text', () => {
    const check = (records, joins) => {
      const [first, second] = records;
      if (joins && second?.transitions.length) {
        first.paused = { state: second.transitions[0].to, choices: ['a'], checkpoint: '' };
        second.resumed = { choice: 'a' };
      }
      const read = records.map((turnRecord) => getTurnRecord({ metadata: { turnRecord } }));
      expect(renderTracePage(read).includes('<b id=pwned>')).to.equal(false);
    };
    fc.assert(fc.property(list(record(1)), fc.boolean(), check), { seed: 1, numRuns: 150 });
  });
});
