// An extension that doesn't bundle ships this package whole, so it brings no compiler. The commands
// use the author's.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as TS from 'typescript';

export type TypeScript = typeof TS;

/** The path of a package's module as the extension would load it, if it is installed. */
export function findInstalled(folder: string, specifier: string): string | undefined {
  try {
    return createRequire(join(folder, 'package.json')).resolve(specifier);
  } catch {
    return undefined;
  }
}

/** The author's TypeScript. That of version 7 is of no use, as it lacks the compiler's API. */
export function loadTypeScript(folder: string): TypeScript | undefined {
  const path = findInstalled(folder, 'typescript');
  const ts = path ? (createRequire(path)(path) as Partial<TypeScript>) : undefined;
  return ts?.createProgram ? (ts as TypeScript) : undefined;
}

export function readCompilerOptions(ts: TypeScript, folder: string): TS.CompilerOptions {
  const path = ts.findConfigFile(folder.replaceAll('\\', '/'), ts.sys.fileExists);
  // Only the options are wanted, so no folder is listed. The author's build reports any mistakes.
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
  return (path && ts.getParsedCommandLineOfConfigFile(path, {}, host)?.options) || {};
}

/** Such as "3:14 does not parse: ')' expected.", to follow the file's name and a colon. */
export function describeSyntaxError(ts: TypeScript, error: TS.Diagnostic): string {
  const { line, character } = error.file!.getLineAndCharacterOfPosition(error.start!);
  const message = ts.flattenDiagnosticMessageText(error.messageText, ' ');
  return `${line + 1}:${character + 1} does not parse: ${message}`;
}
