import vscode = require('vscode');
import { formatCall } from '../../tools/showCall';
import { showDialog } from '../../util/dialog';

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
    const place = isOpen(uri) ? 'inside' : await locate(uri);
    if (place === 'inside' || (await confirmFile(uri, title, place === 'linked'))) continue;
    const where = place === 'linked' ? 'a link that may lead outside' : 'outside';
    throw new Error(
      `Nothing was run: ${showUri(uri)} is ${where} the workspace, and the user did not allow reading it.`,
    );
  }
  return uris.map((uri) => ({ id: uri.toString(), value: uri }));
}

/** A file's path, and any other resource's URI. */
export const showUri = (uri: vscode.Uri): string =>
  uri.scheme === 'file' ? uri.fsPath : uri.toString(true);

async function findFile(path: string): Promise<vscode.Uri> {
  const problem = await findAmbiguity(path);
  if (problem) throw new Error(`Nothing was run: ${problem}`);
  for (const uri of listCandidates(path)) if (isOpen(uri) || (await getType(uri))) return uri;
  throw new Error(
    `Nothing was run: the file ${JSON.stringify(path)} was not found. Give an absolute path.`,
  );
}

const ABSOLUTE = /^([/\\]|[a-z]:[/\\])/i;
const WITH_SCHEME = /^[a-z][a-z\d+.-]+:/i;

/** Why it is unclear what a path names, and what to send instead. */
async function findAmbiguity(path: string): Promise<string | undefined> {
  if (!path.trim()) return '"files" has an empty path. Give absolute paths, or leave "files" out.';
  if (ABSOLUTE.test(path) || WITH_SCHEME.test(path)) return undefined;
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri);
  const relative = `${JSON.stringify(path)} is a relative path`;
  if (folders.length > 1) {
    return `${relative}, and the workspace has several folders: ${folders.map(showUri).join(', ')}. Give an absolute path.`;
  }
  // An agent may work in another checkout than the window's, and a tool is not told which.
  return folders[0] && (await hasWorktrees(folders[0]))
    ? `${relative}, and this repository has several git worktrees. Give an absolute path.`
    : undefined;
}

/** The folder is a worktree, whose `.git` is a file, or lies in a repository that has some. */
async function hasWorktrees(folder: vscode.Uri): Promise<boolean> {
  const git = vscode.Uri.joinPath(folder, '.git');
  const type = await getType(git);
  if (type) {
    return !!(
      type & vscode.FileType.File || (await getType(vscode.Uri.joinPath(git, 'worktrees')))
    );
  }
  const parent = vscode.Uri.joinPath(folder, '..');
  return parent.path.length < folder.path.length && hasWorktrees(parent);
}

/** It is 0 if there is no such file. */
const getType = (uri: vscode.Uri): Thenable<number> =>
  vscode.workspace.fs.stat(uri).then(
    ({ type }) => type,
    () => 0,
  );

function listCandidates(path: string): vscode.Uri[] {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri);
  // `joinPath` resolves any `..`, which would otherwise pass for a place in the workspace.
  const normalize = (uri: vscode.Uri) =>
    uri.path[0] === '/' ? vscode.Uri.joinPath(uri, '.') : uri;
  const slashed = path.replaceAll('\\', '/');
  if (ABSOLUTE.test(path)) {
    const virtual = folders.filter(({ scheme }) => scheme !== 'file');
    const file = vscode.Uri.file(slashed);
    return [...virtual.map((folder) => folder.with({ path: file.path })), file].map(normalize);
  }
  const relative = folders.map((folder) => vscode.Uri.joinPath(folder, slashed));
  if (!WITH_SCHEME.test(path)) return relative;
  const uri = vscode.Uri.parse(path);
  return [normalize(uri.with({ path: uri.path.replaceAll('\\', '/') })), ...relative];
}

const isOpen = (uri: vscode.Uri): boolean =>
  vscode.window.tabGroups.all.some(({ tabs }) =>
    tabs.some(({ input }) => String((input as { uri?: vscode.Uri })?.uri) === String(uri)),
  );

/** VS Code doesn't say where a link leads, so any link below a workspace folder counts. */
async function locate(uri: vscode.Uri): Promise<'inside' | 'linked' | 'outside'> {
  const root = vscode.workspace.workspaceFolders?.find((folder) =>
    `${uri}/`.startsWith(`${folder.uri}`.replace(/\/?$/, '/')),
  )?.uri;
  if (!root) return 'outside';
  let step = root;
  for (const name of uri.path.slice(root.path.length).split('/').filter(Boolean)) {
    step = vscode.Uri.joinPath(step, name);
    if ((await getType(step)) & vscode.FileType.SymbolicLink) return 'linked';
  }
  return 'inside';
}

async function confirmFile(uri: vscode.Uri, title: string, isLinked: boolean): Promise<boolean> {
  const allow = vscode.l10n.t('Allow');
  const message = isLinked
    ? vscode.l10n.t(
        'Let {0} read this file, through a link that may lead outside the workspace?',
        title,
      )
    : vscode.l10n.t('Let {0} read this file from outside the workspace?', title);
  const document = { name: title, ...formatCall({}, showUri(uri)) };
  return !!(await showDialog({ message, detail: document.text, document, buttons: [allow] }));
}
