// A stand-in for the `vscode` module: what a chat participant needs of it, behaving as VS Code does.
export * from './authentication';
export * from './chat';
export * from './commands';
export { ConfigurationTarget } from './configuration';
export { TabInputText, ViewColumn } from './editors';
export { TextEdit, WorkspaceEdit } from './edits';
export * from './env';
export * from './events';
export * from './extensions';
export { FileSystemError, FileType } from './fileSystem';
export * from './l10n';
export * from './languageModel';
export * from './lm';
export { LogLevel } from './output';
export { EndOfLine } from './TextDocument';
export * from './values';
export * from './window';
export { workspace } from './workspace';
