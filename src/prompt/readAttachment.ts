import type * as vscode from 'vscode';
import { isLocation, isUri, readDocument, type DocumentContent } from '../elements/readDocument';
import { fitTree, type FittedTree } from '../elements/treeFit';
import { walkTree } from '../elements/treeWalk';
import type { StoredImage } from '../record/format';
import { imageType, readImage } from '../record/image';
import { messageOf } from '../text/errors';
import type { CountTokens } from '../text/fit';
import { isObject } from '../text/json';
import { Lines } from '../text/Lines';

export type Content =
  | { kind: 'file'; text: string }
  | { kind: 'text'; text: string }
  | { kind: 'folder'; tree: FittedTree }
  | { kind: 'image'; image: StoredImage | string }
  | { kind: 'missing'; problem: string };

/** Something that the user attached, before it is read. */
export interface Attachment {
  /** Equal for two references to the same thing. */
  key: unknown;
  label: string;
  description?: string;
  value: unknown;
}

/** Entries that say nothing about a project, and would fill a folder's tree. */
const NOISE = /\/(\.git|node_modules)$/;

/** A request's attachments, each once: VS Code can give a selection twice. */
export function attachmentsOf(
  references: readonly vscode.ChatPromptReference[] = [],
): Attachment[] {
  const unique = new Map<unknown, Attachment>();
  for (const { id, value, modelDescription: description } of references) {
    let named: Pick<Attachment, 'key' | 'label'>;
    if (isUri(value)) {
      named = { key: value.toString(), label: value.fsPath };
    } else if (isLocation(value)) {
      const { start, end } = value.range;
      // A selection of whole lines ends at the start of the next one.
      const last = end.character === 0 && end.line > start.line ? end.line : end.line + 1;
      named = {
        key: [value.uri, start.line, start.character, end.line, end.character].join(' '),
        label: `${value.uri.fsPath}:${start.line + 1}-${last}`,
      };
    } else if (typeof value === 'string' || isBinaryData(value) || description) {
      named = { key: value ?? description, label: id };
    } else continue;
    if (!unique.has(named.key)) unique.set(named.key, { ...named, description, value });
  }
  return [...unique.values()];
}

const isBinaryData = (value: unknown): value is { data(): PromiseLike<Uint8Array> } =>
  isObject(value) && typeof value.mimeType === 'string' && typeof value.data === 'function';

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
    if (isBinaryData(value)) return { kind: 'image', image: readImage(await value.data()) };
    const uri = isLocation(value) ? value.uri : value;
    if (!isUri(uri)) return { kind: 'text', text: typeof value === 'string' ? value : '' };

    const reading = this.documents.get(uri.toString()) ?? readDocument(uri);
    this.documents.set(uri.toString(), reading);
    const document = await reading;
    if (document.kind === 'text') {
      const { text } = document;
      return { kind: 'file', text: isLocation(value) ? selected(text, value.range) : text };
    }
    if (document.kind === 'folder') {
      const walk = walkTree({
        root: uri,
        ignore: (uris) => uris.filter((u) => NOISE.test(u.path)),
      });
      return { kind: 'folder', tree: await fitTree(walk, treeBudget, count) };
    }
    if (document.kind === 'binary' && imageType(document.bytes)) {
      return { kind: 'image', image: readImage(document.bytes) };
    }
    return { kind: 'missing', problem: document.problem };
  }
}

function selected(text: string, { start, end }: vscode.Range): string {
  const lines = new Lines(text);
  if (start.line >= lines.count) throw new Error('the file no longer has those lines');
  const from = lines.offset(start.line, start.character);
  const to = lines.offset(end.line, end.character);
  // A bare cursor stands for its line.
  if (from === to) return lines.slice(lines.offset(start.line), lines.offset(start.line, Infinity));
  return lines.slice(from, to).replace(/\n$/, '');
}
