import vscode = require('vscode');
import { showInDialog } from '../../tools/showCall';

/**
 * The attachments for paths that a model gave. The caller may have no leave to read outside the
 * workspace, so the user is asked about such a file, unless it is open in an editor.
 *
 * @param title The tool's name, as a person reads it.
 */
export async function resolveFiles(
  paths: readonly string[],
  title: string,
): Promise<vscode.ChatPromptReference[]> {
  const found = await Promise.all(paths.map(findFile));
  const uris = [...new Map(found.map((uri) => [uri.toString(), uri])).values()];
  for (const uri of uris) {
    if (isOpen(uri) || isInWorkspace(uri) || (await confirmFile(uri, title))) continue;
    throw new Error(
      `Nothing was run: ${showUri(uri)} is outside the workspace, and the user did not allow reading it.`,
    );
  }
  return uris.map((uri) => ({ id: uri.toString(), value: uri }));
}

/** A file's path, and any other resource's URI. */
export const showUri = (uri: vscode.Uri): string =>
  uri.scheme === 'file' ? uri.fsPath : uri.toString(true);

async function findFile(path: string): Promise<vscode.Uri> {
  for (const uri of listCandidates(path)) {
    if (isOpen(uri) || (await vscode.workspace.fs.stat(uri).then(Boolean, () => false))) return uri;
  }
  throw new Error(
    `Nothing was run: the file ${JSON.stringify(path)} was not found. Give an absolute path, or one relative to the workspace.`,
  );
}

function listCandidates(path: string): vscode.Uri[] {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri);
  // `joinPath` resolves any `..`, which would otherwise pass for a place in the workspace.
  const normalize = (uri: vscode.Uri) =>
    uri.path[0] === '/' ? vscode.Uri.joinPath(uri, '.') : uri;
  const slashed = path.replaceAll('\\', '/');
  if (/^(\/|[a-z]:\/)/i.test(slashed)) {
    const virtual = folders.filter(({ scheme }) => scheme !== 'file');
    const file = vscode.Uri.file(slashed);
    return [...virtual.map((folder) => folder.with({ path: file.path })), file].map(normalize);
  }
  const relative = folders.map((folder) => vscode.Uri.joinPath(folder, slashed));
  if (!/^[a-z][a-z\d+.-]+:/i.test(path)) return relative;
  const uri = vscode.Uri.parse(path);
  return [normalize(uri.with({ path: uri.path.replaceAll('\\', '/') })), ...relative];
}

const isOpen = (uri: vscode.Uri): boolean =>
  vscode.window.tabGroups.all.some(({ tabs }) =>
    tabs.some(({ input }) => String((input as { uri?: vscode.Uri })?.uri) === String(uri)),
  );

const isInWorkspace = (uri: vscode.Uri): boolean =>
  !!vscode.workspace.workspaceFolders?.some((folder) =>
    `${uri}/`.startsWith(`${folder.uri}`.replace(/\/?$/, '/')),
  );

async function confirmFile(uri: vscode.Uri, title: string): Promise<boolean> {
  const allow = vscode.l10n.t('Allow');
  const message = vscode.l10n.t('Let {0} read this file from outside the workspace?', title);
  const options = { modal: true, detail: showInDialog({}, showUri(uri)) };
  return (await vscode.window.showWarningMessage(message, options, allow)) === allow;
}
