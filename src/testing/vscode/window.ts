import type * as vscode from 'vscode';
import { showTextDocument, tabGroups } from './editors';
import { ColorThemeKind } from './enums';
import { CancellationTokenSource, Disposable } from './events';
import { createOutputChannel } from './output';
import { state } from './state';

export enum ProgressLocation {
  SourceControl = 1,
  Window = 10,
  Notification = 15,
}

export enum QuickPickItemKind {
  Separator = -1,
  Default = 0,
}

type Button = string | vscode.MessageItem;
type Choice = string | vscode.QuickPickItem;

const isButton = (item?: Button | vscode.MessageOptions): item is Button =>
  typeof item === 'string' || (!!item && 'title' in item);

async function showMessage(
  message: string,
  ...rest: (Button | vscode.MessageOptions)[]
): Promise<Button | undefined> {
  const { detail } = (isButton(rest[0]) ? undefined : rest[0]) ?? {};
  const buttons = rest.filter(isButton);
  const items = buttons.map((button) => (typeof button === 'string' ? button : button.title));
  const answer = await state.answerDialog({ message, detail, items });
  return buttons[items.indexOf(answer!)] ?? answer;
}

async function showQuickPick(
  offered: readonly Choice[] | Thenable<readonly Choice[]>,
  { title, placeHolder, canPickMany }: vscode.QuickPickOptions = {},
): Promise<Choice | Choice[] | undefined> {
  const choices = (await offered).filter(
    (choice) => typeof choice === 'string' || Number(choice.kind) !== QuickPickItemKind.Separator,
  );
  const items = choices.map((choice) => (typeof choice === 'string' ? choice : choice.label));
  const answer = await state.answerDialog({ message: title ?? placeHolder ?? '', items });
  if (answer === undefined) return undefined;
  const picked = (canPickMany ? answer.split('\n').filter(Boolean) : [answer]).map((label) => {
    if (items.includes(label)) return choices[items.indexOf(label)]!;
    throw new Error(`The quick pick has no item "${label}". There are: ${items.join(', ')}.`);
  });
  return canPickMany ? picked : picked[0];
}

async function showInputBox(options: vscode.InputBoxOptions = {}): Promise<string | undefined> {
  const message = options.prompt ?? options.title ?? options.placeHolder ?? '';
  const text = await state.answerDialog({ message, detail: options.value, items: [] });
  const problem = text !== undefined && (await options.validateInput?.(text));
  // VS Code would keep the box open, and the test would hang. Milder severities than 3 pass.
  if (problem && (typeof problem === 'string' || problem.severity === 3)) {
    const reason = typeof problem === 'string' ? problem : problem.message;
    throw new Error(`The input box does not accept "${text}": ${reason}`);
  }
  return text;
}

async function withProgress<T>(
  { title }: vscode.ProgressOptions,
  task: (progress: vscode.Progress<{ message?: string }>, token: vscode.CancellationToken) => T,
): Promise<T> {
  const report = ({ message }: { message?: string }) =>
    void (message && state.progress.push(message));
  report({ message: title });
  return task({ report }, new CancellationTokenSource().token);
}

const neverFires = (): Disposable => new Disposable();

export const window = {
  showInformationMessage: showMessage,
  showWarningMessage: showMessage,
  showErrorMessage: showMessage,
  showQuickPick,
  showInputBox,
  withProgress,
  createOutputChannel,
  showTextDocument,
  tabGroups,
  activeColorTheme: { kind: ColorThemeKind.Dark },
  // A view listens for these. The stand-in has no user who would cause them.
  onDidChangeActiveColorTheme: neverFires,
  onDidChangeActiveTextEditor: neverFires,
  onDidChangeTextEditorSelection: neverFires,
  onDidChangeWindowState: neverFires,

  /** The provider is called by `host.openView`. */
  registerWebviewViewProvider(id: string, provider: vscode.WebviewViewProvider): Disposable {
    state.views.set(id, provider);
    return new Disposable(() => state.views.get(id) === provider && state.views.delete(id));
  },

  get activeTextEditor(): vscode.TextEditor | undefined {
    return state.activeEditor;
  },

  set activeTextEditor(editor: vscode.TextEditor | undefined) {
    state.activeEditor = editor;
  },
};
