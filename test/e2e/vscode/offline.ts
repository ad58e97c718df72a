// Run by itself, this runs the command in its arguments in a network namespace with only loopback.
// VS Code and Copilot try to reach the internet at start, whatever their flags and settings say.
import { spawnSync } from 'node:child_process';
import { networkInterfaces } from 'node:os';
import { installCodeServers } from './codeServer';

/** Throws unless loopback is all the network that this process has. */
export function assertOffline() {
  const names = Object.keys(networkInterfaces());
  if (names.join() === 'lo') return;
  throw new Error(
    `VS Code may start only where loopback is the whole network, but here there is: ` +
      `${names.join(', ') || 'nothing'}. Use "npm run test:vscode" or "npm run test:copilot".`,
  );
}

function runOffline(command) {
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const script = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';
  const inside = (...args) =>
    spawnSync('unshare', [...asRoot, '--net', 'sh', '-c', script, 'sh', ...args], {
      stdio: 'inherit',
    });
  const trial = inside('true');
  if (trial.status !== 0) {
    throw new Error(
      'These tests run only in a network namespace of their own, and none could be made. They ' +
        'need Linux, "unshare", "ip", and either root or user namespaces.',
      { cause: trial.error },
    );
  }
  // Nothing can be downloaded inside.
  installCodeServers();
  return inside(...command).status ?? 1;
}

if (require.main === module) process.exitCode = runOffline(process.argv.slice(2));
