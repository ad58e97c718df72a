// Measures this library beside the original, on a real model: `npm run eval -- --help`.
import '../../src/testing/register';

import { Argument, Option, program } from 'commander';
import { join } from 'node:path';
import { MODELS } from '../e2e/model/install';
import { ROOT } from '../support/bundle';
import { LIBRARIES } from './participant';
import { runLongChat } from './runLongChat';
import { runTasks } from './runTasks';

/** The tasks need a model that can choose a tool. A chat's cost in tokens needs none so large. */
const DEFAULT_MODELS = { tasks: 'SmolLM3-3B', chat: 'SmolLM2-135M' };

async function main(part, { model, library, only, hideUnseen, fresh }) {
  const settings = {
    libraries: library ? [library] : Object.keys(LIBRARIES),
    output: join(ROOT, '.cache/eval'),
    only: new RegExp(only ?? ''),
    hideUnseen,
    fresh,
  };
  for (const [name, run] of Object.entries({ tasks: runTasks, chat: runLongChat })) {
    if (part && part !== name) continue;
    const chosen = model ?? DEFAULT_MODELS[name];
    const table = await run({ ...settings, model: chosen });
    console.log(`\nThe ${name}, on ${chosen}. The transcripts are in ${settings.output}`);
    console.table(table);
  }
}

void program
  .name('npm run eval --')
  .addArgument(new Argument('[part]', 'default: both').choices(['tasks', 'chat']))
  .addOption(new Option('--model <name>').choices(Object.keys(MODELS)))
  .addOption(new Option('--library <name>', 'default: both').choices(Object.keys(LIBRARIES)))
  .option('--only <pattern>', 'run the tasks whose names match')
  .option('--hide-unseen', 'leave out the unseen tasks, while you change a prompt')
  .option('--fresh', "run the original's tasks again, though their results are stored")
  .action(main)
  .parseAsync();
