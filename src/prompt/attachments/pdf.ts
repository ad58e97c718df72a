import { MAX_IMAGE_BYTES } from '../../record/image';
import { toBase64 } from '../../util/bytes';

/** A provider reads each page as text and as an image. This is meant to be high. */
const PAGE_TOKENS = 3000;
/** For a file whose pages are listed in compressed streams, where they cannot be counted. */
const BYTES_PER_PAGE = 30_000;

export const isPdf = (bytes: Uint8Array): boolean =>
  /^%PDF-\d/.test(String.fromCharCode(...bytes.subarray(0, 6)));

export function pdfTokens(bytes: Uint8Array): number {
  const pages = new TextDecoder('latin1').decode(bytes).match(/\/Type\s*\/Page\b/g)?.length;
  return PAGE_TOKENS * (pages ?? Math.ceil(bytes.length / BYTES_PER_PAGE));
}

/** In base64. Throws if it is too large to send. */
export function encodePdf(bytes: Uint8Array): string {
  if (bytes.length > MAX_IMAGE_BYTES) {
    throw new Error(`it is a PDF of ${bytes.length} bytes, and the limit is ${MAX_IMAGE_BYTES}`);
  }
  return toBase64(bytes);
}
