import vscode = require('vscode');
import { treeLine } from './treeText';

interface TreeOptions {
  root: vscode.Uri;
  focusOn?: vscode.Uri;
  indent?: number;
  ignore?: (uris: vscode.Uri[]) => vscode.Uri[] | Promise<vscode.Uri[]>;
}

export interface TreeEntry {
  /** Absent for the root alone. */
  parent?: TreeEntry;
  name: string;
  isFolder: boolean;
  depth: number;
  /** How many folders away from the focus it is. */
  distance: number;
  line: string;
  /** Made on demand by `uriOf`, as most entries never need one. */
  uri?: vscode.Uri;
}

export const uriOf = (entry: TreeEntry): vscode.Uri =>
  (entry.uri ??= vscode.Uri.joinPath(uriOf(entry.parent!), entry.name));

/** Entries are made and offered to `ignore` in batches, so a huge folder costs what is shown of it. */
const BATCH = 256;

/**
 * The entries under a root, most important first: the path to the focus, then breadth first
 * outwards from it. Every entry comes after its parent.
 */
export async function* walkTree(options: TreeOptions): AsyncGenerator<TreeEntry[], undefined> {
  const { root, indent = 0, ignore } = options;
  const top = { name: '', isFolder: true, depth: indent - 1, distance: 0, line: '', uri: root };
  const path = await pathToFocus(top, options);
  yield path.slice(1);

  const queue = [{ folder: path.at(-1)!, distance: 1 }];
  for (const { folder, distance } of queue) {
    const onPath = path.indexOf(folder);
    const known = onPath < 0 ? undefined : path[onPath + 1]?.name;
    const listing = await list(folder);
    for (let start = 0; start < listing.length; start += BATCH) {
      const batch = listing.slice(start, start + BATCH).filter(([name]) => name !== known);
      const entries = batch.map(([name, type]) =>
        childOf(folder, name, !!(type & vscode.FileType.Directory), distance),
      );
      const ignored = new Set(ignore && (await ignore(entries.map(uriOf))).map(String));
      yield entries.filter((entry, i) => {
        if (ignored.size && ignored.has(String(uriOf(entry)))) return false;
        // A link is listed but not followed, as it may lead in a circle or out of the root.
        const isPlainFolder = batch[i]![1] === vscode.FileType.Directory;
        if (isPlainFolder) queue.push({ folder: entry, distance: distance + 1 });
        return true;
      });
    }
    if (onPath > 0) queue.push({ folder: folder.parent!, distance: distance + 1 });
  }
}

function childOf(parent: TreeEntry, name: string, isFolder: boolean, distance: number): TreeEntry {
  const depth = parent.depth + 1;
  return { parent, name, isFolder, depth, distance, line: treeLine(name, depth, isFolder) };
}

async function list(folder: TreeEntry): Promise<[string, vscode.FileType][]> {
  try {
    return await vscode.workspace.fs.readDirectory(uriOf(folder));
  } catch {
    return [];
  }
}

/** The root, then each folder down to the focus. A focus that is no folder yields to its parent. */
async function pathToFocus(top: TreeEntry, { root, focusOn }: TreeOptions): Promise<TreeEntry[]> {
  const path = [top];
  if (!focusOn) return path;
  const segments = (uri: vscode.Uri): string[] => uri.path.split('/').filter(Boolean);
  const [base, focus] = [segments(root), segments(focusOn)];
  // Case is ignored because VS Code spells a drive letter both ways.
  const inside =
    root.scheme === focusOn.scheme &&
    root.authority === focusOn.authority &&
    base.every((segment, i) => segment.toLowerCase() === focus[i]?.toLowerCase()) &&
    !focus.slice(base.length).includes('..');
  if (!inside) {
    throw new Error(`FileTree: focusOn (${focusOn.path}) must be inside root (${root.path}).`);
  }
  for (const name of focus.slice(base.length)) path.push(childOf(path.at(-1)!, name, true, 0));
  while (path.length > 1 && !(await isFolder(uriOf(path.at(-1)!)))) path.pop();
  return path;
}

async function isFolder(uri: vscode.Uri): Promise<boolean> {
  try {
    return !!((await vscode.workspace.fs.stat(uri)).type & vscode.FileType.Directory);
  } catch {
    return false;
  }
}
