/** Names in the `files.encoding` setting that `TextDecoder` knows by another. */
const decoderLabel = (setting: string): string =>
  setting
    .replace(/^windows/, 'windows-')
    .replace(/^iso8859/, 'iso-8859-')
    .replace(/^koi8(?=\w)/, 'koi8-')
    .replace('shiftjis', 'shift_jis')
    .replace(/^euc/, 'euc-');

interface Decoded {
  text: string;
  /** The bytes are not Unicode, so the encoding is a guess. */
  guessed: boolean;
}

/** The text in a file's bytes, or `undefined` if they are binary. */
export function decode(bytes: Uint8Array, legacyEncoding = ''): Decoded | undefined {
  const unicode = utf16Kind(bytes) ?? 'utf-8';
  if (unicode === 'utf-8' && bytes.subarray(0, 8000).includes(0)) return undefined;
  try {
    const text = new TextDecoder(unicode, { fatal: true }).decode(bytes);
    return looksBinary(text) ? undefined : { text, guessed: false };
  } catch {
    const text = decodeDamaged(bytes, unicode) ?? decodeLegacy(bytes, legacyEncoding);
    return looksBinary(text) ? undefined : { text, guessed: true };
  }
}

/** By its byte-order mark, or by the zero byte that every Latin character has on one side. */
function utf16Kind(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  const sample = bytes.subarray(0, 1024);
  const zeros = (side: number): number => sample.filter((b, i) => !b && i % 2 === side).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (bytes.length % 2 || Math.max(even, odd) <= sample.length / 4) return undefined;
  if (odd > even * 8) return 'utf-16le';
  return even > odd * 8 ? 'utf-16be' : undefined;
}

/** Unicode with a few bad bytes, such as a log cut in the middle of a character. */
function decodeDamaged(bytes: Uint8Array, encoding: string): string | undefined {
  const text = new TextDecoder(encoding).decode(bytes);
  const good = text.match(/[\u0080-\ufffc]/g)?.length ?? 0;
  const bad = text.match(/\ufffd/g)?.length ?? 0;
  return encoding !== 'utf-8' || good > bad * 4 ? text : undefined;
}

function decodeLegacy(bytes: Uint8Array, setting: string): string {
  // Without `stream`, Node 20 decodes windows-1252 as Latin-1, and loses the euro sign and quotes.
  const as = (label: string): string => new TextDecoder(label).decode(bytes, { stream: true });
  try {
    return as(setting.startsWith('utf') ? 'windows-1252' : decoderLabel(setting));
  } catch {
    return as('windows-1252');
  }
}

/** Text has few control characters other than white space and the escape of terminal colours. */
function looksBinary(text: string): boolean {
  const sample = text.slice(0, 1024);
  const controls = sample.match(/\p{Cc}/gu) ?? [];
  const odd = controls.filter((char) => !/\s/.test(char) && char !== '\u001b');
  return odd.length > 2 + sample.length / 20;
}
