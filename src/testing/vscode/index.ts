// A stand-in for the `vscode` module: what a chat participant needs of it, behaving as VS Code does.
export * from './authentication';
export * from './chat';
export * from './commands';
export * from './events';
export { FileSystemError, FileType } from './fileSystem';
export * from './l10n';
export * from './languageModel';
export * from './lm';
export * from './values';
export * from './window';
export { workspace } from './workspace';
