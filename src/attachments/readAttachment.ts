import type * as vscode from 'vscode';
import { isIpynb } from './notebook';
import { isPdf, readPdf, type Pdf } from './pdf';
import { isLocation, isUri, readDocument, type DocumentContent } from './readDocument';
import { attachmentsOf, instructionsOf, type Attachment } from './references';
import { fitTree, type FittedTree } from '../elements/treeFit';
import { walkTree } from './walkTree';
import type { StoredImage } from '../record/format';
import { imageType, readImage } from '../record/image';
import { messageOf } from '../text/errors';
import type { CountTokens } from '../text/fit';
import { isObject } from '../text/json';
import { Lines } from '../text/Lines';

export type Content =
  /** A notebook's text is its cells. `note` is what the model must know about how it was read. */
  | { kind: 'file'; text: string; lines: Lines; note?: string }
  | { kind: 'pdf'; pdf: Pdf }
  | { kind: 'text'; text: string }
  | { kind: 'folder'; tree: FittedTree }
  | { kind: 'image'; image: StoredImage | string }
  | { kind: 'missing'; problem: string };

export { attachmentsOf, instructionsOf, type Attachment };

/** Entries that say nothing about a project, and would fill a folder's tree. */
const NOISE = /\/(\.git|node_modules)$/;

const hasMimeType = (value: unknown): value is Record<string, unknown> =>
  isObject(value) && typeof value.mimeType === 'string';

const isBinaryData = (value: unknown): value is { data(): PromiseLike<Uint8Array> } =>
  hasMimeType(value) && typeof value.data === 'function';

/** Reads attachments for one turn, each of them once, and each file once. */
export class AttachmentReader {
  private readonly contents = new Map<unknown, Promise<Content>>();
  private readonly documents = new Map<string, Promise<DocumentContent>>();

  read({ key, value }: Attachment, treeBudget: number, count: CountTokens): Promise<Content> {
    const content =
      this.contents.get(key) ??
      this.readValue(value, treeBudget, count).catch((error: unknown): Content => ({
        kind: 'missing',
        problem: messageOf(error),
      }));
    this.contents.set(key, content);
    return content;
  }

  private async readValue(
    value: unknown,
    treeBudget: number,
    count: CountTokens,
  ): Promise<Content> {
    if (isBinaryData(value)) {
      const bytes = await value.data();
      return (await asMedia(bytes)) ?? { kind: 'image', image: readImage(bytes) };
    }
    if (hasMimeType(value)) return { kind: 'missing', problem: 'its data was not kept' };
    const uri = isLocation(value) ? value.uri : value;
    if (!isUri(uri)) return { kind: 'text', text: typeof value === 'string' ? value : '' };

    // A selection in a notebook's file counts lines of its JSON.
    const asSaved = isLocation(value) && isIpynb(uri);
    const key = `${asSaved} ${uri.toString()}`;
    const reading = this.documents.get(key) ?? readDocument(uri, { asSaved });
    this.documents.set(key, reading);
    const document = await reading;
    if (document.kind === 'text') {
      const whole = new Lines(document.text);
      const text = isLocation(value) ? selected(whole, value.range) : document.text;
      const lines = isLocation(value) ? new Lines(text) : whole;
      return { kind: 'file', text, lines, note: document.note };
    }
    if (document.kind === 'folder') {
      const walk = walkTree({
        root: uri,
        ignore: (uris) => uris.filter((u) => NOISE.test(u.path)),
      });
      return { kind: 'folder', tree: await fitTree(walk, treeBudget, count) };
    }
    const media = document.kind === 'media' ? await asMedia(document.bytes) : undefined;
    return media ?? { kind: 'missing', problem: document.problem };
  }
}

async function asMedia(bytes: Uint8Array): Promise<Content | undefined> {
  let content: Content | undefined;
  if (isPdf(bytes)) content = { kind: 'pdf', pdf: readPdf(bytes) };
  else if (imageType(bytes)) content = { kind: 'image', image: readImage(bytes) };
  return content;
}

function selected(lines: Lines, { start, end }: vscode.Range): string {
  if (start.line >= lines.count) throw new Error('the file no longer has those lines');
  const from = lines.offset(start.line, start.character);
  const to = lines.offset(end.line, end.character);
  // A bare cursor stands for its line.
  if (from === to) return lines.slice(lines.offset(start.line), lines.offset(start.line, Infinity));
  const endsOnBreak = end.line > start.line && to === lines.offset(end.line) && lines.has(end.line);
  const selection = lines.text.slice(from, endsOnBreak ? lines.offset(end.line - 1, Infinity) : to);
  return lines.has(end.line) ? selection : selection.replace(/\r?\n$/, '');
}
