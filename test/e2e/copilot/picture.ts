import { code } from './wire';

/** The bytes of a real `png` or `jpeg`, which the browser draws. */
export async function picture(width, height, format) {
  const url = await code.page.evaluate(
    ([width, height, format]) => {
      const canvas = Object.assign(document.createElement('canvas'), { width, height });
      const context = canvas.getContext('2d');
      context.fillStyle = 'teal';
      context.fillRect(0, 0, width / 2, height / 2);
      return canvas.toDataURL(`image/${format}`);
    },
    [width, height, format],
  );
  return Buffer.from(url.split(',')[1], 'base64');
}
