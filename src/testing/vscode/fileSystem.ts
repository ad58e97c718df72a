import * as disk from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type * as vscode from 'vscode';
import { FileSystemError, FileType } from './fileTypes';
import { state, type FileSystem } from './state';
import { USER_DATA, USER_DATA_SCHEME } from './userData';

export { FileSystemError, FileType };

const CODES: Record<string, string> = {
  ENOENT: 'FileNotFound',
  EISDIR: 'FileIsADirectory',
  ENOTDIR: 'FileNotADirectory',
  EACCES: 'NoPermissions',
  EPERM: 'NoPermissions',
};

function translate(error: NodeJS.ErrnoException): never {
  throw new FileSystemError(error.message, CODES[error.code ?? '']);
}

/** A link has the type of its target as well, unless it leads nowhere. */
async function statPath(path: string): Promise<vscode.FileStat> {
  const own = await disk.lstat(path).catch(translate);
  const stats = own.isSymbolicLink() ? await disk.stat(path).catch(() => own) : own;
  const kind = stats.isDirectory() ? FileType.Directory : stats.isFile() ? FileType.File : 0;
  const type = kind | (own.isSymbolicLink() ? FileType.SymbolicLink : 0);
  return { type, size: stats.size, ctime: stats.birthtimeMs, mtime: stats.mtimeMs };
}

const DISK: FileSystem = {
  stat: (uri) => statPath(uri.fsPath),
  readFile: (uri) => disk.readFile(uri.fsPath).catch(translate),
  async readDirectory({ fsPath }) {
    const names = await disk.readdir(fsPath).catch(translate);
    return Promise.all(
      names.map(async (name) => [name, (await statPath(join(fsPath, name))).type]),
    );
  },
  async writeFile({ fsPath }, content) {
    await disk.mkdir(dirname(fsPath), { recursive: true }).catch(translate);
    await disk.writeFile(fsPath, content).catch(translate);
  },
  createDirectory: async ({ fsPath }) =>
    void (await disk.mkdir(fsPath, { recursive: true }).catch(translate)),
  delete: ({ fsPath }, { recursive }) => disk.rm(fsPath, { recursive }).catch(translate),
  async rename(from, to, { overwrite }) {
    await makeWay(to.fsPath, overwrite);
    await disk.rename(from.fsPath, to.fsPath).catch(translate);
  },
  async copy(from, to, { overwrite }) {
    await makeWay(to.fsPath, overwrite);
    await disk.cp(from.fsPath, to.fsPath, { recursive: true }).catch(translate);
  },
};

/** As in VS Code, the target is deleted in a step of its own. */
async function makeWay(path: string, overwrite: boolean): Promise<void> {
  const exists = await disk.lstat(path).then(
    () => true,
    () => false,
  );
  if (exists && !overwrite) throw new FileSystemError(`${path} exists`, 'FileExists');
  if (exists) await disk.rm(path, { recursive: true, force: true }).catch(translate);
  await disk.mkdir(dirname(path), { recursive: true }).catch(translate);
}

const BUILT_IN: Record<string, FileSystem> = { file: DISK, [USER_DATA_SCHEME]: USER_DATA };

function findSystem({ scheme }: vscode.Uri): FileSystem {
  const system = state.fileSystems.get(scheme) ?? BUILT_IN[scheme];
  if (!system) throw new FileSystemError(`No file system provider for ${scheme}`, 'Unavailable');
  return system;
}

/** `file:` URIs are the real disk. */
export const fs = {
  stat: async (uri: vscode.Uri) => findSystem(uri).stat(uri),
  readFile: async (uri: vscode.Uri) => findSystem(uri).readFile(uri),
  readDirectory: async (uri: vscode.Uri) => findSystem(uri).readDirectory(uri),
  writeFile: async (uri: vscode.Uri, content: Uint8Array) =>
    writable(uri, 'writeFile').writeFile(uri, content, { create: true, overwrite: true }),
  createDirectory: async (uri: vscode.Uri) => writable(uri, 'createDirectory').createDirectory(uri),
  delete: async (uri: vscode.Uri, { recursive = false } = {}) =>
    writable(uri, 'delete').delete(uri, { recursive }),
  rename: async (from: vscode.Uri, to: vscode.Uri, { overwrite = false } = {}) =>
    writable(from, 'rename').rename(from, to, { overwrite }),
  copy: async (from: vscode.Uri, to: vscode.Uri, { overwrite = false } = {}) =>
    writable(from, 'copy').copy(from, to, { overwrite }),
};

function writable(uri: vscode.Uri, method: keyof FileSystem): Required<FileSystem> {
  const system = findSystem(uri);
  if (!system[method]) throw FileSystemError.NoPermissions(uri);
  return system as Required<FileSystem>;
}
