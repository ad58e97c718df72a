import vscode = require('vscode');
import { imageType } from '../record/image';
import { messageOf } from '../text/errors';
import { isObject } from '../text/json';
import { decode, type Settings } from './decode';
import { isIpynb, textOfIpynb, textOfNotebook } from './notebook';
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

/**
 * What the user would see in an editor for a URI: for a notebook, its cells, unless the text is
 * wanted `asSaved` because a range points into it. It never throws, and never opens an editor.
 */
export async function readDocument(uri: vscode.Uri, asSaved = false): Promise<DocumentContent> {
  if (asSaved) return readText(uri);
  const notebook = vscode.workspace.notebookDocuments?.find(isAt(uri));
  if (notebook) return { kind: 'text', text: await textOfNotebook(notebook), note: CELLS };
  const content = await readText(uri);
  if (content.kind !== 'text' || !isIpynb(uri)) return content;
  const text = await textOfIpynb(content.text);
  return text === undefined ? content : { kind: 'text', text, note: CELLS };
}

const CELLS = "These are a notebook's cells and their outputs, not the text of its file.";

function isAt(uri: vscode.Uri): (document: { uri: vscode.Uri }) => boolean {
  const key = uri.toString();
  return (document) => document.uri.toString() === key;
}

async function readText(uri: vscode.Uri): Promise<DocumentContent> {
  const open = vscode.workspace.textDocuments.find(isAt(uri));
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
  const decoded =
    isPdf(bytes) || imageType(bytes) ? undefined : await decode(bytes, settingsFor(uri));
  if (!decoded) {
    const kind = isPdf(bytes) ? 'PDF' : 'binary file';
    return { kind: 'binary', problem: `it is a ${kind} of ${bytes.length} bytes`, bytes };
  }
  // An editor that shows the file without damage knows its encoding better than we do.
  const shown = decoded.legacy ? open?.getText() : undefined;
  if (shown && !shown.includes('\ufffd')) return { kind: 'text', text: shown };
  const { text, guess } = decoded;
  const note = guess && `The encoding (${guess}) is a guess, so some characters may be wrong.`;
  return { kind: 'text', text, note };
}

/** `decode` is newer than VS Code 1.95. */
interface Decoding {
  decode?(bytes: Uint8Array, options: { uri: vscode.Uri }): Thenable<string>;
}

function settingsFor(uri: vscode.Uri): Settings {
  const files = vscode.workspace.getConfiguration('files', uri);
  const host = vscode.workspace as Decoding;
  return {
    encoding: files.get('encoding'),
    guesses: files.get('autoGuessEncoding'),
    decode: host.decode && ((bytes) => host.decode!(bytes, { uri })),
    async open() {
      const text = (await vscode.workspace.openTextDocument(uri)).getText();
      return text.includes('\ufffd') ? undefined : text;
    },
  };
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
