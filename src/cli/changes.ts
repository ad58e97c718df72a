// A command works out all of its changes first, so that bad input leaves every file as it was.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sync as writeFileAtomic } from 'write-file-atomic';
import { getErrorMessage } from '../util/errors';

export interface Change {
  /** Relative to the extension's folder, with forward slashes. */
  path: string;
  /** Absent for a new file. */
  before?: string;
  after: string;
}

/** Writes the files in order, each whole or not at all. */
export function writeChanges(folder: string, changes: readonly Change[]): void {
  for (const { path, after } of changes) {
    try {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileAtomic(join(folder, path), after);
    } catch (cause) {
      throw new Error(`${path} could not be written: ${getErrorMessage(cause)}`, { cause });
    }
  }
}

export function formatDiff({ path, before, after }: Change): string {
  const from = before === undefined ? '/dev/null' : path;
  const options = { context: 3, stripTrailingCr: true, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(from, path, before ?? '', after, undefined, undefined, options);
}
