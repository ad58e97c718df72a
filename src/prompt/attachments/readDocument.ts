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
  /** `note` is what the model must know about how it was read. */
  | { kind: 'text'; text: string; note?: string }
  | { kind: 'folder'; problem: string }
  | { kind: 'media'; problem: string; bytes: Uint8Array }
  | { kind: 'unreadable'; problem: string };

export interface ReadOptions {
  /** Gives a notebook's JSON in place of its cells, because a range points into it. */
  asSaved?: boolean;
  /** The declared type, for a resource whose name has no extension. */
  mimeType?: string;
  /** Called with the size before the content is read. It may throw to refuse. */
  reserve?(bytes: number): void;
}

/** What an editor would show for a URI. It never throws, and never opens a tab. */
export async function readDocument(
  uri: vscode.Uri,
  options: ReadOptions = {},
): Promise<DocumentContent> {
  try {
    if (options.asSaved) return await readFile(uri, options);
    const notebook = vscode.workspace.notebookDocuments?.find(isAt(uri));
    if (notebook) return { kind: 'text', text: formatNotebook(notebook), note: CELLS };
    const content = await readFile(uri, options);
    const cells = content.kind === 'text' && isIpynb(uri) ? formatIpynb(content.text) : undefined;
    return cells === undefined ? content : { kind: 'text', text: cells, note: CELLS };
  } catch (error) {
    if (isMissing(error)) return { kind: 'unreadable', problem: 'it does not exist' };
    // VS Code starts its refusal with the URI, which the note has already.
    const problem = getErrorMessage(error).replace(/^cannot open \S+ Detail: |\.$/g, '');
    return { kind: 'unreadable', problem };
  }
}

async function readFile(
  uri: vscode.Uri,
  { mimeType = '', reserve }: ReadOptions,
): Promise<DocumentContent> {
  const open = vscode.workspace.textDocuments.find(isAt(uri));
  if (open?.isDirty || open?.isUntitled) {
    const text = open.getText();
    reserve?.(text.length);
    return { kind: 'text', text };
  }
  // Opening it would make a new, empty one.
  if (uri.scheme === 'untitled') throw new Error('its editor has been closed');

  const { type, size } = await stat(uri);
  if (type & vscode.FileType.Directory) return { kind: 'folder', problem: 'it is a folder' };
  if (size > MAX_FILE_BYTES) {
    throw new Error(`it has ${size} bytes, and the limit is ${MAX_FILE_BYTES}`);
  }
  reserve?.(size);
  if (MEDIA_NAME.test(uri.path) || MEDIA_TYPE.test(mimeType)) {
    const bytes = await vscode.workspace.fs.readFile(uri);
    return { kind: 'media', problem: `it is a binary file of ${bytes.length} bytes`, bytes };
  }
  return { kind: 'text', text: (await vscode.workspace.openTextDocument(uri)).getText() };
}

/** Notebook cells and the documents of content providers have no file system, and so no size. */
async function stat(uri: vscode.Uri): Promise<Pick<vscode.FileStat, 'type' | 'size'>> {
  try {
    return await vscode.workspace.fs.stat(uri);
  } catch (error) {
    if (isMissing(error)) throw error;
    return { type: vscode.FileType.File, size: 0 };
  }
}

const isMissing = (error: unknown): boolean => isObject(error) && error.code === 'FileNotFound';

function isAt(uri: vscode.Uri): (document: { uri: vscode.Uri }) => boolean {
  const key = uri.toString();
  return (document) => document.uri.toString() === key;
}
