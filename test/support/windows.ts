// Plays several windows, and crashes, on the stand-in's files in memory.
import * as vscode from 'vscode';
import { host } from '../../src/testing';
import { USER_DATA } from '../../src/testing/vscode/userData';
import { patched } from './chat';

/** The context of a second window, which shares only the files. */
export const secondWindow = (context) => ({ ...context, subscriptions: [] });

/** The context of the next window, if the process died at this very moment. */
export function afterCrash(context) {
  const next = host.createContext();
  USER_DATA.createDirectory(context.globalStorageUri);
  USER_DATA.copy(context.globalStorageUri, next.globalStorageUri, { overwrite: true });
  return { ...next, workspaceState: copyMemento(context.workspaceState) };
}

export const copyMemento = (memento) =>
  host.createMemento(Object.fromEntries(memento.keys().map((key) => [key, memento.get(key)])));

/** Every file that has been stored, as `{ uri, text }`. */
export function listFiles({ globalStorageUri }) {
  const visit = (folder) =>
    USER_DATA.readDirectory(folder).flatMap(([name, type]) => {
      const uri = vscode.Uri.joinPath(folder, name);
      if (type === vscode.FileType.Directory) return visit(uri);
      return { uri, text: new TextDecoder().decode(USER_DATA.readFile(uri)) };
    });
  USER_DATA.createDirectory(globalStorageUri);
  return visit(globalStorageUri);
}

export const isStored = (context, text) =>
  listFiles(context).some(({ uri, text: all }) => uri.path.endsWith('.txt') && all.includes(text));

/** Runs `body` with some methods of the file system replaced. */
export const withFileSystem = (methods, body) => patched(USER_DATA, methods, body);

/** Runs `body` with a turn saved every few milliseconds, and not every second. */
export function withQuickSaves(body) {
  const real = setInterval;
  return patched(globalThis, { setInterval: (run) => real(run, 2) }, body);
}

/** Runs `body` as if so much time had passed. */
export function later(ms, body) {
  const { now } = Date;
  return patched(Date, { now: () => now() + ms }, body);
}

export const DAY_MS = 24 * 60 * 60 * 1000;
