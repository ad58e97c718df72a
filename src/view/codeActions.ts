// The buttons on a block of code.
import vscode = require('vscode');
import type { ChatCodeAction } from './options';
import type { CodeAction } from './protocol';

/** What models write after a fence, where that is not VS Code's id of the language. */
function findLanguageId(name: string): string {
  type Language = { id: string; aliases?: string[]; extensions?: string[] };
  const languages = vscode.extensions.all.flatMap(
    ({ packageJSON }): Language[] => packageJSON.contributes?.languages ?? [],
  );
  const isNamed = ({ aliases = [], extensions = [] }: Language): boolean =>
    extensions.includes(`.${name}`) || aliases.some((alias) => alias?.toLowerCase() === name);
  return (languages.find(({ id }) => id === name) ?? languages.find(isNamed))?.id ?? name;
}

export async function openInEditor(content: string, language: string): Promise<void> {
  const document = await vscode.workspace.openTextDocument({
    content,
    language: findLanguageId(language) || 'plaintext',
  });
  await vscode.window.showTextDocument(document);
}

async function insertAtCursor(code: string): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) {
    throw new Error(vscode.l10n.t('Open a file, and put the cursor where it should go.'));
  }
  const isDone = await editor.edit((edit) => {
    for (const selection of editor.selections) edit.replace(selection, code);
  });
  if (!isDone) throw new Error(vscode.l10n.t('That file cannot be changed.'));
  await vscode.window.showTextDocument(editor.document, editor.viewColumn);
}

/** The author's actions, and then the view's own. */
export const listCodeActions = (authors: readonly ChatCodeAction[] = []): ChatCodeAction[] => [
  ...authors,
  {
    title: vscode.l10n.t('Insert at Cursor'),
    icon: { id: 'insert' },
    run: ({ code }) => insertAtCursor(code),
  },
  {
    title: vscode.l10n.t('Open in New Editor'),
    icon: { id: 'new-file' },
    run: ({ code, language }) => openInEditor(code, language),
  },
];

const listLanguages = ({ languages }: ChatCodeAction): string[] | undefined =>
  languages?.map((language) => language.toLowerCase());

export const describeCodeAction = (action: ChatCodeAction, index: number): CodeAction => ({
  label: action.title,
  icon: action.icon?.id,
  languages: listLanguages(action),
  action: `${index}`,
});

export const isForLanguage = (action: ChatCodeAction, language: string): boolean =>
  listLanguages(action)?.includes(language) ?? true;

/** Whether the markdown has these lines, in a row. In a list or a quote, each has a prefix there. */
export function containsCode(markdown: string, code: string): boolean {
  const flatten = (text: string): string => text.replace(/[\s>\0\ufffd]+/g, '');
  return flatten(markdown).includes(flatten(code));
}
