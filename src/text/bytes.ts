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

/** A Buffer is much faster than the loops below, but web extensions have none. */
const hasBuffer = (): boolean => typeof Buffer === 'function';

export function toBase64(bytes: Uint8Array): string {
  if (hasBuffer()) return Buffer.from(bytes).toString('base64');
  let binary = '';
  for (let i = 0; i < bytes.length; i += 0x2000) {
    // A spread would take ten times as long.
    binary += Reflect.apply(
      String.fromCharCode,
      undefined,
      bytes.subarray(i, i + 0x2000),
    ) as string;
  }
  return btoa(binary);
}

/** The bytes of a base64 text, or `undefined` if it is not one. */
export function fromBase64(text: string): Uint8Array | undefined {
  try {
    const binary = atob(text);
    if (hasBuffer()) return new Uint8Array(Buffer.from(binary, 'latin1'));
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
    return bytes;
  } catch {
    return undefined;
  }
}
