import { refusal } from '../ErrorPattern';
import { isImage, replaceFiles } from '../messages';
import type { RepairDefinition } from './RepairDefinition';

/** The model takes no images at all. For an image that is itself at fault, see `omitFile`. */
export const noImages: RepairDefinition = {
  name: 'noImages',
  description: 'have notes in place of images',
  errors: [
    refusal(
      /(not|n't|that) support (\w+ )?(images|image[ _](input|content|url|understanding)|vision|multi-?modal)/,
      /\b(images|image_url|image (inputs?|content)|(?<!animated )vision|multi-?modal)\W? (\w+ ){0,2}(not|only) (supported|enabled)(?! (in|for) (the )?\W?(tool|assistant|role))/,
      /not supported for vision|not a (multi-?modal|vision|VLM)\b|unknown variant \W?image_url/,
      /required for image input|At most 0 image/,
    ),
  ],
  apply: (request) => replaceFiles(request, isImage, 'this model takes no images'),
};
