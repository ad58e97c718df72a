// The same handlers as participants, as tools and in conversations.
import * as vscode from 'vscode';
import * as lib from '../../../../src';
import { createPlainHandler } from '../../../support/plainHandler';
import { serveCommands } from '../commandPort';
import { LONG_ANSWER, model, registerModel } from './model';

const run = vscode.commands.executeCommand;
const seen = { lookups: 0, writes: [], clicks: [] };

const lookup = lib.defineTool({
  name: 'hosts_lookup',
  description: 'Looks up the word.',
  invoke: () => (seen.lookups++, 'heron'),
});
const write = lib.defineTool({
  name: 'hosts_write',
  title: 'Write Rows',
  description: 'Runs SQL.',
  inputSchema: {
    type: 'object',
    properties: { sql: { type: 'string' }, rows: { type: 'number' } },
  },
  progress: () => 'Writing *all* [rows](command:hosts.click)',
  needsApproval: true,
  describe: ({ sql = '' }) => ({ language: 'sql', code: sql }),
  invoke: ({ input }) => (seen.writes.push(input), 'Written.'),
});
const agent = lib.defineAgentTool({ name: 'hosts_agent', description: 'Works.', tools: [write] });

const states = [lib.approveTools({ tools: ['hosts_write'], ask: 'chat' })];
const library = (request, context, stream, token) => {
  const options = {
    tools: vscode.lm.tools,
    states,
    responseStreamOptions: { stream, responseText: true },
  };
  return lib.sendChatParticipantRequest(request, context, options, token).result;
};
const handlers = {
  library,
  plain: createPlainHandler(vscode.workspace.workspaceFolders[0].uri),
  copying: ({ prompt, model }, ...rest) => library({ prompt, model }, ...rest),
  self: async ({ toolInvocationToken }, _context, stream) =>
    stream.markdown(await invoke('self_ask', { question: 'Again' }, toolInvocationToken)),
};

async function invoke(name, input, toolInvocationToken, token) {
  try {
    const { content } = await vscode.lm.invokeTool(name, { input, toolInvocationToken }, token);
    return content.map(({ value }) => value).join('');
  } catch (error) {
    return `Error: ${error.message}`;
  }
}

/** Plays an agent: its prompt is a tool's name and input, and it calls that with its chat's token. */
async function outer({ prompt, toolInvocationToken }, _context, stream, token) {
  const [, name, input] = /(\w+) (.*)/.exec(prompt);
  stream.markdown(await invoke(name, JSON.parse(input), toolInvocationToken, token));
}

export function activate({ subscriptions, workspaceState: store }) {
  const tools = Object.entries(handlers).map(([name, handler]) =>
    lib.defineParticipantTool({ name: `${name}_ask`, description: 'Asks.', handler, store }),
  );
  subscriptions.push(
    lib.registerTools([...tools, lookup, write, agent]),
    registerModel(),
    vscode.commands.registerCommand('hosts.click', (uri) => seen.clicks.push(uri.path)),
  );
  let written = '';
  for (const [name, handler] of Object.entries({ library, plain: handlers.plain, outer })) {
    const watched = (request, context, stream, token) => {
      const markdown = (text) => ((written += text.value ?? text), stream.markdown(text));
      return handler(request, context, { ...stream, markdown }, token);
    };
    subscriptions.push(vscode.chat.createChatParticipant(`test.${name}`, watched));
  }

  const modelSelector = { vendor: 'hosts' };
  serveCommands({
    async ready() {
      await vscode.lm.selectChatModels(modelSelector);
      await run('workbench.action.chat.open', { modelSelector });
    },
    run: (...args) => run(...args).then(() => {}),
    async ask(query) {
      written = '';
      await run('workbench.action.chat.open', { query, blockOnResponse: true, modelSelector });
      return written;
    },
    invoke,
    async send(name, prompt) {
      const chat = lib.createConversation(handlers[name], { store, id: name });
      const { text } = await chat.send(prompt);
      const kinds = ['Markdown', 'Anchor', 'FileTree', 'CommandButton'];
      const parts = chat.history[1].response.map((part) =>
        kinds.find((kind) => part instanceof vscode[`ChatResponse${kind}Part`]),
      );
      return { text, parts };
    },
    /** What has happened since the last time that this was asked. */
    seen() {
      const offered = model.requests.splice(0).flatMap(({ options }) => options.tools ?? []);
      const result = { ...seen, offered: [...new Set(offered.map(({ name }) => name))] };
      Object.assign(seen, { lookups: 0, writes: [], clicks: [] });
      return result;
    },
    longAnswer: () => LONG_ANSWER,
    registerUndeclared() {
      try {
        lib.registerTools([{ ...lookup, name: 'undeclared' }]);
      } catch (error) {
        return error.message;
      }
    },
  });
}
