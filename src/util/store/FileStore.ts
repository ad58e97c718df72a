import vscode = require('vscode');
import { hash } from '../hash';

/** A value's file, and its old version while it is being replaced. */
const VALUE_FILE = /^(.*)\.(?:txt|old)$/;

/** One file for each key, in a folder for the workspace. */
export class FileStore {
  private readonly root: vscode.Uri;
  /** The last write of each key that is being written. */
  private readonly writes = new Map<string, Promise<void>>();

  /** `storageUri` would be the natural place, but two windows on one folder get different ones. */
  constructor(globalStorageUri: vscode.Uri) {
    const { workspaceFile: file, workspaceFolders } = vscode.workspace;
    const workspace = file && file.scheme !== 'untitled' ? file : workspaceFolders?.[0]?.uri;
    const name = workspace ? hash(workspace.toString()).toString(36) : 'no-folder';
    this.root = vscode.Uri.joinPath(globalStorageUri, 'chat-turn-machine', name);
  }

  async get(key: string): Promise<string | undefined> {
    // The third try is for a replacement that another window finished after the first.
    for (const extension of ['.txt', '.old', '.txt']) {
      const bytes = await unlessMissing(vscode.workspace.fs.readFile(this.locate(key, extension)));
      if (bytes) return new TextDecoder().decode(bytes);
    }
    return undefined;
  }

  set(key: string, value: string): Promise<void> {
    return this.inOrder(key, async () => {
      const { fs } = vscode.workspace;
      const [file, old] = [this.locate(key, '.txt'), this.locate(key, '.old')];
      const draft = this.locate(key, `.${crypto.randomUUID()}.tmp`);
      try {
        await fs.writeFile(draft, new TextEncoder().encode(value));
        // To overwrite, VS Code first deletes the target. So the old value steps aside instead.
        if (await fs.rename(draft, file).then(() => true, ignore)) return;
        await unlessMissing(fs.rename(file, old, { overwrite: true }));
        await fs.rename(draft, file, { overwrite: true });
        await unlessMissing(remove(old));
      } catch (error) {
        await remove(draft).then(undefined, ignore);
        throw error;
      }
    });
  }

  delete(key: string): Promise<void> {
    return this.inOrder(key, async () => {
      for (const extension of key.endsWith('/') ? [''] : ['.old', '.txt']) {
        const uri = this.locate(key, extension);
        await unlessMissing(remove(uri));
      }
    });
  }

  async list(prefix: string): Promise<string[]> {
    const folder = prefix.slice(0, prefix.lastIndexOf('/') + 1);
    const entries = await unlessMissing(vscode.workspace.fs.readDirectory(this.locate(folder)));
    // Folders are read side by side, as each reading waits for the window, which may be busy.
    const keys = (entries ?? []).map(async ([name, type]) => {
      const stem = VALUE_FILE.exec(name)?.[1];
      const key = folder + unescapeName(stem ?? name);
      if (!key.startsWith(prefix)) return [];
      if (stem !== undefined) return [key];
      return type & vscode.FileType.Directory && !name.includes('.') ? this.list(`${key}/`) : [];
    });
    return [...new Set((await Promise.all(keys)).flat())];
  }

  /**
   * VS Code checks that a rename's target is free, and then renames, so two files could both get
   * there. But no system renames a folder onto one that has a file in it.
   */
  async claim(key: string): Promise<boolean> {
    const { fs } = vscode.workspace;
    const owner = crypto.randomUUID();
    const [draft, claim] = [this.locate(key, `.${owner}.tmp`), this.locate(key, '.claim')];
    await fs.writeFile(vscode.Uri.joinPath(draft, owner), new Uint8Array());
    try {
      await fs.rename(draft, claim);
    } catch (error) {
      await remove(draft).then(undefined, ignore);
      if (await unlessMissing(fs.stat(claim))) return false;
      throw error;
    }
    // A browser's file system merges the two folders instead.
    return (await fs.readDirectory(claim)).every(([name]) => name === owner);
  }

  private locate(key: string, extension = ''): vscode.Uri {
    return vscode.Uri.joinPath(this.root, escapeNames(key) + extension);
  }

  private inOrder(key: string, write: () => Promise<void>): Promise<void> {
    const done = this.writes.get(key)?.then(write, write) ?? write();
    this.writes.set(key, done);
    return done.finally(() => this.writes.get(key) === done && this.writes.delete(key));
  }
}

/** Capitals too, since many file systems ignore case. */
const escapeNames = (key: string): string =>
  key.replace(/[^a-z\d/-]/g, (char) => `_${char.charCodeAt(0).toString(16)}_`);

const unescapeName = (name: string): string =>
  name.replace(/_([\da-f]+)_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));

/** Without the second option, Theia takes this for the user's act, and shows a notification. */
const DELETE_OPTIONS = { recursive: true, fromUserGesture: false };
const remove = (uri: vscode.Uri) => vscode.workspace.fs.delete(uri, DELETE_OPTIONS);

const ignore = (): void => {};

async function unlessMissing<T>(work: Thenable<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if ((error as vscode.FileSystemError).code === 'FileNotFound') return undefined;
    throw error;
  }
}
