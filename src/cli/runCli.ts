import { Command, CommanderError } from 'commander';
import { getErrorMessage } from '../util/errors';
import { checkVsix } from './check/checkVsix';
import { updateManifest } from './manifest/updateManifest';
import { migrate } from './migration/migrate';
import type { MigrateOptions } from './migration/Migration';

interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

const toLine = (kind: string, text: string): string =>
  `${kind}: ${text.replace(/\s*[\r\n]\s*/g, ' ')}\n`;

/** Runs the command line in an extension's folder. A failure is one line and the exit code 1. */
export async function runCli(args: readonly string[], folder: string): Promise<Outcome> {
  const outcome = { code: 0, stdout: '', stderr: '' };
  const print = (text: string): void => void (outcome.stdout += `${text}\n`);
  const program = new Command('chat-turn-machine')
    .description("Run it in the folder of your extension's package.json.")
    .exitOverride()
    .configureOutput({
      writeOut: (text) => (outcome.stdout += text),
      writeErr: (text) => (outcome.stderr += text),
    });

  program
    .command('manifest')
    .description('write contributes.languageModelTools from the tools that modules export')
    .argument('<module...>', 'a TypeScript or JavaScript file, which is run')
    .option('--check', 'change nothing, print the difference, and fail if there is one')
    .action((modules: string[], { check = false }: { check?: boolean }) =>
      updateManifest(folder, modules, check, print),
    );

  program
    .command('migrate')
    .description('give each chat participant a view, a tool, a custom agent and skills')
    .option('--dry-run', 'change nothing, and print what would change')
    .option('--no-view', 'leave out the chat view')
    .option('--no-tool', 'leave out the tool, and the agent and skills that would call it')
    .option('--no-agent', 'leave out the custom agent')
    .option('--no-skills', 'leave out the skills')
    .action((options: MigrateOptions) => migrate(folder, options, print));

  program
    .command('check')
    .description('see that a packed extension holds what its package.json contributes')
    .argument('<vsix>', 'the file that vsce wrote')
    .action((vsix: string) => {
      const { errors, warnings } = checkVsix(folder, vsix);
      for (const text of warnings) outcome.stderr += toLine('warning', text);
      for (const text of errors) outcome.stderr += toLine('error', text);
      if (errors.length) outcome.code = 1;
      else print(`${vsix} has every agent, skill and icon that it contributes.`);
    });

  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) return { ...outcome, code: error.exitCode };
    return { ...outcome, code: 1, stderr: toLine('error', getErrorMessage(error)) };
  }
  return outcome;
}
