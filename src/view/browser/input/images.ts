import { MAX_IMAGE_BYTES } from '../../protocol';
import { host } from '../host';

/** Attaches the images of a paste or a drop. */
export function attachImages(event: Event, transfer: DataTransfer | null): void {
  const images = [...(transfer?.files ?? [])].filter(({ type }) => type.startsWith('image/'));
  // A spreadsheet or a word processor also offers a picture of the text that was copied.
  if (
    !images.length ||
    (transfer!.types.includes('text/html') && transfer!.getData('text/plain'))
  ) {
    return;
  }
  event.preventDefault();
  for (const image of images) {
    const post = (data?: string) =>
      host.postMessage({ type: 'image', name: image.name, mimeType: image.type, data });
    if (image.size > MAX_IMAGE_BYTES) {
      post();
      continue;
    }
    const reader = new FileReader();
    reader.onload = () => post(String(reader.result).split(',')[1]);
    reader.readAsDataURL(image);
  }
}
