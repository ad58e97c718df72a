export const TEXT = 'Café “naïve” costs 5 €\nsecond line';

const utf16 = Buffer.from(TEXT, 'utf16le');
const WINDOWS_1252 = { '“': '\x93', '”': '\x94', '€': '\x80' };

/** The same text, as editors on different systems save it. */
export const ENCODED = {
  'UTF-8 with a byte-order mark': Buffer.from(`\ufeff${TEXT}`),
  'UTF-16 LE': Buffer.from(`\ufeff${TEXT}`, 'utf16le'),
  'UTF-16 BE': Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16(),
  'UTF-16 with no mark': utf16,
  'Windows-1252': Buffer.from(
    TEXT.replace(/[“”€]/g, (char) => WINDOWS_1252[char]),
    'latin1',
  ),
  CRLF: Buffer.from(TEXT.replace('\n', '\r\n')),
};
