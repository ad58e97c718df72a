import { fromUint8Array, toUint8Array } from 'js-base64';

const NOT_ASCII = /[\u0080-\uffff]/;

/** The length of a text in UTF-8. No tokenizer makes more tokens of it than this. */
export function utf8Length(text: string): number {
  let bytes = text.length;
  for (let i = text.search(NOT_ASCII); i >= 0 && i < text.length; i++) {
    const unit = text.charCodeAt(i);
    if (unit < 0x80) continue;
    bytes += unit < 0x800 ? 1 : 2;
    // The two halves of a surrogate pair take four bytes between them.
    if (unit >= 0xd800 && text.codePointAt(i)! > 0xffff) i++;
  }
  return bytes;
}

export const toBase64 = (bytes: Uint8Array): string => fromUint8Array(bytes);

/** The bytes of a base64 text, or `undefined` if it is not one. */
export function fromBase64(text: string): Uint8Array | undefined {
  try {
    return toUint8Array(text);
  } catch {
    return undefined;
  }
}
