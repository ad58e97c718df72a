import { imageMeta } from 'image-meta';
import { unlessThrown } from '../util/errors';

/** How the formats that models take begin. `image-meta` knows twenty more, which are not let in. */
const SIGNATURES: Record<string, RegExp> = {
  'image/png': /^\x89PNG\r\n[^]{6}IHDR/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF[^]{4}WEBP/,
};

/** The type of a PNG, JPEG, GIF or WebP, by its first bytes. */
export function sniffImageType(bytes: Uint8Array): string | undefined {
  const head = String.fromCharCode(...bytes.subarray(0, 16));
  return Object.keys(SIGNATURES).find((mimeType) => SIGNATURES[mimeType]!.test(head));
}

/** `image-meta` slices off each segment of a JPEG. With copies, that takes quadratic time. */
class ByteView extends Uint8Array {
  override slice(start?: number, end?: number): Uint8Array<ArrayBuffer> {
    return this.subarray(start, end);
  }
}

/** The width and height of an image, or nothing if it is not of that type or its header is damaged. */
export function imageSize(bytes: Uint8Array, mimeType: string): number[] {
  if (sniffImageType(bytes) !== mimeType) return [];
  const view = new ByteView(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length);
  const { width, height } = unlessThrown(() => imageMeta(view)) ?? {};
  return width && height ? [width, height] : [];
}
