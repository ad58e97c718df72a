import type * as vscode from 'vscode';
import { EventEmitter } from './events';

/** A message, a tool's confirmation, a quick pick or an input box. */
export interface Dialog {
  /** The message, title or prompt. */
  message: string;
  /** A message's detail, a confirmation's text, or the value that an input box starts with. */
  detail?: string;
  /** The buttons or the labels to pick from. Empty for an input box. */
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
  views: new Map<string, vscode.WebviewViewProvider>(),
  commands: new Map<string, (...args: unknown[]) => unknown>(),
  sessions: new Map<string, vscode.AuthenticationSession>(),
  documents: new Map<
    string,
    Pick<vscode.TextDocument, 'uri' | 'isDirty'> & { getText(): string }
  >(),
  untitledCount: 0,
  /** The keys of the documents that have a tab. */
  tabs: new Set<string>(),
  activeEditor: undefined as vscode.TextEditor | undefined,
  contentProviders: new Map<string, (uri: vscode.Uri) => vscode.ProviderResult<string>>(),
  fileSystems: new Map<string, FileSystem>(),
  folders: undefined as vscode.WorkspaceFolder[] | undefined,
  settings: {} as Record<string, unknown>,
  defaultSettings: {} as Record<string, unknown>,
  configurationChanged: new EventEmitter<vscode.ConfigurationChangeEvent>(),
  modelsChanged: new EventEmitter<void>(),
  extensions: [] as { id: string; packageJSON: object; isActive: boolean }[],
  language: 'en',
  bundle: undefined as Record<string, string> | undefined,
  output: new Map<string, string>(),
  progress: [] as string[],
  clipboard: '',
  answerDialog: (() => undefined) as (
    dialog: Dialog,
  ) => string | undefined | Promise<string | undefined>,
});

/** All that the stand-in remembers. */
export const state = initial();

export const resetState = (): void => void Object.assign(state, initial());
