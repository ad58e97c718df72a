export const TEXT = 'Café “naïve” costs 5 €\nsecond line';

/** The same text, as editors on different systems save it. */
export const ENCODED = {
  'UTF-8 with a byte-order mark': Buffer.from(`\ufeff${TEXT}`),
  'UTF-16 LE': Buffer.from(`\ufeff${TEXT}`, 'utf16le'),
  'UTF-16 BE': Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16(),
  CRLF: Buffer.from(TEXT.replace('\n', '\r\n')),
};

/** By value of `files.encoding`: a text, and its bytes as Python's codecs give them. */
export const LEGACY = Object.entries({
  cp850: ['Größe und Maß für Übung', '477294e16520756e64204d61e120668172209a62756e67'],
  shiftjis: [
    'こんにちは、世界。これは表です',
    '82b182f182c982bf82cd814190a28a45814282b182ea82cd955c82c582b7',
  ],
  gbk: ['这是简体中文的文件', 'd5e2cac7bcf2cce5d6d0cec4b5c4cec4bcfe'],
  windows1251: ['Привет, мир', 'cff0e8e2e5f22c20ece8f0'],
}).map(([encoding, [text, hex]]) => ({ encoding, text, bytes: Buffer.from(hex, 'hex') }));
