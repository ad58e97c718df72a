// Run by itself, this packs the example, and prints the path of its .vsix.
import { buildSync } from 'esbuild';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../support/bundle';

function pack(folder, vsix) {
  const flags = [
    '--no-dependencies',
    '--allow-missing-repository',
    '--skip-license',
    '--no-rewrite-relative-links',
  ];
  execFileSync(join(ROOT, 'node_modules/.bin/vsce'), ['package', ...flags, '-o', vsix], {
    cwd: folder,
    stdio: 'pipe',
  });
  return vsix;
}

/** Suites that run side by side are given one, since they would write the same files. */
let packedExample = process.env.EXAMPLE_VSIX;

/** The example extension, bundled and minified by its own build script, once for all launches. */
export function packExample() {
  if (packedExample) return packedExample;
  execFileSync('npm', ['run', 'build:pages'], { cwd: ROOT, stdio: 'pipe' });
  execFileSync('npm', ['run', 'build:example'], { cwd: ROOT, stdio: 'pipe' });
  return (packedExample = pack(join(ROOT, 'examples'), join(ROOT, 'examples/dist/example.vsix')));
}

/** A folder with an `extension.ts` is bundled first. Any other is packed as it is. */
export function packExtension(path, outdir) {
  if (path.endsWith('.vsix')) return path;
  const entryPoints = [join(path, 'extension.ts')];
  if (!existsSync(entryPoints[0])) return pack(path, `${outdir}.vsix`);
  cpSync(path, outdir, { recursive: true, filter: (file) => !/\.tsx?$/.test(file) });
  buildSync({ entryPoints, bundle: true, platform: 'node', external: ['vscode'], outdir });
  return pack(outdir, `${outdir}.vsix`);
}

if (require.main === module) console.log(packExample());
