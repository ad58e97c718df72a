export enum FileType {
  Unknown = 0,
  File = 1,
  Directory = 2,
  SymbolicLink = 64,
}

export class FileSystemError extends Error {
  constructor(
    message?: unknown,
    readonly code = 'Unknown',
  ) {
    super(String(message ?? code));
  }

  static FileNotFound = (message?: unknown) => new FileSystemError(message, 'FileNotFound');
  static NoPermissions = (message?: unknown) => new FileSystemError(message, 'NoPermissions');
}
