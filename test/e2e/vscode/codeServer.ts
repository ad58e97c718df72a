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

const pathWith = (prefix) => join(prefix, 'bin') + delimiter + process.env.PATH;

/** Its makers' package, which has Copilot Chat built in. It compiles for some minutes. */
const fromNpm = (release, node) =>
  cached(`code-server-${release}`, 'the Debian packages that .ci/run lists', (cwd) => {
    mkdirSync(cwd);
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
    };
    const run = (file, ...args) => execFileSync(file, args, { cwd, env, stdio: 'inherit' });
    const tarball = `code-server-${release}.tgz`;
    run('npm', 'pack', `code-server@${release}`, '--silent');
    run('tar', 'xzf', tarball, '--strip-components=1');
    rmSync(join(cwd, tarball));
    run('npm', 'install', '--omit=dev', '--no-audit', '--no-fund');
  });

/** For each version of VS Code: the command that starts it, and its PATH. Installs on first use. */
export const CODE_SERVERS = {
  '1.139'() {
    const node = fromCondaForge('node-24', 'nodejs=24');
    const root = fromNpm('4.139.1', node);
    return {
      command: [join(node, 'bin/node'), join(root, 'out/node/entry.js')],
      PATH: pathWith(node),
      copilot: join(root, 'lib/vscode/extensions/copilot'),
    };
  },
  '1.109'() {
    const root = fromCondaForge('code-server-4.109.2', 'code-server=4.109.2');
    return { command: [join(root, 'bin/code-server')], PATH: pathWith(root) };
  },
};

export const installCodeServers = () => Object.values(CODE_SERVERS).forEach((find) => find());

if (require.main === module) installCodeServers();
