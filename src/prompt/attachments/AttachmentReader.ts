import pLimit = require('p-limit');
import type * as vscode from 'vscode';
import type { RecordedAttachment } from '../../record/format';
import { throwIfCancelled, withTimeout } from '../../util/cancellation';
import { getOrCreate } from '../../util/collections';
import { getErrorMessage } from '../../util/errors';
import {
  fileContent,
  folderContent,
  mediaContent,
  noteContent,
  toHash,
  type AttachmentContent,
} from './content';
import { NOT_KEPT, readDocument, type DocumentContent, type ReadOptions } from './readDocument';
import { walkTree, type TreeEntry } from './walkTree';

/** What one turn reads of all its attachments, those of earlier turns included. */
const MAX_TOTAL_BYTES = 64 * 1024 * 1024;
const READS_AT_ONCE = 8;
/** Entries that say nothing about a project, and would fill a folder's tree. */
const NOISE = /\/(\.git|node_modules)$/;
/** More than a tree's share of a window of 128,000 tokens holds. */
const MAX_ENTRIES = 5000;

const CHANGED = '[This has changed since it was attached. Here it is as it is saved now.]\n';
const MAY_HAVE_CHANGED =
  '[This may have changed since it was attached. Here it is as it is saved now.]\n';

/** Something that the user attached, before it is read. */
export interface Reference extends Readable {
  /** Its place among the request's references. */
  index: number;
  id: string;
  value: unknown;
  description?: string;
  /** What its turn's record says of it, if it was attached to an earlier request. */
  recorded?: RecordedAttachment;
}

export interface Readable {
  /** Equal for two references to the same thing. */
  key: unknown;
  label: string;
  /** Where its content is. An editor or a view may hold something else in a later turn. */
  source: 'reference' | 'file' | 'editor';
  /** If it throws, the model gets a note with the error's message. */
  read(reader: AttachmentReader, how?: ReadOptions): AttachmentContent | Promise<AttachmentContent>;
}

export interface ReadAttachment extends Reference {
  content: AttachmentContent;
  /** A line that goes before the content, if that is not what the user attached. */
  warning?: string;
  /** What the record keeps, so that a later turn can show the same. */
  stored: Pick<RecordedAttachment, 'index' | 'id' | 'hash' | 'text'>;
}

/** Reads attachments for one turn: a few at a time, each of them once, and each file once. */
export class AttachmentReader {
  private readonly contents = new Map<unknown, Promise<AttachmentContent>>();
  private readonly documents = new Map<string, Promise<DocumentContent>>();
  private readonly limit = pLimit(READS_AT_ONCE);
  private bytes = 0;

  constructor(
    private options: { token?: vscode.CancellationToken; stallTimeoutMs?: number } = {},
  ) {}

  /** Something that the user has just attached. */
  async readNew(attachment: Reference): Promise<ReadAttachment> {
    const { index, id, source } = attachment;
    const content = await this.read(attachment);
    const text = source === 'reference' || content.isSaved ? undefined : content.text;
    return { ...attachment, content, stored: { index, id, hash: content.hash, text } };
  }

  /**
   * Something that the user attached to an earlier request. An editor may hold anything by now, so
   * its text comes from the record. A file is read as it is saved, and says if it has changed.
   */
  async readEarlier(attachment: Reference): Promise<ReadAttachment> {
    const { index, id, key, label, source, recorded } = attachment;
    if (source === 'reference') return this.readNew(attachment);
    const { hash, text, reason = NOT_KEPT } = recorded ?? {};
    const earlier = { ...attachment, stored: { index, id, hash, text } };

    if (text !== undefined) {
      // The record may have had to cut it, and the editor may still have all of it.
      const now = toHash(text) === hash ? undefined : await this.read(attachment);
      return { ...earlier, content: now && now.hash === hash ? now : fileContent(label, text) };
    }
    if (recorded && !hash) return { ...earlier, content: noteContent(label, reason) };
    if (source === 'editor') return { ...earlier, content: noteContent(label, NOT_KEPT) };

    const read = () => attachment.read(this, { savedOnly: true });
    const content = await this.read({ key: `saved ${String(key)}`, label, read });
    if (!recorded) earlier.stored.hash = content.hash;
    const warning = recorded ? CHANGED : MAY_HAVE_CHANGED;
    return { ...earlier, content, warning: content.hash === hash ? undefined : warning };
  }

  /** It never rejects: what cannot be read becomes a note. */
  read(attachment: Omit<Readable, 'source'>): Promise<AttachmentContent> {
    const { token, stallTimeoutMs: ms } = this.options;
    const read = () => withTimeout(() => attachment.read(this), { ms, token });
    const explain = (error: unknown) => noteContent(attachment.label, getErrorMessage(error));
    return getOrCreate(this.contents, attachment.key, () => this.limit(read).catch(explain));
  }

  async readUri(uri: vscode.Uri, label: string, options?: ReadOptions): Promise<AttachmentContent> {
    const document = await this.readDocument(uri, options);
    if (document.kind === 'media') return mediaContent(label, document.bytes);
    if (document.kind === 'unreadable') return noteContent(label, document.problem);
    if (document.kind === 'text') {
      return { ...fileContent(label, document.text, document.note), isSaved: document.isSaved };
    }
    const ignore = (uris: vscode.Uri[]) => uris.filter(({ path }) => NOISE.test(path));
    const entries: TreeEntry[] = [];
    for await (const batch of walkTree({ root: uri, ignore })) {
      this.reserve(batch.reduce((bytes, { line }) => bytes + line.length, 0));
      if (entries.push(...batch) > MAX_ENTRIES) break;
    }
    return folderContent(label, entries.slice(0, MAX_ENTRIES), entries.length > MAX_ENTRIES);
  }

  readDocument(uri: vscode.Uri, options: ReadOptions = {}): Promise<DocumentContent> {
    const key = `${!!options.asJson} ${!!options.savedOnly} ${uri.toString()}`;
    const reserve = (bytes: number): void => this.reserve(bytes);
    return getOrCreate(this.documents, key, () => readDocument(uri, { ...options, reserve }));
  }

  /** Counts bytes toward the turn's total. Throws past it, and after Stop. */
  reserve(bytes: number): void {
    throwIfCancelled(this.options.token);
    if (this.bytes + bytes > MAX_TOTAL_BYTES) {
      throw new Error(`the attachments together would have over ${MAX_TOTAL_BYTES} bytes`);
    }
    this.bytes += bytes;
  }
}
