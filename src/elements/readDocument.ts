import vscode = require('vscode');
import { messageOf } from '../text/errors';
import { isObject } from '../text/json';
import { decode } from './decode';
import { isPdf } from './pdf';

/** Larger files are not read at all: they would stall the extension host, and never fit. */
const MAX_FILE_BYTES = 16 * 1024 * 1024;

export type DocumentContent =
  | { kind: 'text'; text: string; note?: string }
  | { kind: 'folder'; problem: string }
  | { kind: 'binary'; problem: string; bytes: Uint8Array }
  | { kind: 'unreadable'; problem: string };

// These go by shape, not by class, as authors may make their own requests.
export const isUri = (value: unknown): value is vscode.Uri =>
  isObject(value) && typeof value.scheme === 'string' && typeof value.path === 'string';

export const isLocation = (value: unknown): value is vscode.Location =>
  isObject(value) && isUri(value.uri) && isObject(value.range);

/** What the user would see in an editor for a URI. It never throws, and never opens an editor. */
export async function readDocument(uri: vscode.Uri): Promise<DocumentContent> {
  const key = uri.toString();
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === key);
  if (open?.isDirty || open?.isUntitled) return { kind: 'text', text: open.getText() };
  if (uri.scheme === 'untitled') return unreadable('its editor has been closed');
  try {
    return await readFile(uri, open);
  } catch (error) {
    const missing = isObject(error) && error.code === 'FileNotFound';
    const failure = unreadable(missing ? 'it does not exist' : messageOf(error));
    return missing || uri.scheme === 'file' ? failure : ((await readVirtual(uri)) ?? failure);
  }
}

async function readFile(uri: vscode.Uri, open?: vscode.TextDocument): Promise<DocumentContent> {
  const { type, size } = await vscode.workspace.fs.stat(uri);
  if (type & vscode.FileType.Directory) return { kind: 'folder', problem: 'it is a folder' };
  if (size > MAX_FILE_BYTES) {
    return unreadable(`it has ${size} bytes, and the limit is ${MAX_FILE_BYTES}`);
  }
  const bytes = await vscode.workspace.fs.readFile(uri);
  const setting = vscode.workspace.getConfiguration('files', uri).get<string>('encoding');
  const decoded = isPdf(bytes) ? undefined : decode(bytes, setting);
  if (!decoded) {
    return { kind: 'binary', problem: `it is a binary file of ${bytes.length} bytes`, bytes };
  }
  // An editor that shows the file without damage knows its encoding better than our guess.
  const shown = decoded.guessed ? open?.getText() : undefined;
  return { kind: 'text', text: shown && !shown.includes('\ufffd') ? shown : decoded.text };
}

/** Notebook cells and the documents of content providers have no file system behind them. */
async function readVirtual(uri: vscode.Uri): Promise<DocumentContent | undefined> {
  try {
    return { kind: 'text', text: (await vscode.workspace.openTextDocument(uri)).getText() };
  } catch {
    return undefined;
  }
}

const unreadable = (problem: string): DocumentContent => ({ kind: 'unreadable', problem });

export const oneLine = (label: string): string => label.replace(/[\r\n]+/g, ' ');

/** Stands in a prompt for something that cannot be shown. */
export const notShown = (label: string, problem: string): string =>
  `[${oneLine(label)} is not shown: ${problem}.]`;
