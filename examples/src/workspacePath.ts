import * as vscode from 'vscode';

/**
 * The URI of a path that a model gave. It refuses any that could lead out of the workspace's first
 * folder: an absolute one, one with `..`, and one through a symbolic link.
 */
export async function inWorkspace(path = ''): Promise<vscode.Uri> {
  let uri = vscode.workspace.workspaceFolders?.[0]?.uri;
  if (!uri) throw new Error('No folder is open.');
  const segments = path.split(/[\\/]/).filter((segment) => segment && segment !== '.');
  if (/^([\\/]|[a-z]:)/i.test(path) || segments.includes('..')) {
    throw new Error(`${path} is not inside the workspace. Give a relative path with no "..".`);
  }
  for (const segment of segments) {
    uri = vscode.Uri.joinPath(uri, segment);
    const type = await vscode.workspace.fs.stat(uri).then(
      (stat) => stat.type,
      () => vscode.FileType.Unknown,
    );
    if (type & vscode.FileType.SymbolicLink) {
      throw new Error(`${path} goes through a symbolic link, which may leave the workspace.`);
    }
  }
  return uri;
}
