import type * as vscode from 'vscode';
import { Disposable } from './events';
import { fs } from './fileSystem';
import { state, type FileSystem } from './state';

export function createDocument(
  uri: vscode.Uri,
  text: string,
  isDirty: boolean,
): vscode.TextDocument {
  const lines = text.split(/(?<=\n)/);
  if (text.endsWith('\n')) lines.push('');
  const lineText = (line: number): string => (lines[line] ?? '').replace(/\r?\n$/, '');
  const offsetAt = ({ line, character }: vscode.Position): number =>
    lines.slice(0, line).join('').length + Math.min(character, lineText(line).length);
  const document: Partial<vscode.TextDocument> = {
    uri,
    fileName: uri.fsPath,
    isDirty,
    isUntitled: uri.scheme === 'untitled',
    lineCount: lines.length,
    offsetAt,
    getText: (range) => (range ? text.slice(offsetAt(range.start), offsetAt(range.end)) : text),
    lineAt(at: number | vscode.Position) {
      const lineNumber = typeof at === 'number' ? at : at.line;
      if (lineNumber >= lines.length) throw new Error('Illegal value for `line`');
      return { lineNumber, text: lineText(lineNumber) } as vscode.TextLine;
    },
  };
  return document as vscode.TextDocument;
}

export const workspace = {
  fs,

  get workspaceFolders(): vscode.WorkspaceFolder[] | undefined {
    return state.folders;
  },

  get textDocuments(): vscode.TextDocument[] {
    return [...state.editors.values()];
  },

  notebookDocuments: [] as vscode.NotebookDocument[],

  async openTextDocument(uri: vscode.Uri): Promise<vscode.TextDocument> {
    const open = state.editors.get(uri.toString());
    return open ?? createDocument(uri, new TextDecoder().decode(await fs.readFile(uri)), false);
  },

  registerFileSystemProvider(scheme: string, provider: FileSystem): Disposable {
    state.fileSystems.set(scheme, provider);
    return new Disposable(() => state.fileSystems.delete(scheme));
  },

  getConfiguration: (section?: string) => ({
    get: (key: string, fallback?: unknown): unknown =>
      state.settings[section ? `${section}.${key}` : key] ?? fallback,
  }),
};
