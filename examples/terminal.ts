// Runs the example participant with no VS Code. `npm start` plays two turns with a scripted model,
// and `npm start -- --url URL --model NAME` is a chat with a real one.
import 'chat-turn-machine/testing/register';

import { registerTools, type ConversationTurn, type TurnEvent } from 'chat-turn-machine';
import { renderTracePage } from 'chat-turn-machine/inspector';
import { createConversation, createScriptedModel, host } from 'chat-turn-machine/testing';
import { program } from 'commander';
import { mkdtempSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { AnyActorRef, InspectionEvent } from 'xstate';
import manifest from './package.json';
import { createHandler, guideOptions } from './src/participant';
import { reply } from './src/script';
import { listFolder, readFile, search } from './src/tools';
import { chatInTerminal, write, writeLine } from './terminalChat';
import { connect, type Server } from './terminalModel';

type Turns = [question: string, turn: ConversationTurn][];

const QUESTIONS = ['What is in this workspace?', 'What did you look at earlier?'];

function printState(event: InspectionEvent): void {
  if (event.type !== '@xstate.snapshot' || !('value' in event.snapshot)) return;
  if ((event.actorRef as AnyActorRef).sessionId !== event.rootId) return;
  writeLine(`  [${String(event.snapshot.value)}]`);
}

function printCall(event: TurnEvent): void {
  if (event.type === 'call') writeLine(`  [${event.name} ${JSON.stringify(event.input)}]`);
}

async function playScript(folder: string): Promise<Turns> {
  write(`The model is scripted: no AI is involved. The tools are real, and look at ${folder}\n`);
  const model = createScriptedModel(({ messages }) => reply(messages));
  const chat = createConversation(createHandler({ inspect: printState }), { model });
  const turns: Turns = [];
  for (const question of QUESTIONS) {
    write(`\n> ${question}\n`);
    turns.push([question, await chat.send(question, { onText: write })]);
  }
  return turns;
}

async function chatWithModel(folder: string, server: Server): Promise<Turns> {
  write(`Checking ${server.model} at ${server.url}\n`);
  const model = await connect(server);
  write(`The tools look at ${folder}, and what they read is sent to that server.\n`);
  return chatInTerminal(createConversation(createHandler({ onEvent: printCall }), { model }));
}

async function main(path: string | undefined, options: Partial<Server>): Promise<void> {
  const { url, model, window } = options;
  // npm runs scripts in the package's folder, and tells where it was started in INIT_CWD.
  const folder = path ? resolve(process.env.INIT_CWD ?? '', path) : resolve();
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${folder} is not a folder.`);
  }
  if (!url !== !model) throw new Error('A real model needs both --url and --model.');
  if (!window || window < 0) throw new Error('--window must be a positive number of tokens.');
  host.openFolder(folder);
  host.contribute(manifest);
  registerTools([listFolder, readFile, search]);

  const apiKey = process.env.MODEL_API_KEY;
  const turns = await (url && model
    ? chatWithModel(folder, { url, model, window, apiKey })
    : playScript(folder));

  const recorded = turns.filter(([, { record }]) => record);
  if (!recorded.length) return;
  const records = recorded.map(([, { record }]) => record!);
  const titles = recorded.map(([question]) => question);
  const page = join(mkdtempSync(join(tmpdir(), 'chat-turn-machine-')), 'trace.html');
  writeFileSync(page, renderTracePage(records, { states: guideOptions().states, titles }));
  write(`\nOpen the trace of these turns in a browser: ${page}\n`);
}

program
  .name('npm start --')
  .argument('[folder]', 'the workspace (default: this project)')
  .option('--url <address>', 'an OpenAI-compatible server, such as http://localhost:11434/v1')
  .option('--model <name>', 'a model on that server. A key, if needed, goes in MODEL_API_KEY')
  // Ollama's default context of 4,096 tokens, less room for the response.
  .option('--window <tokens>', 'the most tokens that a request may have', Number, 3000)
  .action(main)
  .parseAsync()
  .catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
