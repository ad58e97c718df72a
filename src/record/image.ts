import { toBase64 } from '../util/bytes';
import type { StoredImage } from './format';
import { imageSize, sniffImageType } from './imageSize';

/** Providers limit the size of an image. This is 5 MB once it is in base64. */
export const MAX_IMAGE_BYTES = 3_750_000;

/** What must come near the end of each format. A WebP has no such mark. */
const ENDINGS: Record<string, string> = {
  'image/png': 'IEND',
  'image/jpeg': '\xff\xd9',
  'image/gif': ';',
};

/** The type of a whole image, by its bytes: the declared type is often wrong. */
export function imageType(bytes: Uint8Array): string | undefined {
  const mimeType = sniffImageType(bytes);
  const tail = mimeType && String.fromCharCode(...bytes.subarray(-4096));
  return tail?.includes(ENDINGS[mimeType!] ?? '') ? mimeType : undefined;
}

/** VS Code draws an image again, as a PNG, if both of its sides are longer than this. */
const UNTOUCHED_PIXELS = 768;

/**
 * The type that an image has when it reaches the provider, as a part of a message. VS Code leaves
 * the declared type on what it has drawn again. It doesn't touch the images in a tool's result.
 */
export function getTypeAtProvider(bytes: Uint8Array, mimeType: string): string {
  const [width = 0, height = 0] = imageSize(bytes, mimeType);
  return Math.min(width, height) > UNTOUCHED_PIXELS ? 'image/png' : mimeType;
}

export const imageNote = (reason: string): string => `[An image was left out: ${reason}.]`;

/** An image that a model can take, or a note that says why it cannot. */
export function readImage(bytes: Uint8Array): StoredImage | string {
  if (bytes.length > MAX_IMAGE_BYTES) {
    return imageNote(`it has ${bytes.length} bytes, and the limit is ${MAX_IMAGE_BYTES}`);
  }
  const mimeType = imageType(bytes);
  if (!mimeType) return imageNote('it is not a whole PNG, JPEG, GIF or WebP file');
  return { mimeType, data: toBase64(bytes) };
}

export const toDataUrl = ({ mimeType, data }: StoredImage): string =>
  `data:${mimeType};base64,${data}`;

/** The base64 of a prompt-tsx image, whose source is either that or a data URL. */
export const stripDataUrlPrefix = (source: string): string => source.replace(/^data:[^,]*,/, '');
