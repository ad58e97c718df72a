import { expect } from 'chai';
import fc from 'fast-check';
import { gzipSync } from 'node:zlib';
import * as vscode from 'vscode';
import { readDocument } from '../../../src/attachments/readDocument';
import { host } from '../../../src/testing';
import { Lines } from '../../../src/text/Lines';
import { parseLargeJson } from '../../../src/text/parseLargeJson';
import { folderWith, patched, prose } from '../../support/chat';
import { LEGACY, SELF_EVIDENT } from '../../support/encodings';

const read = (bytes) => readDocument(folderWith({ a: bytes })('a'));
const certain = (text) => ({ kind: 'text', text, note: undefined });
const sample = (name) => LEGACY.find(({ encoding }) => encoding === name);
/** `TextDecoder` has none of these, so they are VS Code's to read. */
const NOT_ON_THE_WEB = ['cp850', 'cp437', 'cp852', 'koi8t', 'iso885916'];

describe('a file', () => {
  for (const [name, [bytes, text]] of Object.entries(SELF_EVIDENT)) {
    it(`is read with no setting: ${name}`, async () => {
      expect(await read(bytes)).to.deep.equal(certain(text));
    });
  }

  for (const { encoding, text, bytes } of LEGACY) {
    it(`is read as ${encoding} if files.encoding says so, on a host with no decode`, async () => {
      host.configure({ 'files.encoding': encoding });
      const opened = [];
      const openTextDocument = async (uri) => (opened.push(uri), { getText: () => text });
      const content = await patched(vscode.workspace, { openTextDocument }, () => read(bytes));
      expect(content).to.deep.equal(certain(text));
      expect(opened).to.have.length(NOT_ON_THE_WEB.includes(encoding) ? 1 : 0);
    });

    it(`in ${encoding} with no setting is text, and said to be a guess`, async () => {
      const content = await read(bytes);
      expect(content.note).to.include('is a guess');
      if (['shiftjis', 'eucjp', 'windows1251'].includes(encoding)) {
        expect(content.text).to.equal(text);
      }
    });
  }

  it('is said to be a guess if nothing can read its files.encoding', async () => {
    host.configure({ 'files.encoding': 'cp850' });
    expect((await read(sample('cp850').bytes)).note).to.include('is a guess');
  });

  it('that is UTF-8 stays so, whatever files.encoding says', async () => {
    host.configure({ 'files.encoding': 'windows1251' });
    expect(await read('Größe')).to.deep.equal(certain('Größe'));
  });

  it("goes through the host's decoder in slices that part no character", async () => {
    const { text, bytes } = sample('shiftjis');
    const sizes = [];
    async function decode(slice) {
      if (slice.subarray(0, 512).includes(0)) throw new Error('Stream is binary');
      sizes.push(slice.length);
      return new TextDecoder('shift_jis').decode(slice);
    }
    const lines = Array(50_000).fill(Buffer.concat([bytes, Buffer.from('\n')]));
    const file = Buffer.concat([Buffer.from([0]), ...lines]);
    const content = await patched(vscode.workspace, { decode }, () => read(file));
    expect(content.note).to.equal(undefined);
    expect(content.text === `\0${`${text}\n`.repeat(50_000)}`).to.equal(true);
    expect(sizes).to.have.length.above(2);
  });

  it('that is large is whole where its slices meet', async () => {
    const text = 'é€🙂a'.repeat(150_000);
    for (const bytes of [Buffer.from(text), Buffer.from(`\ufeff${text}`, 'utf16le')]) {
      expect((await read(bytes)).text === text).to.equal(true);
    }
  });

  it('that is compressed, random, zeros or a table of numbers is binary', async () => {
    const random = fc.sample(fc.nat(255), { seed: 1, numRuns: 2000, unbiased: true });
    const numbers = Uint32Array.from({ length: 999 }, (_, i) => i).buffer;
    for (const bytes of [
      gzipSync(prose(50_000)),
      random,
      Buffer.alloc(999),
      Buffer.alloc(1000),
      numbers,
    ]) {
      expect((await read(Buffer.from(bytes))).kind).to.equal('binary');
    }
  });
});

describe('parseLargeJson', () => {
  it('agrees with JSON.parse, on whole texts and on damaged ones', async () => {
    const outcome = (parse) =>
      Promise.resolve()
        .then(parse)
        .catch(() => 'throws');
    await fc.assert(
      fc.asyncProperty(
        fc.jsonValue(),
        fc.nat(2),
        fc.nat(60),
        fc.nat(2),
        fc.nat(20),
        async (value, indent, at, cut, small) => {
          const whole = JSON.stringify(value, undefined, indent);
          const json = whole.slice(0, at) + whole.slice(at + cut);
          expect(await outcome(() => parseLargeJson(json, small))).to.deep.equal(
            await outcome(() => JSON.parse(json)),
          );
        },
      ),
      { seed: 2, numRuns: Number(process.env.RUNS ?? 500) },
    );
  });
});

describe('Lines', () => {
  it('agrees with splitting the text, for any mix of line breaks', () => {
    const texts = fc.string({
      unit: fc.constantFrom('a', '\r', '\n'),
      maxLength: 300,
      size: 'max',
    });
    fc.assert(
      fc.property(texts, (text) => {
        const lines = new Lines(text);
        const expected = text.split(/\r\n|\r|\n/);
        const line = (_, n) => lines.slice(lines.offset(n), lines.offset(n, Infinity));
        expect([expected.map(line), lines.count]).to.deep.equal([expected, expected.length]);
      }),
      { seed: 3 },
    );
  });
});
