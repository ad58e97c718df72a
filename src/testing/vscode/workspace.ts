import type * as vscode from 'vscode';
import { getConfiguration } from './configuration';
import { applyEdit } from './edits';
import { CancellationTokenSource, Disposable } from './events';
import { fs } from './fileSystem';
import { state, type FileSystem } from './state';
import { decode, openTextDocument } from './TextDocument';
import { Uri } from './values';

function getWorkspaceFolder({ scheme, path }: vscode.Uri): vscode.WorkspaceFolder | undefined {
  return state.folders
    ?.filter(({ uri }) => uri.scheme === scheme && `${path}/`.startsWith(`${uri.path}/`))
    .sort((a, b) => b.uri.path.length - a.uri.path.length)[0];
}

export const workspace = {
  fs,
  isTrusted: true,
  workspaceFile: undefined as vscode.Uri | undefined,
  notebookDocuments: [] as vscode.NotebookDocument[],
  openTextDocument,
  decode,
  applyEdit,
  getConfiguration,
  getWorkspaceFolder,

  get workspaceFolders(): vscode.WorkspaceFolder[] | undefined {
    return state.folders;
  },

  get textDocuments(): unknown[] {
    return [...state.documents.values()];
  },

  onDidChangeConfiguration: (...args: Parameters<typeof state.configurationChanged.event>) =>
    state.configurationChanged.event(...args),

  asRelativePath(target: string | vscode.Uri, withFolder = Number(state.folders?.length) > 1) {
    const uri = typeof target === 'string' ? Uri.file(target) : target;
    const folder = getWorkspaceFolder(uri);
    const path = folder && uri.path.slice(folder.uri.path.length + 1);
    if (!path) return typeof target === 'string' ? target : uri.fsPath;
    return withFolder ? `${folder.name}/${path}` : path;
  },

  registerFileSystemProvider(scheme: string, provider: FileSystem): Disposable {
    state.fileSystems.set(scheme, provider);
    return new Disposable(() => state.fileSystems.delete(scheme));
  },

  registerTextDocumentContentProvider(
    scheme: string,
    provider: vscode.TextDocumentContentProvider,
  ): Disposable {
    state.contentProviders.set(scheme, (uri) =>
      provider.provideTextDocumentContent(uri, new CancellationTokenSource().token),
    );
    return new Disposable(() => state.contentProviders.delete(scheme));
  },
};
