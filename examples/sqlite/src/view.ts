import type { ChatViewOptions } from 'chat-turn-machine/view';
import * as vscode from 'vscode';
import { needsWrite, read, readSchema } from './database';
import { writeTool } from './tools';

export const viewOptions: Omit<ChatViewOptions, 'handler'> = {
  icon: new vscode.ThemeIcon('database'),
  activeFile: false,
  welcome: {
    markdown: vscode.l10n.t(
      'Ask about your database, or have it changed. Type `#` to name a table.',
    ),
    starters: [
      { prompt: vscode.l10n.t('What is in this database?') },
      { prompt: vscode.l10n.t('Write a query that counts the rows of each table') },
    ],
  },
  mentions: [{ title: vscode.l10n.t('Tables'), search: searchTables }],
  codeActions: [
    { title: vscode.l10n.t('Run'), icon: new vscode.ThemeIcon('play'), languages: ['sql'], run },
  ],
};

async function searchTables(query: string) {
  return (await readSchema())
    .filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()))
    .map(({ name, sql }) => ({ name, value: sql }));
}

/** A query runs at once, and its rows open in an editor. */
async function run({ code }: { code: string }): Promise<void> {
  try {
    const content = JSON.stringify(await read(code), undefined, 2);
    const document = await vscode.workspace.openTextDocument({ content, language: 'json' });
    await vscode.window.showTextDocument(document);
  } catch (error) {
    if (!needsWrite(error)) throw error;
    // The tool needs approval, so it asks in a dialog whoever calls it.
    const { token } = new vscode.CancellationTokenSource();
    await writeTool.invoke({ input: { sql: code }, toolInvocationToken: undefined }, token);
    void vscode.window.showInformationMessage(vscode.l10n.t('The SQL has run.'));
  }
}
