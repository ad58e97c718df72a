// How a file, a selection or a web address is labelled and opened.
import vscode = require('vscode');
import type { Item } from './protocol';

export type Resource = vscode.Uri | vscode.Location;

export const isResource = (value: unknown): value is Resource =>
  value instanceof vscode.Uri || value instanceof vscode.Location;

const split = (resource: Resource): { uri: vscode.Uri; range?: vscode.Range } =>
  resource instanceof vscode.Location ? resource : { uri: resource };

const isWeb = ({ scheme }: vscode.Uri): boolean => scheme === 'http' || scheme === 'https';

export function describeResource(resource: Resource): Item & { tooltip: string } {
  const { uri, range } = split(resource);
  if (isWeb(uri)) {
    const label = uri.authority + uri.path.replace(/\/$/, '');
    return { label, icon: 'globe', tooltip: uri.toString(true) };
  }
  const lines = range
    ? `:${[...new Set([range.start.line + 1, range.end.line + 1])].join('-')}`
    : '';
  return {
    label: (uri.path.split('/').findLast(Boolean) ?? uri.toString(true)) + lines,
    icon: range ? 'selection' : 'file',
    tooltip: vscode.workspace.asRelativePath(uri) + lines,
  };
}

export async function openResource(resource: Resource): Promise<void> {
  const { uri, range } = split(resource);
  if (isWeb(uri)) return void (await vscode.env.openExternal(uri));
  // An untitled or a virtual document has no `stat`, and the editor explains a missing file.
  const stat = await vscode.workspace.fs.stat(uri).then(undefined, () => undefined);
  await (stat && stat.type & vscode.FileType.Directory
    ? vscode.commands.executeCommand('revealInExplorer', uri)
    : vscode.commands.executeCommand('vscode.open', uri, { selection: range }));
}

/** What a link such as `src/a.ts#L3-L5` names, from the markdown's `baseUri` or the workspace. */
export function resolveFileLink(href: string, baseUri: vscode.Uri | undefined): Resource {
  const [, path = '', fragment = ''] = /^([^#]*)(.*)$/s.exec(href)!;
  const uri = /^file:/i.test(path)
    ? vscode.Uri.parse(path)
    : resolvePath(decodeURIComponent(path), baseUri);
  const [, first, last = first] = /^#L?(\d+)(?:-L?(\d+))?/.exec(fragment) ?? [];
  if (!first) return uri;
  const [start, end] = [first, last].map((line) => Math.max(0, Number(line) - 1));
  return new vscode.Location(uri, new vscode.Range(start!, 0, end!, 0));
}

function resolvePath(path: string, baseUri: vscode.Uri | undefined): vscode.Uri {
  const folder =
    baseUri && !baseUri.path.endsWith('/')
      ? vscode.Uri.joinPath(baseUri, '..')
      : (baseUri ?? vscode.workspace.workspaceFolders?.[0]?.uri);
  if (path.startsWith('/')) return folder?.with({ path }) ?? vscode.Uri.file(path);
  if (!folder) throw new Error(vscode.l10n.t('Open the folder that has {0} first.', path));
  return vscode.Uri.joinPath(folder, path);
}
