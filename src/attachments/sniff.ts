/** The start of a file tells what it is. */
const SAMPLE_BYTES = 8000;

const MARKS = {
  // Before UTF-16's, which it starts with.
  'utf-32le': [0xff, 0xfe, 0, 0],
  'utf-32be': [0, 0, 0xfe, 0xff],
  'utf-16le': [0xff, 0xfe],
  'utf-16be': [0xfe, 0xff],
  'utf-8': [0xef, 0xbb, 0xbf],
};

export type Unicode = keyof typeof MARKS;

/** The encoding that a byte-order mark names, and the bytes after it. */
export function readMark(bytes: Uint8Array): { encoding?: Unicode; body: Uint8Array } {
  for (const [encoding, mark] of Object.entries(MARKS) as [Unicode, number[]][]) {
    if (mark.every((byte, i) => bytes[i] === byte)) {
      return { encoding, body: bytes.subarray(mark.length) };
    }
  }
  return { body: bytes };
}

export function decodeUtf32(bytes: Uint8Array, encoding: Unicode): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let text = '';
  for (let at = 0; at < bytes.length;) {
    const points: number[] = [];
    for (; at < bytes.length && points.length < 4096; at += 4) {
      const point = at + 4 > bytes.length ? Infinity : view.getUint32(at, encoding === 'utf-32le');
      points.push(point > 0x10ffff ? 0xfffd : point);
    }
    text += String.fromCodePoint(...points);
  }
  return text;
}

const share = (text: string, pattern: RegExp): number =>
  (text.length - text.replace(pattern, '').length) / (text.length || 1);

/** What everyday writing is made of, in any script. */
const ORDINARY =
  /[\t\n\r -~\xa0-\u1fff\u2010-\u2027\u20ac\u2190-\u27bf\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff00-\uffef\u{1f000}-\u{1faff}]/gu;
/**
 * Any two letters of 8-bit text make an ideograph, so ideographs prove nothing. These do: Latin-1,
 * Greek to Arabic, Thai, kana, and the punctuation that goes with ideographs.
 */
const TELLING = /[\t\n\r -\xff\u0370-\u06ff\u0e01-\u0e5b\u3001\u3002\u3041-\u30ff\uff01-\uff1f]/g;

/** UTF-16 or UTF-32 with no mark: whichever makes ordinary writing of the bytes, if any does. */
export function sniffWide(bytes: Uint8Array): Unicode | undefined {
  if (bytes.length % 2) return undefined;
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  const narrow = new TextDecoder().decode(sample, { stream: true });
  const isUtf8 = !narrow.includes('\ufffd');
  // Wide text that is valid UTF-8 too has a control character in nearly every unit.
  // eslint-disable-next-line no-control-regex -- SOH parts the fields of logs
  if (isUtf8 && share(narrow, /[^\P{Cc}\t\n\r\x01]/gu) < 0.25) return undefined;

  let best: Unicode | undefined;
  let least = sample.includes(0) ? 0.02 : 0.25;
  for (const encoding of ['utf-32le', 'utf-32be', 'utf-16le', 'utf-16be'] as const) {
    const text = encoding.startsWith('utf-32')
      ? decodeUtf32(sample, encoding)
      : new TextDecoder(encoding).decode(sample, { stream: true });
    const telling = share(text, TELLING);
    // A terminal's colours are the one kind of control character that is common in text.
    const ordinary = share(text.replaceAll('\x1b', ''), ORDINARY);
    if (telling > least && ordinary >= 0.95) [best, least] = [encoding, telling];
  }
  return best;
}

/** Control characters but for white space, what terminals obey, and separators of fields. */
// eslint-disable-next-line no-control-regex -- they are the subject
const ODD = /[\0\x04-\x06\x0e-\x1a]/g;

/** Random bytes have 7% of odd characters, and are never valid Unicode. A log may have a few. */
export function looksBinary(text: string): boolean {
  const sample = text.slice(0, SAMPLE_BYTES);
  const odd = sample.match(ODD)?.length ?? 0;
  return odd > 1 + sample.length * (sample.includes('\ufffd') ? 0.02 : 0.1);
}

/** The likeliest encoding of 8-bit text that is not UTF-8, from a sample that is not all ASCII. */
export function guessLegacy(sample: Uint8Array): string {
  const as = (label: string): string =>
    new TextDecoder(label).decode(sample, { stream: true }).replace(/[^\x80-\uffff]+/g, ' ');
  for (const label of ['shift_jis', 'euc-jp']) {
    const text = as(label).replaceAll(' ', '');
    if (!text.includes('\ufffd') && share(text, /[\u3041-\u30ff]/g) > 0.25) return label;
  }
  // Accented letters stand alone among ASCII ones, and Cyrillic ones make whole words.
  return share(as('windows-1251'), /[А-яЁё]{3,}/g) > 0.5 ? 'windows-1251' : 'windows-1252';
}
