// The VSIX is made in build/, from the bundle and a fixed list of files.
import { buildSync } from 'esbuild';
import { cpSync } from 'node:fs';

const COPIED = ['package.json', 'media'];

buildSync({
  entryPoints: ['src/extension.ts'],
  outdir: 'build',
  bundle: true,
  minify: true,
  platform: 'node',
  external: ['vscode'],
});
for (const path of COPIED) cpSync(path, `build/${path}`, { recursive: true });
