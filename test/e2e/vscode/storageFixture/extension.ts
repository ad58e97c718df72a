// A view and a tool on one handler. Each run of a tool is a line of `runs.txt`, whichever window made it.
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import * as lib from '../../../../src';
import { createScriptedModel } from '../../../../src/testing/scriptedModel';
import { registerChatView } from '../../../../src/view';
import { measureStorage } from '../../../bench/storageWork';
import { serveCommands } from '../commandPort';

const runs = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, 'runs.txt').fsPath;
const note = (line) => appendFileSync(runs, `${line}\n`);

const lookup = lib.defineTool({
  name: 'lookup',
  description: 'Looks up the bird.',
  invoke: () => (note('lookup'), 'heron'),
});
const pay = lib.defineTool({
  name: 'pay',
  description: 'Pays.',
  inputSchema: { type: 'object', properties: { amount: { type: 'number' } } },
  needsApproval: true,
  async invoke({ input: { amount } }) {
    note(`pay ${amount}`);
    // A large sum takes longer than any test waits.
    if (amount > 100) await sleep(600_000);
    return `Paid ${amount}.`;
  },
});

/** It goes only by its request, so it knows of earlier turns what was stored. */
async function* reply({ lines, text }) {
  const last = lines.at(-1);
  const [, amount] = /^user: Pay (\d+)$/.exec(last) ?? [];
  if (amount) return yield { call: 'pay', input: { amount: Number(amount) } };
  if (last === 'user: Count the birds') return yield { call: 'lookup' };
  if (last === 'user: [result] heron') {
    for (let count = 1; ; count++) yield await sleep(200, `${count}, `);
  }
  if (last.includes('may have run')) return yield 'Please check whether it was paid.';
  if (last.includes('[result] Paid')) return yield 'It is paid.';
  if (!last.startsWith('user: Say')) return yield 'and that is all of them.';
  yield `I was told: ${text.match(/(?<=Say )\w+|(?<=\[result\] )\w+/g).join(', ')}.`;
}

const model = createScriptedModel(reply, { check: false });
const states = [lib.approveTools({ tools: ['pay'], ask: 'chat' })];
function handler(request, context, stream, token) {
  const responseStreamOptions = { stream, responseText: true };
  const options = { tools: [lookup, pay], states, responseStreamOptions };
  return lib.sendChatParticipantRequest(request, context, options, token).result;
}

export function activate(context) {
  const view = registerChatView(context, 'guide.chat', { handler, model, title: 'Guide' });
  const tool = { name: 'guide_ask', description: 'Asks.', handler, model, store: context };
  context.subscriptions.push(lib.registerTools([lib.defineParticipantTool(tool)]));
  serveCommands({
    ready() {},
    show: () => view.show(),
    ask: async (input) => (await vscode.lm.invokeTool('guide_ask', { input })).content[0].value,
    async fillWorkspaceState(values) {
      for (const key in values) await context.workspaceState.update(key, values[key]);
    },
    listWorkspaceState: () => context.workspaceState.keys(),
    measure: () => measureStorage(context),
  });
}
