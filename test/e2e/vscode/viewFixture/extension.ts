// A chat view that uses every option, and the same handler as a participant, to compare it with.
import * as vscode from 'vscode';
import { registerTools } from '../../../../src';
import { createExchangeId } from '../../../../src/hosts/exchange';
import { ChatList } from '../../../../src/hosts/storage/ChatList';
import { getScopeKey } from '../../../../src/hosts/storage/keys';
import { openStore } from '../../../../src/util/store/Store';
import { registerChatView } from '../../../../src/view';
import { contributedGrammars } from '../../../../src/view/grammars';
import { serveCommands } from '../commandPort';
import { createHandler, followupProvider, handler, slowAnswer } from './handler';
import { createProvider } from './model';
import { change, marks, query } from './tools';

const run = vscode.commands.executeCommand;
const inWorkspace = (name) => vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, name);

const SCOPE = { view: 'birds.chat' };

const TABLES = [
  { name: 'sightings', description: '1,204 rows', value: 'The code word is egret.' },
  { name: 'species', description: '87 rows', value: 'The code word is swift.' },
];

function fail(message) {
  throw new Error(message);
}

const OPTIONS = {
  handler,
  followupProvider,
  icon: new vscode.ThemeIcon('telescope'),
  welcome: {
    markdown: 'Ask about the birds that were seen here. Type `#` to name a table.',
    starters: [
      { label: 'How are birds counted?', prompt: 'How are birds counted?', command: 'explain' },
      { prompt: 'Remove the duplicates' },
    ],
  },
  mentions: [
    { title: 'Tables', search: (text) => TABLES.filter(({ name }) => name.includes(text)) },
    { title: 'Nests', search: (text) => (text === 'nest' ? fail('The nest is empty.') : []) },
    { title: 'Eggs', search: (text) => (text === 'nest' ? new Promise(() => {}) : []) },
  ],
  codeActions: [
    {
      title: 'Run',
      icon: new vscode.ThemeIcon('play'),
      languages: ['sql'],
      run: ({ code }) => marks.push(code),
    },
    { title: 'Sing', languages: ['birdsong'], run: () => fail('It is too dark to sing.') },
  ],
  grammars: contributedGrammars,
};

export function activate(context) {
  const provider = createProvider();
  const view = registerChatView(context, 'birds.chat', OPTIONS);
  const participant = vscode.chat.createChatParticipant('test.birds', (...args) => {
    // Copies without `invoke` go through VS Code, which then draws the calls.
    const tools = vscode.lm.tools.filter(({ name }) => name.startsWith('birds_'));
    return createHandler({ tools })(...args);
  });
  participant.followupProvider = followupProvider;
  context.subscriptions.push(
    participant,
    registerTools([query, change]),
    view.onDidReceiveFeedback(({ kind }) => marks.push(vscode.ChatResultFeedbackKind[kind])),
    vscode.commands.registerCommand('birds.mark', (value) =>
      marks.push(value instanceof vscode.Uri ? vscode.workspace.asRelativePath(value) : value),
    ),
    vscode.commands.registerCommand('birds.forbidden', () => marks.push('forbidden')),
    vscode.lm.registerLanguageModelChatProvider('fixture', provider),
  );

  serveCommands({
    ready() {},
    run: (...args) => run(...args).then(() => {}),
    ask: (prompt, command, files = []) =>
      view.ask(prompt, { command: command ?? undefined, attachments: files.map(inWorkspace) }),
    show: (options, files = []) =>
      view.show({
        ...options,
        attachments: [...(options.attachments ?? []), ...files.map(inWorkspace)],
      }),
    readProcessorTime: () => (process.cpuUsage().user + process.cpuUsage().system) / 1000,
    takeMarks: () => marks.splice(0),
    endSlowAnswer: () => slowAnswer.end(),
    async reset() {
      marks.length = 0;
      while (vscode.window.tabGroups.activeTabGroup.activeTab) {
        await run('workbench.action.revertAndCloseActiveEditor');
      }
    },
    readSavedDraft: () => openStore(context).get(`${getScopeKey(SCOPE)}values/draft`),
    /** Stores a chat that repeats the last turn, which the view opens after a reload. */
    async repeatLastTurn(count) {
      const list = new ChatList(context, SCOPE);
      const [last] = await list.read((await list.list())[0].id);
      const turns = [];
      while (turns.length < count) turns.push({ ...last, id: createExchangeId(turns.at(-1)) });
      await list.setValue('current', await list.fork(turns));
    },
    setModels: provider.setModels,
    setTheme: (name) =>
      vscode.workspace.getConfiguration().update('workbench.colorTheme', name, true),
    async select(file, ...range) {
      const editor = await vscode.window.showTextDocument(inWorkspace(file));
      editor.selection = new vscode.Selection(...range);
    },
    readEditor() {
      const editor = vscode.window.activeTextEditor;
      const file = editor && vscode.workspace.asRelativePath(editor.document.uri);
      return editor && `${file}:${editor.selection.start.line + 1}`;
    },
    readDocument() {
      const document = vscode.window.activeTextEditor?.document;
      return document && { language: document.languageId, end: document.getText().slice(-5000) };
    },
  });
}
