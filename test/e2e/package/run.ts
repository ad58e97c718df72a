import { execFileSync } from 'node:child_process';

/** The output of a command. If it fails, the error holds that output. */
export function run(cwd, command, ...args) {
  // The outer npm's settings would point the inner one back at this checkout.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(config_(local_)?prefix|package)/.test(name),
    ),
  );
  try {
    return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  } catch (error) {
    throw new Error(`${command} ${args.join(' ')}\n${error.stdout}${error.stderr}`, {
      cause: error,
    });
  }
}
