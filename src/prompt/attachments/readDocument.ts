import vscode = require('vscode');
import { getErrorMessage } from '../../util/errors';
import { isObject } from '../../util/json';
import { formatIpynb, formatNotebook, isIpynb } from './notebook';

/** Larger files are not read at all: they would never fit a window. */
const MAX_FILE_BYTES = 16 * 1024 * 1024;
/** The files that VS Code shows in a viewer, and that a model may take as they are. */
const MEDIA_NAME = /\.(png|jpe?g|gif|webp|pdf)$/i;
const MEDIA_TYPE = /^(image\/(png|jpeg|gif|webp)|application\/pdf)\b/;
const CELLS = "These are a notebook's cells and their outputs, not the text of its file.";

export type DocumentContent =
  /** `note` is what the model must know about how it was read. `isSaved` means that a file has it. */
  | { kind: 'text'; text: string; note?: string; isSaved?: boolean }
  | { kind: 'folder'; problem: string }
  | { kind: 'media'; problem: string; bytes: Uint8Array }
  | { kind: 'unreadable'; problem: string };

export interface ReadOptions {
  /** Gives a notebook's JSON in place of its cells, because a range points into it. */
  asJson?: boolean;
  /** Reads the file, whatever unsaved edits an editor has. A document with no file is unreadable. */
  savedOnly?: boolean;
  /** The declared type, for a resource whose name has no extension. */
  mimeType?: string;
  /** Called with the size before the content is read. It may throw to refuse. */
  reserve?(bytes: number): void;
}

/** The unsaved text of a URI's editor, or else its file. It never throws, and never opens a tab. */
export async function readDocument(
  uri: vscode.Uri,
  options: ReadOptions = {},
): Promise<DocumentContent> {
  try {
    if (options.asJson) return await readFile(uri, options);
    const notebook = vscode.workspace.notebookDocuments?.find(isAt(uri));
    const isSaved = !notebook?.isDirty && !notebook?.isUntitled;
    if (notebook && (isSaved || !options.savedOnly)) {
      return { kind: 'text', text: formatNotebook(notebook), note: CELLS, isSaved };
    }
    const content = await readFile(uri, options);
    if (content.kind !== 'text' || !isIpynb(uri)) return content;
    const cells = formatIpynb(content.text);
    return cells === undefined ? content : { ...content, text: cells, note: CELLS };
  } catch (error) {
    if (isMissing(error)) return { kind: 'unreadable', problem: 'it does not exist' };
    // VS Code starts its refusal with the URI, which the note has already.
    const problem = getErrorMessage(error).replace(/^cannot open \S+ Detail: |\.$/g, '');
    return { kind: 'unreadable', problem };
  }
}

async function readFile(
  uri: vscode.Uri,
  { mimeType = '', savedOnly, reserve }: ReadOptions,
): Promise<DocumentContent> {
  const { workspace } = vscode;
  const open = workspace.textDocuments.find(isAt(uri));
  if (!savedOnly && (open?.isDirty || open?.isUntitled)) {
    const text = open.getText();
    reserve?.(text.length);
    return { kind: 'text', text };
  }
  // Opening it would make a new, empty one.
  if (uri.scheme === 'untitled') throw new Error('its editor has been closed');

  // Notebook cells and the documents of content providers have no file, which is another error.
  const stat = await workspace.fs.stat(uri).then(undefined, (error: unknown) => {
    if (isMissing(error)) throw error;
  });
  if (!stat && savedOnly) throw new Error(NOT_KEPT);
  if (stat && stat.type & vscode.FileType.Directory) {
    return { kind: 'folder', problem: 'it is a folder' };
  }
  const size = stat?.size ?? 0;
  if (size > MAX_FILE_BYTES) {
    throw new Error(`it has ${size} bytes, and the limit is ${MAX_FILE_BYTES}`);
  }
  reserve?.(size);
  if (!stat) return { kind: 'text', text: (await workspace.openTextDocument(uri)).getText() };

  // Not `openTextDocument`, which has the old text of a file that has just changed.
  const bytes = await workspace.fs.readFile(uri);
  if (MEDIA_NAME.test(uri.path) || MEDIA_TYPE.test(mimeType)) {
    return { kind: 'media', problem: `it is a binary file of ${bytes.length} bytes`, bytes };
  }
  // The user may have reopened it in an encoding that no setting gives.
  const decoding = open?.encoding
    ? workspace.decode(bytes, { encoding: open.encoding })
    : workspace.decode(bytes, { uri });
  return decoding.then<DocumentContent, DocumentContent>(
    (text) => ({ kind: 'text', text, isSaved: true }),
    () => ({ kind: 'unreadable', problem: 'it is a binary file' }),
  );
}

/** Why something that an earlier turn had, and that no file holds, is not shown. */
export const NOT_KEPT = 'the text that was attached was not kept';

const isMissing = (error: unknown): boolean => isObject(error) && error.code === 'FileNotFound';

const isAt = (uri: vscode.Uri) => (document: { uri: vscode.Uri }) =>
  document.uri.toString() === uri.toString();
