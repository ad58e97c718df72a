/** The width and height of a PNG, JPEG, GIF or WebP, or nothing if its header is damaged. */
export function imageSize(bytes: Uint8Array, mimeType: string): number[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  try {
    if (mimeType === 'image/png') return [view.getUint32(16), view.getUint32(20)];
    if (mimeType === 'image/gif') return [view.getUint16(6, true), view.getUint16(8, true)];
    if (mimeType === 'image/webp') return webpSize(view);
    return mimeType === 'image/jpeg' ? jpegSize(view) : [];
  } catch {
    return [];
  }
}

/** Goes from segment to segment, as one of them may hold a thumbnail with a size of its own. */
function jpegSize(view: DataView): number[] {
  for (let at = 2; view.getUint8(at) === 0xff;) {
    const marker = view.getUint8(at + 1);
    const startsFrame = marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (startsFrame) return [view.getUint16(at + 7), view.getUint16(at + 5)];
    at += marker === 0xff ? 1 : 2 + view.getUint16(at + 2);
  }
  return [];
}

/** The first chunk is `VP8X` (extended), `VP8L` (lossless) or `VP8 ` (lossy). */
function webpSize(view: DataView): number[] {
  const bits = (at: number, skip: number, count: number): number =>
    (view.getUint32(at, true) >>> skip) & (2 ** count - 1);
  switch (String.fromCharCode(view.getUint8(15))) {
    case 'X':
      return [bits(24, 0, 24) + 1, bits(26, 8, 24) + 1];
    case 'L':
      return [bits(21, 0, 14) + 1, bits(21, 14, 14) + 1];
    default:
      return [bits(26, 0, 14), bits(26, 16, 14)];
  }
}
