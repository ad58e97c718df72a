// Run by itself, this installs the versions of code-server that the tests use.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

export const CACHE = join(
  process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
  'chat-turn-machine',
);

/**
 * A folder of the cache, which `install` fills on first use. The marker is written last, so what
 * an interrupted install left is removed. A rename would not do: conda's folders cannot be moved.
 */
export function cached(name, needs, install) {
  const folder = join(CACHE, name);
  const marker = join(folder, '.installed');
  if (existsSync(marker)) return folder;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(CACHE, { recursive: true });
  console.log(`Installing ${name} in ${CACHE}`);
  try {
    install(folder);
  } catch (cause) {
    throw new Error(`${name} could not be installed. That needs ${needs}.`, { cause });
  }
  writeFileSync(marker, '');
  return folder;
}

export const fromCondaForge = (name, spec) =>
  cached(name, 'micromamba on the PATH', (folder) => {
    const channel = ['--override-channels', '-c', 'conda-forge'];
    execFileSync('micromamba', ['create', '-y', '-q', '-p', folder, ...channel, spec], {
      stdio: 'inherit',
    });
  });

export const pathWith = (prefix) => join(prefix, 'bin') + delimiter + process.env.PATH;

/** The Node that the editors need. */
export const installNode = () => fromCondaForge('node-24', 'nodejs=24');

/** A function that runs programs in this folder, with the editors' Node. */
export function runnerIn(cwd) {
  const node = installNode();
  // Under `npm run`, these would point the inner npm at this project, and at its Node.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_(?!config_)|^npm_config_(\w*prefix|user_agent|node_gyp|call)$/.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    PATH: pathWith(node),
    // With Node's headers at hand, node-gyp downloads none.
    npm_config_nodedir: node,
    CPATH: join(node, 'include'),
    npm_config_audit: 'false',
    npm_config_fund: 'false',
  };
  return (file, ...args) => execFileSync(file, args, { cwd, env, stdio: 'inherit' });
}

/** Its makers' package, which has Copilot Chat built in. `complete` adds the dependencies. */
const fromNpm = (release, complete) =>
  cached(`code-server-${release}`, 'the Debian packages that .ci/run lists', (folder) => {
    mkdirSync(folder);
    const run = runnerIn(folder);
    const tarball = `code-server-${release}.tgz`;
    run('npm', 'pack', `code-server@${release}`, '--silent');
    run('tar', 'xzf', tarball, '--strip-components=1');
    rmSync(join(folder, tarball));
    complete(run, folder);
  });

/** It compiles for some minutes. */
const install139 = () => fromNpm('4.139.1', (run) => run('npm', 'install', '--omit=dev'));

/**
 * Not all of its dependencies are published, the engine of its harness among them. So it runs on
 * those of 1.139 and the few that are new, and has no harness.
 */
const install151 = () =>
  fromNpm('4.151.0', (run) => {
    run('npm', 'install', '--omit=dev', '--ignore-scripts');
    for (const path of ['lib/vscode/node_modules', 'lib/vscode/extensions/node_modules']) {
      run('cp', '--archive', '--link', join(install139(), path), path);
    }
    const added = ['@hpke/core@1.10.1', 'libsodium-wrappers@0.8.4', '@vscode/diff@0.0.2-154'];
    run('npm', 'install', '--prefix', 'added', '--ignore-scripts', ...added);
    run('cp', '--archive', '--no-clobber', 'added/node_modules', 'lib/vscode');
    const sdk = 'lib/vscode/node_modules/@microsoft/copilot-sdk';
    run('ln', '--symbolic', '../@github/copilot-sdk', sdk);
  });

const withCopilot = (root) => ({
  command: [join(installNode(), 'bin/node'), join(root, 'out/node/entry.js')],
  PATH: pathWith(installNode()),
  copilot: join(root, 'lib/vscode/extensions/copilot'),
});

/** For each version of VS Code: the command that starts it, and its PATH. Installs on first use. */
export const CODE_SERVERS = {
  '1.151': () => withCopilot(install151()),
  '1.139': () => withCopilot(install139()),
  '1.109'() {
    const root = fromCondaForge('code-server-4.109.2', 'code-server=4.109.2');
    return { command: [join(root, 'bin/code-server')], PATH: pathWith(root) };
  },
};

/** The version that the tests run in, unless one names its own. */
export const VERSION = process.env.VSCODE_VERSION ?? '1.139';

/** For the tests that also run in the oldest version. A run for one version leaves that out. */
export const VERSIONS = process.env.VSCODE_VERSION ? [VERSION] : [VERSION, '1.109'];

export const installCodeServers = () => Object.values(CODE_SERVERS).forEach((find) => find());

if (require.main === module) installCodeServers();
