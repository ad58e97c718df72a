import { unzipSync } from 'fflate';
import { existsSync, readFileSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { getErrorMessage } from '../../util/errors';

/** A packed extension. Paths are as its package.json writes them. */
export class Vsix {
  private readonly bytes: Uint8Array;
  private readonly entries = new Set<string>();

  constructor(
    folder: string,
    private readonly name: string,
  ) {
    const path = resolve(folder, name);
    if (!existsSync(path)) throw new Error(`There is no file ${name}.`);
    try {
      this.bytes = readFileSync(path);
      // The filter sees each name, and lets nothing be unpacked.
      unzipSync(this.bytes, { filter: (entry) => !this.entries.add(withSlashes(entry.name)) });
    } catch (cause) {
      throw new Error(`${name} is not a VSIX: ${getErrorMessage(cause)}.`, { cause });
    }
    if (!this.has('package.json')) {
      throw new Error(`${name} is not a VSIX: it has no extension/package.json.`);
    }
  }

  /** Case matters, as it does on Linux. */
  has(path: string): boolean {
    return this.entries.has(toEntry(path));
  }

  read(path: string): string {
    const entry = toEntry(path);
    try {
      const files = unzipSync(this.bytes, { filter: ({ name }) => withSlashes(name) === entry });
      return new TextDecoder().decode(Object.values(files)[0]);
    } catch (cause) {
      throw new Error(`${this.name} is damaged at ${path}: ${getErrorMessage(cause)}.`, { cause });
    }
  }
}

/** Some of Windows' tools write backslashes into a zip file too. */
const withSlashes = (path: string): string => path.replaceAll('\\', '/');

const toEntry = (path: string): string => posix.join('extension', withSlashes(path));
