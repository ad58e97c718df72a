import pLimit = require('p-limit');
import type * as vscode from 'vscode';
import { getErrorMessage } from '../../util/errors';
import { throwIfCancelled, withTimeout } from '../../util/cancellation';
import { noteContent, type AttachmentContent } from './content';
import type { Attachment, ReadContext } from './kinds';
import { readDocument, type DocumentContent, type ReadOptions } from './readDocument';

/** What one turn reads of all its attachments, those of earlier turns included. */
const MAX_TOTAL_BYTES = 64 * 1024 * 1024;
const READS_AT_ONCE = 8;

interface ReaderOptions {
  token?: vscode.CancellationToken;
  /** How long to wait for one attachment. Default: no limit. */
  stallTimeoutMs?: number;
}

/** Reads attachments for one turn: a few at a time, each of them once, and each file once. */
export class AttachmentReader implements ReadContext {
  private readonly contents = new Map<unknown, Promise<AttachmentContent>>();
  private readonly documents = new Map<string, Promise<DocumentContent>>();
  private readonly limit = pLimit(READS_AT_ONCE);
  private bytes = 0;

  constructor(private readonly options: ReaderOptions = {}) {}

  /** It never rejects: what cannot be read becomes a note. */
  read(attachment: Pick<Attachment, 'key' | 'label' | 'read'>): Promise<AttachmentContent> {
    const { token, stallTimeoutMs: ms } = this.options;
    const content =
      this.contents.get(attachment.key) ??
      this.limit(() => withTimeout(() => attachment.read(this), { ms, token })).catch(
        (error: unknown) => noteContent(attachment.label, getErrorMessage(error)),
      );
    this.contents.set(attachment.key, content);
    return content;
  }

  readDocument(uri: vscode.Uri, options: ReadOptions = {}): Promise<DocumentContent> {
    const key = `${!!options.asJson} ${!!options.savedOnly} ${uri.toString()}`;
    const document =
      this.documents.get(key) ??
      readDocument(uri, { ...options, reserve: (bytes) => this.reserve(bytes) });
    this.documents.set(key, document);
    return document;
  }

  reserve(bytes: number): void {
    throwIfCancelled(this.options.token);
    if (this.bytes + bytes > MAX_TOTAL_BYTES) {
      throw new Error(`the attachments together would have over ${MAX_TOTAL_BYTES} bytes`);
    }
    this.bytes += bytes;
  }
}
