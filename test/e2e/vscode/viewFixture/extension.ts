// A chat view with two models, which say who they are and what they were sent.
import * as vscode from 'vscode';
import { Chat } from '../../../../src/hosts/Chat';
import { registerChatView } from '../../../../src/view';
import { serveCommands } from '../commandPort';
import { followupProvider, handler } from './handler';
import { MARKUP } from './samples';

const run = vscode.commands.executeCommand;

export function activate(context) {
  const marks = [];
  const changed = new vscode.EventEmitter();
  let names = ['Heron', 'Wren'];
  const view = registerChatView(context, 'birds.chat', { handler, followupProvider });
  context.subscriptions.push(
    vscode.commands.registerCommand('birds.mark', (value) =>
      marks.push(value instanceof vscode.Uri ? vscode.workspace.asRelativePath(value) : value),
    ),
    vscode.commands.registerCommand('birds.forbidden', () => marks.push('forbidden')),
    vscode.lm.registerLanguageModelChatProvider('fixture', {
      onDidChangeLanguageModelChatInformation: changed.event,
      provideLanguageModelChatInformation: () =>
        names.map((name, index) => ({
          id: name,
          name,
          family: name,
          version: '1',
          maxInputTokens: 20_000 - index,
          maxOutputTokens: 1000,
          capabilities: { toolCalling: true },
        })),
      async provideLanguageModelChatResponse(model, messages, _options, progress) {
        const texts = messages.map(({ content }) => content.map(({ value }) => value).join(''));
        const words = texts.join().match(/code word is \w+/g) ?? [];
        const text = texts.at(-1).includes('markup')
          ? MARKUP
          : `${model.name} was asked "${texts.at(-1)}", and saw: ${words.join(', ') || 'nothing'}.`;
        for (const word of text.split(/(?<= )/)) {
          progress.report(new vscode.LanguageModelTextPart(word));
          await new Promise((resolve) => setTimeout(resolve, 5));
        }
      },
      provideTokenCount: async (_model, text) => Math.ceil(JSON.stringify(text).length / 4),
    }),
  );

  const inWorkspace = (name) => vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, name);
  serveCommands({
    ready() {},
    run: (...args) => run(...args).then(() => {}),
    ask: (prompt, command, files = []) =>
      view.ask(prompt, { command: command ?? undefined, attachments: files.map(inWorkspace) }),
    readProcessorTime: () => (process.cpuUsage().user + process.cpuUsage().system) / 1000,
    takeMarks: () => marks.splice(0),
    setModels: (next) => ((names = next), changed.fire()),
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
    /** Stores a long chat, which the view finds after a reload. */
    async storeTurns(count) {
      const explain = (chat) => chat.send('How are birds counted?', { command: 'explain' });
      const earlier = new Chat(handler, { model: {} });
      for (let index = 1; index < count; index++) await explain(earlier);
      const storage = { store: context.workspaceState, scope: 'view', id: 'birds.chat' };
      await explain(new Chat(handler, { ...storage, model: {}, history: earlier.history }));
    },
  });
}
