import vscode = require('vscode');

interface TreeOptions {
  root: vscode.Uri;
  focusOn?: vscode.Uri;
  indent?: number;
  ignore?: (uris: vscode.Uri[]) => vscode.Uri[] | Promise<vscode.Uri[]>;
}

/** A file or a folder of a tree. */
export interface TreeEntry {
  /** Absent for the root alone. */
  parent?: TreeEntry;
  /** The last part of its path. */
  name: string;
  /** False for a symbolic link, which is not followed. */
  isFolder: boolean;
  /** How far below the root it is. */
  depth: number;
  /** How many folders away from the focus it is. */
  distance: number;
  /** Its line in the text of the tree. */
  line: string;
  /** Made on demand by `getUri`, as most entries never need one. */
  uri?: vscode.Uri;
}

export const getUri = (entry: TreeEntry): vscode.Uri =>
  (entry.uri ??= vscode.Uri.joinPath(getUri(entry.parent!), entry.name));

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
    const listing = await vscode.workspace.fs
      .readDirectory(getUri(folder))
      .then(undefined, () => []);
    for (let start = 0; start < listing.length; start += BATCH) {
      const batch = listing.slice(start, start + BATCH).filter(([name]) => name !== known);
      const entries = batch.map(([name, type]) =>
        createEntry(folder, name, !!(type & vscode.FileType.Directory), distance),
      );
      const ignored = new Set(ignore && (await ignore(entries.map(getUri))).map(String));
      yield entries.filter((entry, i) => {
        if (ignored.size && ignored.has(String(getUri(entry)))) return false;
        // A link is listed but not followed, as it may lead in a circle or out of the root.
        const isPlainFolder = batch[i]![1] === vscode.FileType.Directory;
        if (isPlainFolder) queue.push({ folder: entry, distance: distance + 1 });
        return true;
      });
    }
    if (onPath > 0) queue.push({ folder: folder.parent!, distance: distance + 1 });
  }
}

/** Names that `FileTree.parseText` could take for anything but a name. */
const AMBIGUOUS =
  /^[\s"`~│┃├└┣┗╰]|^([-*|]|[|+\\]-{2,})(\s|$)|\s$|\s(#|\/\/|←|<-)\s|[\p{Cc}\u2028\u2029]|^(\.{3}|…)$/u;

/** A name that would not parse back as itself is quoted in its line. */
function createEntry(parent: TreeEntry, name: string, isFolder: boolean, distance = 0): TreeEntry {
  const depth = parent.depth + 1;
  const shown = AMBIGUOUS.test(name) ? JSON.stringify(name) : name;
  const line = `${'\t'.repeat(depth)}${shown}${isFolder ? '/' : ''}\n`;
  return { parent, name, isFolder, depth, distance, line };
}

/** The root, then each folder down to the focus. If the focus is no folder, its parent is taken. */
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
  for (const name of focus.slice(base.length)) path.push(createEntry(path.at(-1)!, name, true));
  while (path.length > 1 && !(await isFolder(getUri(path.at(-1)!)))) path.pop();
  return path;
}

const isFolder = (uri: vscode.Uri): Thenable<boolean> =>
  vscode.workspace.fs.stat(uri).then(
    ({ type }) => !!(type & vscode.FileType.Directory),
    () => false,
  );

/** Neighbouring lines of about the same importance. */
export interface Run {
  text: string;
  priority: number;
}

/** The next tier of importance starts when the entries so far have grown by this much. */
const TIER_GROWTH = 1.05;

/**
 * The text of a tree in display order, as runs that prompt-tsx can prune: the least important tier
 * first, and within a tier from the bottom up, so that no entry outlives its folder.
 */
export function toRuns(entries: readonly TreeEntry[]): Run[] {
  const folders = new Map<TreeEntry | undefined, { children: TreeEntry[]; tiers: number[] }>();
  let tier = 0;
  let tierStart = 0;
  entries.forEach((entry, rank) => {
    if (rank > tierStart * TIER_GROWTH || entry.distance !== entries[tierStart]!.distance) {
      [tier, tierStart] = [tier + 1, rank];
    }
    if (!folders.has(entry.parent)) folders.set(entry.parent, { children: [], tiers: [] });
    const { children, tiers } = folders.get(entry.parent)!;
    children.push(entry);
    if (entry.distance) tiers.push(tier);
  });

  const runs: Run[] = [];
  let runTier: number | undefined;
  const { compare } = new Intl.Collator();
  const visit = (folder: TreeEntry | undefined): void => {
    const { children = [], tiers = [] } = folders.get(folder) ?? {};
    let next = 0;
    for (const entry of children.sort((a, b) => compare(a.name, b.name))) {
      // Siblings matter equally, so their tiers go in display order, which makes the fewest runs.
      // The path to the focus outlasts them all.
      const own = entry.distance ? tiers[next++]! : 0;
      if (own === runTier) runs.at(-1)!.text += entry.line;
      else runs.push({ text: entry.line, priority: -(own * entries.length + runs.length) });
      runTier = own;
      if (entry.isFolder) visit(entry);
    }
  };
  visit(entries[0]?.parent);
  return runs;
}
