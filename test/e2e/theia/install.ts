// Run by itself, this installs the Theia that the tests use.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cached, runnerIn } from '../vscode/codeServer';

const VERSION = '1.74.1';

/** The folder of the smallest Theia that runs VS Code's extensions. It builds for some minutes. */
export const installTheia = () =>
  cached(`theia-${VERSION}`, 'the Debian packages that .ci/run lists', (folder) => {
    const packages = ['@theia/core', '@theia/plugin-ext-vscode', '@theia/cli'];
    const manifest = {
      name: 'theia-for-tests',
      private: true,
      theia: { target: 'browser' },
      dependencies: Object.fromEntries(packages.map((name) => [name, VERSION])),
    };
    mkdirSync(folder);
    writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest, null, 2));
    const run = runnerIn(folder);
    // Some of the other install scripts download programs from outside the registry.
    run('npm', 'install', '--ignore-scripts');
    run('npm', 'rebuild', 'drivelist', 'node-pty', 'esbuild', '@parcel/watcher');
    run('node_modules/.bin/theia', 'build', '--mode', 'development');
  });

if (require.main === module) installTheia();
