// What an attachment is once it has been read, and how each form of it is shown within a length.
import { Document, Image, type PromptPieceChild } from '@vscode/prompt-tsx';
import type { RecordedAttachment, StoredImage } from '../../record/format';
import { MAX_IMAGE_BYTES, readImage, toDataUrl } from '../../record/image';
import { toBase64 } from '../../util/bytes';
import { charBoundary, cutMiddle, omitted, type Hint } from '../../util/cut';
import { hash } from '../../util/hash';
import { Lines } from './Lines';
import { fenceFor } from '../../util/markdown';
import { toRuns, type TreeEntry } from './walkTree';

export interface AttachmentContent {
  /** The whole text, if the model can read on in it. */
  text?: string;
  image?: StoredImage;
  /** Absent if it could not be read, and then `problem` says why. */
  hash?: string;
  problem?: string;
  /** A file holds it, so the record need not. */
  isSaved?: boolean;
  /** A folder's tree could fill any window, so it gets only a share. */
  isTree?: boolean;
  /** About `maxLength` characters of it, besides a heading and markers. `undefined` if nothing fits. */
  show(maxLength: number, hint?: Hint, takesPdfs?: boolean): Shown | undefined;
}

interface Shown {
  text: string;
  /** An image or a PDF, which follows the text whatever `maxLength` is. */
  media?: PromptPieceChild;
  /** Why the text is only a note. */
  problem?: string;
  cut?: boolean;
  amount?: RecordedAttachment['amount'];
}

/** A longer line may be shown in part. A shorter one is shown whole or not at all. */
export const LONG_LINE = 500;
const MORE_ENTRIES = '[… more entries omitted …]\n';

export const toHash = (text: string): string => hash(text).toString(36);

const oneLine = (label: string): string => label.replace(/[\r\n]+/g, ' ');

/** Stands in a prompt for something that cannot be shown. */
export const notShown = (label: string, problem: string): string =>
  `[${oneLine(label)} is not shown: ${problem}.]`;

/** A text under its heading, inside a fence that it cannot close. */
export const formatFile = (label: string, body: string, note?: string, fence = fenceFor(body)) =>
  `# ${oneLine(label)}\n${note ? `[${note}]\n` : ''}${fence}\n${body}\n${fence}\n`;

export const noteContent = (label: string, problem: string): AttachmentContent => ({
  problem,
  show: () => ({ text: notShown(label, problem), problem }),
});

/** A text that is no file. It is cut in the middle. */
export const textContent = (text: string): AttachmentContent => ({
  text,
  hash: toHash(text),
  show(maxLength, hint) {
    const shown = cutMiddle(text, maxLength, '\n', hint);
    if (shown === text) return { text };
    return {
      text: shown,
      cut: true,
      amount: { sent: maxLength, of: text.length, unit: 'character' },
    };
  },
});

/** A file's text. It is shown from the top. */
export function fileContent(label: string, text: string, note?: string): AttachmentContent {
  const lines = new Lines(text);
  return {
    text,
    hash: toHash(text),
    show(maxLength, hint) {
      if (text.length <= maxLength) {
        return { text: formatFile(label, lines.slice(0, text.length), note) };
      }
      let whole = 0;
      while (lines.has(whole + 1) && lines.offset(whole + 1) <= maxLength) whole++;
      const [start, length] = [lines.offset(whole), lines.getLength(whole)];
      const room = length > LONG_LINE ? Math.min(length - 1, maxLength - start) : 0;
      const part = charBoundary(text, start + Math.max(0, room)) - start;
      if (!whole && !part) return undefined;

      // A line break at the end of the text starts no further line.
      const total = lines.count - Number(!lines.getLength(lines.count - 1));
      const linesLeft = total - whole - Number(part > 0);
      let body = lines.slice(0, start + part);
      if (part) body += ` ${omitted(length - part)}${linesLeft ? '\n' : ''}`;
      if (linesLeft) body += omitted(linesLeft, 'line');
      return {
        text: formatFile(label, hint ? `${body} ${hint(whole + 1)}` : body, note),
        cut: true,
        amount: { sent: whole, of: total, unit: 'line' },
      };
    },
  };
}

/** @param entries The most important first. */
export const folderContent = (
  label: string,
  entries: readonly TreeEntry[],
  hasMore: boolean,
): AttachmentContent => ({
  isTree: true,
  hash: toHash(entries.map(({ line }) => line).join('')),
  show(maxLength) {
    let length = 0;
    const fitting = entries.filter(({ line }) => (length += line.length) <= maxLength);
    if (entries.length && !fitting.length) return undefined;
    const cut = hasMore || fitting.length < entries.length;
    const tree = toRuns(fitting).map((run) => run.text);
    const body = tree.join('') + (cut ? MORE_ENTRIES : '');
    return { text: `# ${oneLine(label)}\n\`\`\`\n${body}\`\`\`\n`, cut };
  },
});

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

/** An image or a PDF. */
export function mediaContent(label: string, bytes: Uint8Array): AttachmentContent {
  const heading = `# ${oneLine(label)}\n`;
  if (isPdf(bytes)) {
    if (bytes.length > MAX_IMAGE_BYTES) {
      throw new Error(`it is a PDF of ${bytes.length} bytes, and the limit is ${MAX_IMAGE_BYTES}`);
    }
    const data = toBase64(bytes);
    const media = <Document data={data} mediaType="application/pdf" />;
    const refusal = noteContent(label, 'it is a PDF, which cannot be sent to this model');
    const show: AttachmentContent['show'] = (maxLength, _hint, takesPdfs) =>
      takesPdfs ? { text: `${heading}The PDF follows.`, media } : refusal.show(maxLength);
    return { hash: toHash(data), show };
  }
  const image = readImage(bytes);
  if (typeof image === 'string') {
    const problem = 'it is an image that cannot be sent';
    return { problem, show: () => ({ text: heading + image, problem }) };
  }
  const media = <Image src={toDataUrl(image)} mimeType={image.mimeType} />;
  const show = () => ({ text: `${heading}The image follows.`, media });
  return { image, hash: toHash(image.data), show };
}
