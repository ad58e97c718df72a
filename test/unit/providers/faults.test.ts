import { expect } from 'chai';

import { readError } from '../../../src/providers/errorText';
import { diagnose } from '../../../src/providers/faults';
import { parseOverflow } from '../../../src/providers/repairs/window';
import { ERROR_MESSAGES, failed } from './errorMessages';

/** All that is read from an error, without the fields that are absent. */
function classify(error) {
  const {
    kind,
    retry,
    waitMs,
    repairs: [repair],
  } = diagnose(error);
  const figures = repair === 'window' ? parseOverflow(readError(error)) : {};
  const overflow = Object.keys(figures).length ? figures : undefined;
  return JSON.parse(JSON.stringify({ kind, retry, waitMs, repair, overflow }));
}

describe("a provider's error", () => {
  for (const { provider, error, expected } of ERROR_MESSAGES) {
    const start = error.message.replace(/^[^]*?"(message|msg)":"/, '').slice(0, 50);
    it(`is ${expected.repair ?? expected.kind} in the words of ${provider}: ${start}`, () => {
      // A stored record has only the message.
      for (const one of [error, new Error(error.message)]) {
        expect(classify(one)).to.deep.equal(expected);
        expect(diagnose(one).advice).to.be.a('string');
      }
    });
  }
});

describe('a 400 that only quotes the words of a fault', () => {
  for (const words of [
    'prompt is too long: 9 tokens > 5 maximum',
    'roles must alternate',
    'the rate limit or quota exceeded',
    'Response got filtered',
    'an unsupported image',
    'server error, status 503',
    'Insufficient Balance',
  ]) {
    it(`is refused once: ${words}`, () => {
      for (const error of [
        failed(
          `Invalid schema for function 'a': {'type': 'text', 'description': '${words}'} is not valid.`,
        ),
        failed(`Invalid value: '${words}'. Supported values are: 'a'.`),
        failed(`Unknown field in "${words}"`),
        failed('Extra inputs are not permitted', { input: words }),
        failed('Extra inputs are not permitted', { input: { description: words, content: words } }),
      ]) {
        expect(classify(error), error.message).to.deep.equal({ kind: 'refused' });
      }
    });
  }

  it("is refused once if it names a tool, or a tool's field, that has them in its name", () => {
    for (const name of ['image', 'rate_limit', 'content_filter', 'generate_image', 'image_url']) {
      const error = failed(
        `Invalid schema for function '${name}': '${name}' is not valid under any of the given schemas.`,
      );
      expect(classify(error), name).to.deep.equal({ kind: 'refused' });
    }
  });
});

describe('a diagnosis', () => {
  it("reads an error's status and causes", () => {
    const kinds = [
      { status: 429 },
      { statusCode: 503 },
      { cause: { code: 'ECONNRESET' } },
      { cause: failed('No') },
      { code: 20 },
    ].map((more) => diagnose(Object.assign(new Error('Oh'), more)).kind);
    expect(kinds).to.deep.equal(['rateLimit', 'outage', 'outage', 'refused', 'other']);
  });

  it('is made of anything, however long or strange', () => {
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    const circular = new Error('Round');
    circular.cause = circular;
    const long = ['"', "'a ", '{"a":', '1', '\\', 'quota ', 'a ', '{"error":"'].map((unit) =>
      unit.repeat(1e6),
    );
    for (const error of [
      undefined,
      null,
      Symbol(),
      [Object.create(null)],
      proxy,
      circular,
      ...long,
    ]) {
      expect(classify(error)).to.deep.equal({ kind: 'other' });
    }
  });
});
