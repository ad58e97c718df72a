// What an attachment is once it has been read, and how each form of it is shown within a length.
import { Document, Image, type PromptPieceChild } from '@vscode/prompt-tsx';
import type { StoredImage } from '../../record/format';
import { readImage, toDataUrl } from '../../record/image';
import { charBoundary, cutMiddle, omitted, type Hint } from '../../util/cut';
import { Lines } from '../../util/Lines';
import { fenceFor } from '../../util/markdown';
import { encodePdf, isPdf } from './pdf';
import { toRuns, type TreeEntry } from './walkTree';

export interface AttachmentContent {
  /** The whole text, if the model can read on in it. */
  text?: string;
  image?: StoredImage;
  /** It could fill any window, as a folder's tree can, so it gets only a share. */
  isEndless?: boolean;
  /** `undefined` if nothing fits. */
  show(options: ShowOptions): Shown | undefined;
}

export interface ShowOptions {
  /** About how many characters to show, besides the heading, the fence and any marker. */
  maxLength: number;
  hint?: Hint;
  takesPdfs: boolean;
}

export interface Shown {
  text: string;
  /** An image or a PDF, which follows the text whatever `maxLength` is. */
  media?: PromptPieceChild;
  /** It holds some of a file, and is not just a note, so the file becomes a reference. */
  sent?: boolean;
  cut?: boolean;
  amount?: { sent: number; of: number; unit: 'character' | 'line' };
}

/** A longer line may be shown in part. A shorter one is shown whole or not at all. */
export const LONG_LINE = 500;
const MORE_ENTRIES = '[… more entries omitted …]\n';

const oneLine = (label: string): string => label.replace(/[\r\n]+/g, ' ');

/** Stands in a prompt for something that cannot be shown. */
export const notShown = (label: string, problem: string): string =>
  `[${oneLine(label)} is not shown: ${problem}.]`;

/** A text under its heading, inside a fence that it cannot close. */
export function formatFile(
  label: string,
  body: string,
  note?: string,
  fence = fenceFor(body),
): string {
  return `# ${oneLine(label)}\n${note ? `[${note}]\n` : ''}${fence}\n${body}\n${fence}\n`;
}

export const noteContent = (label: string, problem: string): AttachmentContent => ({
  show: () => ({ text: notShown(label, problem) }),
});

/** A text that is no file. It is cut in the middle. */
export const textContent = (text: string): AttachmentContent => ({
  text,
  show({ maxLength, hint }) {
    const shown = cutMiddle(text, Math.max(0, Math.floor(maxLength)), '\n', hint);
    if (shown === text) return { text };
    const sent = Math.max(0, Math.floor(maxLength));
    return { text: shown, cut: true, amount: { sent, of: text.length, unit: 'character' } };
  },
});

/** A file's text. It is shown from the top. */
export function fileContent(label: string, text: string, note?: string): AttachmentContent {
  const lines = new Lines(text);
  return {
    text,
    show({ maxLength, hint }) {
      if (text.length <= maxLength) {
        return { text: formatFile(label, lines.slice(0, text.length), note), sent: true };
      }
      let whole = 0;
      while (lines.has(whole + 1) && lines.offset(whole + 1) <= maxLength) whole++;
      const [start, length] = [lines.offset(whole), lines.getLength(whole)];
      const room = length > LONG_LINE ? Math.min(length - 1, Math.floor(maxLength) - start) : 0;
      const part = charBoundary(text, start + Math.max(0, room)) - start;
      if (!whole && !part) return undefined;

      // A line break at the end of the text starts no further line.
      const total = lines.count - Number(!lines.getLength(lines.count - 1));
      const linesLeft = total - whole - Number(part > 0);
      const markers = [
        part && ` ${omitted(length - part)}`,
        linesLeft && omitted(linesLeft, 'line'),
      ];
      const body = lines.slice(0, start + part) + markers.filter(Boolean).join('\n');
      return {
        text: formatFile(label, hint ? `${body} ${hint(whole + 1)}` : body, note),
        sent: true,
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
  isEndless: true,
  show({ maxLength }) {
    let length = 0;
    const fitting = entries.filter(({ line }) => (length += line.length) <= maxLength);
    if (entries.length && !fitting.length) return undefined;
    const cut = hasMore || fitting.length < entries.length;
    const tree = toRuns(fitting).map((run) => run.text);
    const body = tree.join('') + (cut ? MORE_ENTRIES : '');
    return { text: `# ${oneLine(label)}\n\`\`\`\n${body}\`\`\`\n`, sent: true, cut };
  },
});

/** An image or a PDF. */
export function mediaContent(label: string, bytes: Uint8Array): AttachmentContent {
  const heading = `# ${oneLine(label)}\n`;
  if (isPdf(bytes)) {
    const media = <Document data={encodePdf(bytes)} mediaType="application/pdf" />;
    return {
      show: ({ takesPdfs }) =>
        takesPdfs
          ? { text: `${heading}The PDF follows.`, media, sent: true }
          : { text: notShown(label, 'it is a PDF, which cannot be sent to this model') },
    };
  }
  const image = readImage(bytes);
  if (typeof image === 'string') return { show: () => ({ text: heading + image }) };
  const media = <Image src={toDataUrl(image)} mimeType={image.mimeType} />;
  return { image, show: () => ({ text: `${heading}The image follows.`, media, sent: true }) };
}
