import { fromUint8Array, toUint8Array } from 'js-base64';

const NOT_ASCII = /[\u0080-\uffff]/;
const encoder = new TextEncoder();

/** The length of a text in UTF-8. No tokenizer makes more tokens of it than this. */
export const utf8Length = (text: string): number =>
  NOT_ASCII.test(text) ? encoder.encode(text).length : text.length;

export const toBase64 = (bytes: Uint8Array): string => fromUint8Array(bytes);

/** The bytes of a base64 text, or `undefined` if it is not one. */
export function fromBase64(text: string): Uint8Array | undefined {
  try {
    return toUint8Array(text);
  } catch {
    return undefined;
  }
}
