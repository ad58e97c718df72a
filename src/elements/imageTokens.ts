import { tokensForPixels } from '../providers/costs';
import { imageType } from '../record/image';
import { imageSize } from '../record/imageSize';
import { fromBase64 } from '../util/bytes';

/** What an image costs, from its bytes or their base64. */
export function imageTokens(image: Uint8Array | string): number {
  const bytes = (typeof image === 'string' ? fromBase64(image) : image) ?? new Uint8Array();
  const [width, height] = imageSize(bytes, imageType(bytes) ?? '');
  return tokensForPixels(width, height);
}

export const countImageTokens = (images: readonly { data: string }[] = []): number =>
  images.reduce((sum, { data }) => sum + imageTokens(data), 0);
