import { pacer, pause } from '../text/pause';
import { decodeUtf32, guessLegacy, looksBinary, readMark, sniffWide, type Unicode } from './sniff';

/** How much is decoded between two pauses: a few milliseconds' worth. */
const SLICE_BYTES = 512 * 1024;
const DAMAGE = '\ufffd';

export interface Decoded {
  text: string;
  /** The bytes are not Unicode, so an editor that has the file open may know better. */
  legacy?: boolean;
  /** The encoding's name, if it is only a guess. */
  guess?: string;
}

/** How the user's VS Code would read the file. */
export interface Settings {
  /** `files.encoding`. */
  encoding?: string;
  /** `files.autoGuessEncoding`. */
  guesses?: boolean;
  /** `workspace.decode` for this file, where the host has it. */
  decode?(bytes: Uint8Array): PromiseLike<string>;
  /** The text of the whole file, as VS Code opens it. */
  open?(): Promise<string | undefined>;
}

/** The text in a file's bytes, or `undefined` if they are binary. */
export async function decode(bytes: Uint8Array, settings: Settings): Promise<Decoded | undefined> {
  const { encoding: marked, body } = readMark(bytes);
  const unicode = marked ?? sniffWide(body) ?? 'utf-8';
  if (looksBinary(await decodeAs(unicode, body.subarray(0, 32_000)))) return undefined;
  if (marked || unicode !== 'utf-8') return { text: await decodeAs(unicode, body) };

  if (isAscii(body)) return { text: new TextDecoder().decode(body) };
  const text = await decodeAs('utf-8', body);
  if (!text.includes(DAMAGE)) return { text };
  const configured = !/^(utf8|$)/.test(settings.encoding ?? '');
  const { whole, broken } = await countSequences(text);
  // Legacy text makes a valid sequence by chance, but for every three or more broken ones.
  if (whole >= broken * (configured ? 4 : 1) || (await isValidUtf8(body))) return { text };

  const known = await bySettings(body, settings, configured).catch(() => undefined);
  if (known) return { ...known, legacy: true };
  // Everything before the first damage is ASCII, or nearly so.
  const from = Math.max(0, text.indexOf(DAMAGE) - 1);
  const guess = guessLegacy(body.subarray(from, from + 8000));
  return { text: await decodeAs(guess, body), legacy: true, guess };
}

async function bySettings(
  bytes: Uint8Array,
  { encoding = '', guesses, decode, open }: Settings,
  configured: boolean,
): Promise<Decoded | undefined> {
  let text: string | undefined;
  if (decode && !encoding.startsWith('utf16')) {
    // Even with no setting of its own, the file's language may have one.
    text = await inSlices(bytes, afterPunctuation, async (slice) => {
      // VS Code refuses bytes that have a NUL near their start.
      const lead = slice.subarray(0, 512).includes(0) ? 512 : 0;
      const padded = new Uint8Array(lead + slice.length).fill(10, 0, lead);
      padded.set(slice, lead);
      const part = (await decode(padded)).slice(lead);
      if (!configured && part.includes(DAMAGE)) throw new Error('It is read as UTF-8 there too');
      return part;
    });
  } else if (configured) {
    // TextDecoder lacks the DOS code pages and a few others.
    text = await decodeAs(labelOf(encoding), bytes).catch(open);
  }
  if (text === undefined) return undefined;
  if (text.includes(DAMAGE)) return { text, guess: encoding };
  return { text, guess: decode && guesses ? "VS Code's choice" : undefined };
}

/** What `TextDecoder` calls a value of `files.encoding`. */
const labelOf = (setting: string): string =>
  ({ cp950: 'big5', big5hkscs: 'big5', macroman: 'macintosh', shiftjis: 'shift_jis' })[setting] ??
  setting.replace(/^(windows|euc|koi8|utf)/, '$1-').replace(/^iso8859/, 'iso-8859-');

async function decodeAs(label: string, bytes: Uint8Array): Promise<string> {
  if (label.startsWith('utf-32')) {
    return inSlices(
      bytes,
      (_, at) => at,
      (slice) => decodeUtf32(slice, label as Unicode),
    );
  }
  const decoder = new TextDecoder(label, { ignoreBOM: true });
  // Whole slices of UTF-8 take a much faster path than a stream does.
  if (label === 'utf-8') return inSlices(bytes, atCharacter, (slice) => decoder.decode(slice));
  // Without `stream`, Node 20 decodes windows-1252 as Latin-1, and loses the euro sign and quotes.
  const stream = (slice: Uint8Array): string => decoder.decode(slice, { stream: true });
  return (await inSlices(bytes, (_, at) => at, stream)) + decoder.decode();
}

async function inSlices(
  bytes: Uint8Array,
  boundary: (bytes: Uint8Array, near: number) => number,
  decodeSlice: (slice: Uint8Array) => string | Promise<string>,
): Promise<string> {
  const pace = pacer();
  let text = '';
  for (let from = 0, to; from < bytes.length; from = to) {
    to = from + SLICE_BYTES < bytes.length ? boundary(bytes, from + SLICE_BYTES) : bytes.length;
    text += await decodeSlice(bytes.subarray(from, to));
    await pace();
  }
  return text;
}

/** Most source files are, and they decode in one piece faster than slices could be joined. */
function isAscii(bytes: Uint8Array): boolean {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;
  for (const end = bytes.length - 8; at <= end; at += 8) {
    if ((view.getInt32(at, true) | view.getInt32(at + 4, true)) & 0x80808080) return false;
  }
  return bytes.subarray(at).every((byte) => byte < 0x80);
}

function atCharacter(bytes: Uint8Array, near: number): number {
  for (let at = near; at > near - 4; at--) if (bytes[at]! >> 6 !== 2) return at;
  return near;
}

/** In every legacy encoding that VS Code has, a byte below the digits is a whole character. */
function afterPunctuation(bytes: Uint8Array, near: number): number {
  let at = near;
  while (at < bytes.length && bytes[at - 1]! >= 0x30) at++;
  return at;
}

async function countSequences(text: string): Promise<{ whole: number; broken: number }> {
  let [whole, broken] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit === 0xfffd) broken++;
    else if (unit > 0x7f) whole++;
    if (at % 2_000_000 === 1_999_999) await pause();
  }
  return { whole, broken };
}

/** A file may hold replacement characters of its own. */
function isValidUtf8(bytes: Uint8Array): Promise<boolean> {
  const strict = new TextDecoder('utf-8', { fatal: true });
  return inSlices(bytes, atCharacter, (slice) => strict.decode(slice) && '').then(
    () => true,
    () => false,
  );
}
