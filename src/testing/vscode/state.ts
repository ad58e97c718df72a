import type * as vscode from 'vscode';

export interface Dialog {
  message: string;
  detail?: string;
  items: string[];
}

export type FileSystem = Pick<vscode.FileSystemProvider, 'stat' | 'readDirectory' | 'readFile'> &
  Partial<
    Pick<vscode.FileSystemProvider, 'writeFile' | 'createDirectory' | 'delete' | 'rename' | 'copy'>
  >;

const initial = () => ({
  toolInformation: new Map<string, vscode.LanguageModelToolInformation>(),
  tools: new Map<string, vscode.LanguageModelTool<object>>(),
  models: [] as vscode.LanguageModelChat[],
  participants: new Map<string, vscode.ChatRequestHandler>(),
  commands: new Map<string, (...args: unknown[]) => unknown>(),
  sessions: new Map<string, vscode.AuthenticationSession>(),
  editors: new Map<string, vscode.TextDocument>(),
  fileSystems: new Map<string, FileSystem>(),
  folders: undefined as vscode.WorkspaceFolder[] | undefined,
  settings: {} as Record<string, unknown>,
  answerDialog: (() => undefined) as (
    dialog: Dialog,
  ) => string | undefined | Promise<string | undefined>,
});

/** All that the stand-in remembers. */
export const state = initial();

export const resetState = (): void => void Object.assign(state, initial());
