// A participant whose one tool needs approval, asked for in the way that a test chooses.
import * as vscode from 'vscode';
import {
  approveTools,
  defineState,
  defineTool,
  getFollowups,
  getPausedRequest,
  registerTools,
  sendChatParticipantRequest,
} from '../../../../src';
import { createScriptedModel } from '../../../../src/testing/scriptedModel';
import { serveCommands } from '../commandPort';

const run = vscode.commands.executeCommand;
let [model, setup, runs] = [createScriptedModel([]), {}, []];

const runSql = defineTool({
  name: 'run_sql',
  title: 'Run SQL',
  description: 'Runs a statement.',
  inputSchema: { type: 'object', properties: { sql: { type: 'string' } } },
  needsApproval: true,
  describe: ({ sql }) => ({ language: 'sql', code: sql }),
  progress: () => 'Writing to the database',
  invoke: ({ input }) => runs.push(input.sql),
});

const whichTable = defineState({
  name: 'whichTable',
  before: 'render',
  run: ({ choice }) =>
    choice
      ? { feedback: `The table is ${choice}.` }
      : { pause: { message: 'Which table do you mean?', text: true } },
});

export function activate(extension) {
  const participant = vscode.chat.createChatParticipant(
    'test.db',
    (request, context, stream, token) => {
      const { command } = getPausedRequest(request, context) ?? request;
      const store = setup.hasNoStore ? undefined : extension;
      const options = {
        participant: 'db',
        tools: setup.registered
          ? vscode.lm.tools.filter(({ name }) => name === 'run_sql')
          : [runSql],
        states: [
          ...(command === 'table' ? [whichTable] : []),
          ...(setup.approval ? [approveTools({ ...setup.approval, store })] : []),
        ],
        responseStreamOptions: { stream, responseText: true },
      };
      return sendChatParticipantRequest(request, context, options, token).result;
    },
  );
  participant.followupProvider = { provideFollowups: getFollowups };
  const information = { id: 'fixture', name: 'Fixture', family: 'fixture', version: '1' };
  extension.subscriptions.push(
    participant,
    registerTools([runSql]),
    vscode.lm.registerLanguageModelChatProvider('fixture', {
      provideLanguageModelChatInformation: () => [
        {
          ...information,
          maxInputTokens: 32_000,
          maxOutputTokens: 1000,
          capabilities: { toolCalling: true },
          isUserSelectable: true,
          isDefault: true,
        },
      ],
      async provideLanguageModelChatResponse(_model, messages, options, progress, token) {
        const { stream } = await model.sendRequest(messages, options, token);
        for await (const part of stream) progress.report(part);
      },
      provideTokenCount: (_model, text) => model.countTokens(text),
    }),
  );

  serveCommands({
    async ready() {
      await vscode.lm.selectChatModels({ vendor: 'fixture' });
      await run('workbench.action.chat.open', { modelSelector: { vendor: 'fixture' } });
    },
    newChat: () => run('workbench.action.chat.newChat').then(() => {}),
    script(replies, given) {
      [model, setup, runs] = [createScriptedModel(replies), given, []];
    },
    seen: () => ({ runs, requests: model.requests.map(({ text }) => text) }),
  });
}
