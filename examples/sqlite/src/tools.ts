import { defineState, defineTool } from 'chat-turn-machine';
import * as vscode from 'vscode';
import { z } from 'zod';
import { getPath, listTables, read, write } from './database';

export const readTool = defineTool({
  name: 'sqlite_read',
  title: 'Read the Database',
  description: "Runs one SELECT on the user's SQLite database. sqlite_schema lists its tables.",
  inputSchema: z.object({ sql: z.string().min(1) }),
  progress: () => vscode.l10n.t('Reading the database'),
  invoke: ({ input }) => read(input.sql),
});

export const writeTool = defineTool({
  name: 'sqlite_write',
  title: vscode.l10n.t('Change the Database'),
  description: 'Runs statements that change the database, all or none. Use no BEGIN or COMMIT.',
  inputSchema: z.object({
    sql: z.string().min(1).describe('The user reads it first, so put each clause on its own line.'),
  }),
  needsApproval: true,
  // If the setting names another file by the time of Allow, this differs, and the user is asked again.
  describe: ({ sql }) => ({ language: 'sql', code: `-- ${getPath()}\n${sql}` }),
  progress: () => vscode.l10n.t('Changing the database'),
  invoke: ({ input }) => write(input.sql),
});

/** It has no `invoke`, because the state below answers its calls with what the user says. */
export const askTableTool: vscode.LanguageModelChatTool = {
  name: 'ask_which_table',
  description: 'Asks the user which table they mean, when more than one could be meant.',
};

const MAX_SUGGESTIONS = 5;

export const askTable = defineState({
  name: 'askTable',
  before: 'invokeTools',
  when: (turn) => turn.pendingCalls.some(({ name }) => name === askTableTool.name),
  async run({ turn, choice }) {
    if (choice === undefined) {
      const tables = await listTables();
      const choices = tables.length <= MAX_SUGGESTIONS ? tables : [];
      return { pause: { message: vscode.l10n.t('Which table do you mean?'), choices, text: true } };
    }
    const calls = turn.pendingCalls.filter(({ name }) => name === askTableTool.name);
    return { answer: Object.fromEntries(calls.map(({ id }) => [id, `The user said: ${choice}`])) };
  },
});
