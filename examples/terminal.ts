// Runs the example participant with no VS Code: `npm start`, or `npm start -- some/folder`.
import 'chat-turn-machine/testing/register';

import type { TurnRecord } from 'chat-turn-machine';
import { renderTracePage } from 'chat-turn-machine/inspector';
import { createConversation, createScriptedModel, host } from 'chat-turn-machine/testing';
import { mkdtempSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { AnyActorRef, InspectionEvent } from 'xstate';
import manifest from './package.json';
import { createHandler, states } from './src/participant';
import { reply } from './src/script';
import { registerTools } from './src/tools';

const QUESTIONS = ['What is in this workspace?', 'What did you look at earlier?'];

let atLineStart = true;

function write(text: string): void {
  process.stdout.write(text);
  atLineStart = text.endsWith('\n');
}

function printState(event: InspectionEvent): void {
  if (event.type !== '@xstate.snapshot' || !('value' in event.snapshot)) return;
  if ((event.actorRef as AnyActorRef).sessionId !== event.rootId) return;
  write(`${atLineStart ? '' : '\n'}  [${String(event.snapshot.value)}]\n`);
}

async function main(folder: string): Promise<void> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${folder} is not a folder.`);
  }
  host.openFolder(folder);
  host.contribute(manifest);
  registerTools();
  write(`The model is scripted: no AI is involved. The tools are real, and look at ${folder}\n`);

  const model = createScriptedModel(({ messages }) => reply(messages));
  const chat = createConversation(createHandler({ inspect: printState }), { model });
  const records: TurnRecord[] = [];
  for (const question of QUESTIONS) {
    write(`\n> ${question}\n`);
    records.push((await chat.send(question, { onText: write })).record!);
  }

  const page = join(mkdtempSync(join(tmpdir(), 'chat-turn-machine-')), 'trace.html');
  writeFileSync(page, renderTracePage(records, { states, titles: QUESTIONS }));
  write(`\nOpen the trace of both turns in a browser: ${page}\n`);
}

// npm runs scripts in the package's folder, and tells where it was started in INIT_CWD.
const folder = process.argv[2] ? resolve(process.env.INIT_CWD ?? '', process.argv[2]) : resolve();
main(folder).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
