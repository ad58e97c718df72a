// Gives the SQLite example a model, and calls its tool as an agent would.
import * as vscode from 'vscode';
import { createScriptedModel } from '../../../../src/testing/scriptedModel';
import { serveCommands } from '../commandPort';

const run = vscode.commands.executeCommand;

/** It asks for the table, reads it, raises its counts, and says what the write gave. */
const model = createScriptedModel(({ lines, text }) => {
  const last = lines.at(-1);
  if (last.includes('Give me SQL')) {
    const [, table] = /CREATE TABLE (\w+)/.exec(text);
    const blocks = [`SELECT * FROM ${table}`, `UPDATE ${table} SET seen = 0`];
    return blocks.map((sql) => `\`\`\`sql\n${sql}\n\`\`\``).join('\n\nOr:\n\n');
  }
  if (last.includes('changedRows')) return `Done: ${/"changedRows":(\d+)/.exec(last)[1]} row.`;
  if (last.includes('"Heron"')) {
    const sql = "UPDATE birds\nSET seen = seen + 1\nWHERE name = 'Heron'";
    const [, seen] = /"Heron",(\d+)/.exec(last);
    return [`The count is ${seen}.`, { call: 'sqlite_write', input: { sql } }];
  }
  if (last.includes('The user said: the one with birds')) {
    return { call: 'sqlite_read', input: { sql: 'SELECT * FROM birds' } };
  }
  return last.includes('[result]') ? `Unexpected: ${last}` : { call: 'ask_which_table' };
});

export function activate() {
  vscode.lm.registerLanguageModelChatProvider('fixture', {
    provideLanguageModelChatInformation: () => [
      {
        ...{ id: 'fixture', name: 'Fixture', family: 'fixture', version: '1' },
        ...{ maxInputTokens: 32_000, maxOutputTokens: 1000 },
        ...{ capabilities: { toolCalling: true }, isUserSelectable: true, isDefault: true },
      },
    ],
    async provideLanguageModelChatResponse(_model, messages, options, progress, token) {
      const { stream } = await model.sendRequest(messages, options, token);
      for await (const part of stream) progress.report(part);
    },
    provideTokenCount: (_model, text) => model.countTokens(text),
  });

  serveCommands({
    async ready() {
      await vscode.lm.selectChatModels({ vendor: 'fixture' });
      await run('workbench.action.chat.open', { modelSelector: { vendor: 'fixture' } });
    },
    run: (command) => run(command).then(() => {}),
    readLanguage: () => vscode.env.language,
    async ask(question) {
      const { content } = await vscode.lm.invokeTool('sqlite_ask', { input: { question } });
      return content[0].value;
    },
  });
}
