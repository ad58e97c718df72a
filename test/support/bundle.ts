import { buildSync } from 'esbuild';
import { join } from 'node:path';

export const ROOT = join(__dirname, '../..');

/** The built main entry with its dependencies, minified, as an extension's bundle holds it. */
export function bundleMain() {
  const { outputFiles, metafile } = buildSync({
    entryPoints: [join(ROOT, 'dist/src/index.js')],
    bundle: true,
    minify: true,
    platform: 'node',
    external: ['vscode'],
    metafile: true,
    write: false,
  });
  return { text: outputFiles[0].text, inputs: Object.keys(metafile.inputs) };
}
