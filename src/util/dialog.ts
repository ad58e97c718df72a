import vscode = require('vscode');

interface Document {
  name: string;
  text: string;
  language?: string;
}

/** Shows a text read-only. By default that is beside the active editor, which keeps the focus. */
export async function openInEditor(
  name: string,
  text: string,
  language?: string,
  options: vscode.TextDocumentShowOptions = {
    viewColumn: vscode.ViewColumn.Beside,
    preserveFocus: true,
  },
): Promise<void> {
  // A scheme has one provider in a window, and other extensions may have this library too.
  const scheme = `chat-text-${crypto.randomUUID()}`;
  const provider = vscode.workspace.registerTextDocumentContentProvider(scheme, {
    provideTextDocumentContent: () => text,
  });
  try {
    const path = `/${name.replace(/[^\p{L}\p{N}_-]/gu, '_')}`;
    const document = await vscode.workspace.openTextDocument(vscode.Uri.from({ scheme, path }));
    await vscode.window.showTextDocument(document, options);
    try {
      if (language) await vscode.languages.setTextDocumentLanguage(document, language);
    } catch {
      // VS Code doesn't know the language, so the text stays plain.
    }
  } finally {
    provider.dispose();
  }
}

/** An input box and a notification make links of markdown, command links too. */
export const withoutLinks = (text: string): string => text.replaceAll('](', '] (');

/**
 * Asks in a modal dialog. Its first button has the focus, so a space that the user was typing presses
 * it. That button therefore only opens the document, which holds all that the question is about.
 *
 * @returns The one of `buttons` that was pressed.
 */
export async function showDialog(dialog: {
  message: string;
  detail?: string;
  document: Document;
  buttons: readonly string[];
}): Promise<string | undefined> {
  const { message, detail, document, buttons } = dialog;
  const { showWarningMessage, showErrorMessage } = vscode.window;
  const show = vscode.l10n.t('Show in Editor');
  let pressed = await showWarningMessage(message, { modal: true, detail }, show, ...buttons);
  if (pressed === show) {
    await openInEditor(document.name, document.text, document.language);
    // A dialog would block the editor. Of the notifications, only an error stays until it is answered.
    pressed = await showErrorMessage(withoutLinks(message), ...buttons, vscode.l10n.t('Cancel'));
  }
  return buttons.find((button) => button === pressed);
}
