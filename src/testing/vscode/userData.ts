// The file system of `globalStorageUri`, in memory. It outlives `host.reset`, as a disk would.
import { posix } from 'node:path';
import type * as vscode from 'vscode';
import { FileSystemError, FileType } from './fileTypes';
import type { FileSystem } from './state';

export const USER_DATA_SCHEME = 'vscode-userdata';

type Folder = Map<string, Entry>;
type Entry = Folder | Uint8Array;

const root: Folder = new Map();

function find(path: string, createFolders = false): Entry {
  let entry: Entry = root;
  for (const name of path.split('/').filter(Boolean)) {
    if (!(entry instanceof Map)) throw new FileSystemError(path, 'FileNotADirectory');
    if (createFolders && !entry.has(name)) entry.set(name, new Map());
    const next: Entry | undefined = entry.get(name);
    if (!next) throw FileSystemError.FileNotFound(path);
    entry = next;
  }
  return entry;
}

function findFolder(path: string, create = false): Folder {
  const entry = find(path, create);
  if (entry instanceof Map) return entry;
  throw new FileSystemError(path, 'FileNotADirectory');
}

function put({ path }: vscode.Uri, entry: Entry, overwrite: boolean): void {
  const [folder, name] = [findFolder(posix.dirname(path), true), posix.basename(path)];
  if (folder.has(name) && !overwrite) throw new FileSystemError(`${path} exists`, 'FileExists');
  folder.set(name, entry);
}

function remove({ path }: vscode.Uri): void {
  if (findFolder(posix.dirname(path)).delete(posix.basename(path))) return;
  throw FileSystemError.FileNotFound(path);
}

const typeOf = (entry: Entry): number =>
  entry instanceof Map ? FileType.Directory : FileType.File;

export const USER_DATA: FileSystem = {
  stat({ path }) {
    const entry = find(path);
    return {
      type: typeOf(entry),
      size: entry instanceof Map ? 0 : entry.length,
      ctime: 0,
      mtime: 0,
    };
  },
  readFile({ path }) {
    const entry = find(path);
    if (entry instanceof Map) throw new FileSystemError(path, 'FileIsADirectory');
    return entry.slice();
  },
  readDirectory: ({ path }) => [...findFolder(path)].map(([name, entry]) => [name, typeOf(entry)]),
  writeFile: (uri, content) => put(uri, Uint8Array.from(content), true),
  createDirectory: ({ path }) => void findFolder(path, true),
  delete: remove,
  rename(from, to, { overwrite }) {
    put(to, find(from.path), overwrite);
    remove(from);
  },
  copy: (from, to, { overwrite }) => put(to, structuredClone(find(from.path)), overwrite),
};
