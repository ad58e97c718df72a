import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { host } from '../../src/testing';
import { getChatTemplate } from '../e2e/model/chatTemplate';
import { startLlamaServer } from '../e2e/model/llamaServer';
import { CACHE } from '../e2e/vscode/codeServer';
import { startChat } from './participant';
import { TASKS } from './tasks';

const WINDOW = 1200;
/** SmolLM3 often explains itself before a call, and a lower limit would cut the call off. */
const SERVER = { contextSize: 2048, maxOutputTokens: 128 };

/** Always the same, since its path is in some prompts. */
const FOLDER = join(tmpdir(), 'workspace-of-eval');

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

async function runTask(task, library, server) {
  host.reset();
  host.openFolder(FOLDER);
  const workspace = { ...task };
  const chat = startChat(library, server, workspace, WINDOW);
  for (const turn of task.earlier ?? []) await chat.play(...turn);
  if (task.earlier) workspace.files = {};
  const attachments = (task.attach ?? []).map((name) =>
    vscode.Uri.file(write(join(FOLDER, name), task.files[name])),
  );
  const [path] = Object.keys(task.moved ?? {});
  const firstReply = path && { call: 'read_file', input: { path } };
  const turn = await chat.ask(task.question, { attachments, firstReply });
  return { ...turn, solved: !turn.error && task.answer.test(turn.text) };
}

/** The original doesn't change, so its results are kept for as long as all else stays the same. */
function getStoredPath(task, model) {
  const sources = [getChatTemplate(model), readFileSync(require.resolve('./participant'))];
  const inputs = [model, WINDOW, SERVER, task, String(task.answer), sources.join()];
  const key = createHash('sha256').update(JSON.stringify(inputs)).digest('hex');
  return join(CACHE, 'eval', `${key}.json`);
}

/** Runs the tasks, keeps their transcripts in `output`, and returns a table of how many were solved. */
export async function runTasks({ model, libraries, only, hideUnseen, fresh, output }) {
  const tasks = TASKS.filter(({ name, unseen }) => only.test(name) && !(unseen && hideUnseen));
  const server = await startLlamaServer(model, SERVER);
  const table = {};
  try {
    for (const library of libraries) {
      for (const task of tasks) {
        const stored = library === 'original' && getStoredPath(task, model);
        const result =
          stored && !fresh && existsSync(stored)
            ? JSON.parse(readFileSync(stored, 'utf8'))
            : await runTask(task, library, server);
        if (stored) write(stored, JSON.stringify(result));

        const set = task.unseen ? 'unseen' : 'tuning';
        write(join(output, model, set, `${task.name}.${library}.txt`), result.transcript);
        const verdict = result.solved ? 'solved' : 'failed';
        console.log(`${verdict}  ${library}  ${task.name}  (requests: ${result.requests})`);
        for (const row of [`kind: ${dirname(task.name)}`, `set: ${set}`, 'total']) {
          ((table[row] ??= {})[library] ??= []).push(result.solved);
        }
      }
    }
  } finally {
    await server.close();
  }
  const format = (results) => `${results.filter(Boolean).length} of ${results.length}`;
  return Object.fromEntries(
    Object.keys(table)
      .sort()
      .map((row) => [
        row,
        Object.fromEntries(libraries.map((library) => [library, format(table[row][library])])),
      ]),
  );
}
