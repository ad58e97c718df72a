// Repairs for providers that refuse images or PDFs.
import { getOrCreate } from '../../util/collections';
import { hash } from '../../util/hash';
import { NOT_BAD_REQUEST, refusedWith } from '../errorPatterns';
import type { DataPart } from '../hostParts';
import { isImage, listFiles, replaceFiles } from '../messages';
import type { RepairDefinition } from './RepairDefinition';

/** The model takes no images at all. For an image that is itself at fault, see `omitFile`. */
export const noImages: RepairDefinition = {
  description: 'have notes in place of images',
  errors: refusedWith(
    /(not|n't|that) support (\w+ )?(images|image[ _](input|content|url|understanding)|vision|multi-?modal)/,
    /\b(images|image_url|image (inputs?|content)|(?<!animated )vision|multi-?modal)\W? (\w+ ){0,2}(not|only) (supported|enabled)(?! (in|for) (the )?\W?(tool|assistant|role))/,
    /not supported for vision|not a (multi-?modal|vision|VLM)\b|unknown variant \W?image_url/,
    /required for image input|At most 0 image/,
  ),
  apply: (request) => replaceFiles(request, isImage, 'this model takes no images'),
};

/** How many files are left out one at a time, before several are left out together. */
const MAX_SINGLES = 8;
const TOO_MANY = /too (many|much) (images|media)|(at most|up to) \d+ image|number of images/i;
const TOO_LARGE = /too[ _]large|\d ?(bytes|[KMG]i?B)\b/i;
const LONG_WORDS = /[\w-]{20,}/g;

const hashes = new WeakMap<Uint8Array, string>();

const hashFile = ({ data }: DataPart): string =>
  getOrCreate(hashes, data, () => hash(new TextDecoder('latin1').decode(data)).toString(36));

/** Of an earlier error only the message is kept. Long words are ids, which differ each time. */
const isSameError = (earlier: string, present: string): boolean =>
  present.replace(LONG_WORDS, '').includes(earlier.replace(LONG_WORDS, ''));

/**
 * One image or PDF is damaged, locked or too large. Errors don't say which in terms that we can
 * follow, as Copilot regroups messages, so it is found by trial. A refused request is not billed.
 */
export const omitFile: RepairDefinition = {
  description: 'have a note in place of an image or PDF that it refused',
  errors: [
    {
      kind: 'tooLong',
      statuses: /413/,
      wordings: [/request_too_large|(entity|payload) too large/],
    },
    ...refusedWith(
      /(invalid|unsupported|process|decode|load|many|allowed) \W?(\w+ ){0,3}(image(s|_url)?|PDF|document)\b/,
      /\b(image(s|_url)?|PDF)\b.{0,80}(support|exceed|valid|too large|not match|allowed|may be provided|password)/,
      /invalid_image|image_parse_error|\.(image|pdf|document)\.source|document has no pages|too much media/,
      // The AI SDK's own words, for a provider that takes no such file.
      /functionality not supported/,
    ),
    // Any other 400 that mentions a file is worth a try without it.
    { kind: 'refused', wordings: [/\b(image(s|_url)?|PDF)\b/], unlessStatus: NOT_BAD_REQUEST },
  ],
  apply: (request, { omitted = [] }) =>
    replaceFiles(request, (file) => omitted.includes(hashFile(file)), 'it could not be used'),

  async chooseSettings({ error: { status, words }, original, accepted, attempts }) {
    // If the error changed after a guess, that guess was right, and another file is at fault too.
    const right = attempts.findLastIndex(({ error }) => !isSameError(error.words, words));
    const known = (attempts[right] ?? accepted)?.omitted ?? [];
    const [namesImage, namesPdf] = [/image/i.test(words), /pdf|document/i.test(words)];
    const files = listFiles(original).filter(
      (file) => namesImage === namesPdf || isImage(file) === namesImage,
    );
    // Suspect the oldest first if there are too many, the largest if they are too large, else the newest.
    const isTooMany = TOO_MANY.test(words);
    if (!isTooMany) files.reverse();
    if (status === 413 || TOO_LARGE.test(words)) {
      files.sort((a, b) => b.data.length - a.data.length);
    }
    const suspects = [...new Set(files.map(hashFile))].filter((one) => !known.includes(one));

    const guesses = suspects.slice(0, isTooMany ? 1 : MAX_SINGLES).map((one) => [one]);
    for (let n = 2; n < 2 * suspects.length; n *= 2) guesses.push(suspects.slice(0, n));
    const guess = guesses[attempts.length - right - 1];
    return guess && { omitted: [...known, ...guess] };
  },

  forAllChats: () => undefined,
  holdsInChat: () => true,
};
