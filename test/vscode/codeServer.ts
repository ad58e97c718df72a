// Run by itself, this installs the versions of code-server that the tests use.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** The code-server release for each version of VS Code. */
export const RELEASES = { '1.114': '4.114.0', '1.109': '4.109.2' };

/** The `bin` folder of code-server, which is installed from conda-forge on first use. */
export function codeServerBin(version) {
  const prefix = join(homedir(), '.cache', 'chat-turn-machine', `code-server-${RELEASES[version]}`);
  if (!existsSync(join(prefix, 'bin', 'code-server'))) {
    const args = [
      'create',
      '-y',
      '-q',
      '-p',
      prefix,
      '-c',
      'conda-forge',
      `code-server=${RELEASES[version]}`,
    ];
    try {
      execFileSync('micromamba', args, { stdio: 'inherit' });
    } catch (cause) {
      throw new Error(
        'code-server could not be installed. These tests need micromamba on the PATH.',
        { cause },
      );
    }
  }
  return join(prefix, 'bin');
}

if (require.main === module) Object.keys(RELEASES).forEach(codeServerBin);
