// A process that opens a stored chat and goes on with random turns. It prints each thing as it happens.
import { writeSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import * as lib from '../../../src';
import { createScriptedModel, host } from '../../../src/testing';
import { registerChatView } from '../../../src/view';
import { Dice } from '../../properties/Dice';

const { folder, seed, inView, redacts, tickMs } = JSON.parse(process.argv[2]);
const dice = new Dice(seed);
const context = { ...host.createContext(), globalStorageUri: vscode.Uri.file(folder) };

/** Written at once, so that a kill loses no line. */
const log = (type, value?) => void writeSync(1, `${JSON.stringify({ type, value })}\n`);
let count = 0;
const unique = (kind) => `${kind}${seed}x${count++}z`;
const secret = () => (redacts ? ` sk-${unique('secret')}` : '');
const hide = (text) => text.replace(/sk-\w+/g, '[redacted]');

const defineWork = (name, needsApproval = false) =>
  lib.defineTool({
    name,
    description: 'Works.',
    inputSchema: { type: 'object', properties: { id: { type: 'string' } } },
    needsApproval,
    async invoke({ callId: id }) {
      log('started', id);
      await sleep(dice.pick(0, 0, 5, 50, 700));
      log('returned', id);
      if (dice.oneIn(6)) throw new Error(`result of ${id}${secret()}`);
      return `result of ${id}${secret()}`;
    },
  });
const work = defineWork('work');
const agent = lib.defineAgentTool({ name: 'agent', description: 'Helps.', tools: [work] });

async function* reply({ text, options }) {
  log(
    'sent',
    [...text.matchAll(/result of (\w+)/g)].map(([, id]) => id),
  );
  const isLong = dice.oneIn(6);
  for (let words = dice.int(1, isLong ? 100 : 5); words > 0; words--) {
    // Cut anywhere, so that half a secret is often held back.
    const piece = `${unique('word')}${dice.oneIn(4) ? secret() : ''} `;
    const cut = dice.int(0, piece.length);
    yield* [piece.slice(0, cut), piece.slice(cut)];
    await sleep(isLong ? 30 : 0);
  }
  const names = (options.tools ?? []).map(({ name }) => name);
  const known = names.filter((name) => ['work', 'pay', 'agent'].includes(name));
  if (!known.length || dice.oneIn(known.length > 1 ? 3 : 2)) return;
  yield* dice.list(1, 3, () => {
    const call = dice.pick(...known, 'work');
    const input = call === 'agent' ? { task: unique('task') } : { id: unique(call) };
    return { call, input, id: unique('call') };
  });
}

async function* transformText(pieces) {
  let held = '';
  for await (const piece of pieces) {
    const end = (held += piece).lastIndexOf(' ') + 1;
    yield hide(held.slice(0, end));
    held = held.slice(end);
  }
  yield hide(held);
}

const redact = lib.defineState({
  name: 'redact',
  before: 'rerender',
  rewritesResults: true,
  async run({ turn }) {
    await sleep(dice.pick(0, 20));
    return {
      rewrite: Object.fromEntries(turn.results.map(({ id, result }) => [id, hide(result)])),
    };
  },
});

const options = {
  tools: [work, defineWork('pay', true), agent],
  states: [...(redacts ? [redact] : []), lib.approveTools({ tools: [], ask: 'chat' })],
  transformText: redacts ? transformText : undefined,
};

function handler(request, history, given, token) {
  log('asked', request.prompt);
  const markdown = (text) => (given.markdown(text), log('shown', text.value ?? text));
  const responseStreamOptions = { stream: { ...given, markdown }, responseText: true };
  const all = { ...options, responseStreamOptions };
  return lib.sendChatParticipantRequest(request, history, all, token).result;
}

const model = createScriptedModel(reply);

async function chatInView() {
  registerChatView(context, 'chat', { handler, model });
  const view = await host.openView('chat');
  for (;;) {
    const label = ['Continue', 'Allow'].find((one) => view.buttons.includes(one));
    await (label && !dice.oneIn(5) ? view.click(label) : view.send(unique('question')));
  }
}

async function converse() {
  const chat = lib.createConversation(handler, { store: context, id: 'chat', model });
  if (!dice.oneIn(5)) await chat.continue();
  for (;;) {
    const isPaused = lib.getTurnRecord(chat.history.at(-1)?.result ?? {})?.paused;
    await chat.send(isPaused && !dice.oneIn(5) ? 'Allow' : unique('question'));
  }
}

// Redaction keeps no input of a sub-agent's call. If one may have run, any call of its tool is asked about.
host.answerDialogs(({ message, detail }) =>
  redacts && /may have run/.test(detail) ? 'Allow' : log('problem', message),
);
model.problems.push = (...problems) => problems.map((one) => log('problem', one)).length;
/** The measure of time. On a busy machine or disk it slows down, as the saving does. */
async function tick() {
  for (;;) {
    await Promise.all([sleep(tickMs), writeFile(`${folder}/clock`, '')]);
    log('tick');
  }
}

void tick();
void (inView ? chatInView() : converse());
