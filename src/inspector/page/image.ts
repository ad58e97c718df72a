import type { StoredImage } from '../../record/format';
import { toDataUrl } from '../../record/image';
import { imageSize } from '../../record/imageSize';
import { fromBase64 } from '../../util/bytes';
import { facts, html, number, plural, type Html } from './html';

/** Such as "image/png · 640 × 480 · 12 KB". */
export function describeData(bytes: Uint8Array, mimeType: string): string {
  const { length } = bytes;
  const size = length < 1000 ? plural(length, 'byte') : `${number(Math.round(length / 1000))} KB`;
  return facts(mimeType, imageSize(bytes, mimeType).join(' × '), size);
}

export function thumbnail(image: StoredImage): Html {
  const bytes = fromBase64(image.data);
  return html`<figure>${bytes && html`<img alt="" src="${toDataUrl(image)}">`}
<figcaption class="muted">${bytes ? describeData(bytes, image.mimeType) : 'A damaged image'}</figcaption></figure>`;
}
