import { buildSync } from 'esbuild';
import { join } from 'node:path';

export const ROOT = join(__dirname, '../..');
/** The commit of the latest release. */
export const RELEASE = '27ab5cd';

/** Some code with all that it imports from a folder's packages, minified, as an extension ships it. */
export function bundle(contents, resolveDir = ROOT, options = {}) {
  const { outputFiles, metafile } = buildSync({
    stdin: { contents, resolveDir },
    bundle: true,
    minify: true,
    platform: 'node',
    external: ['vscode'],
    metafile: true,
    write: false,
    ...options,
  });
  const [{ inputs }] = Object.values(metafile.outputs);
  const [{ text, contents: bytes }] = outputFiles;
  return { text, bytes: bytes.length, inputs: Object.keys(inputs) };
}
