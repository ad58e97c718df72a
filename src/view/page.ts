// The page's document and its words. Its script and style are built from the folder `browser`.
import vscode = require('vscode');
import { SCRIPT, STYLE } from './page.generated';
import type { Strings } from './protocol';

/** Holds nothing from a user, a model or a tool, and can load nothing from anywhere. */
export function renderPage(): string {
  const nonce = crypto.randomUUID();
  const policy =
    `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; ` +
    `font-src data:; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="${encodeURIComponent(vscode.env.language)}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style nonce="${nonce}">${STYLE}</style>
</head>
<body><main></main><script nonce="${nonce}">${SCRIPT}</script></body>
</html>`;
}

/** The page fills in each `{0}` that is left. */
export function translateStrings(title: string, hasCommands: boolean): Strings {
  return {
    answerPlaceholder: vscode.l10n.t('Type your answer'),
    attach: vscode.l10n.t('Attach a file'),
    attachSuggested: vscode.l10n.t('Attach {0}', '{0}'),
    chat: vscode.l10n.t('Chat with {0}', title),
    commands: vscode.l10n.t('Commands'),
    copied: vscode.l10n.t('Copied'),
    copy: vscode.l10n.t('Copy'),
    copyCode: vscode.l10n.t('Copy code'),
    input: vscode.l10n.t('Chat input. Enter sends, and Shift+Enter starts a new line.'),
    newChat: vscode.l10n.t('New Chat'),
    oneReference: vscode.l10n.t('Used 1 reference'),
    pickModel: vscode.l10n.t('Pick a model'),
    placeholder: hasCommands
      ? vscode.l10n.t('Ask, or type / for commands')
      : vscode.l10n.t('Ask {0}', title),
    references: vscode.l10n.t('Used {0} references', '{0}'),
    remove: vscode.l10n.t('Remove {0}', '{0}'),
    retry: vscode.l10n.t('Retry'),
    send: vscode.l10n.t('Send'),
    stop: vscode.l10n.t('Stop'),
    stopped: vscode.l10n.t('Stopped'),
    waiting: vscode.l10n.t('Waiting for your answer'),
    working: vscode.l10n.t('Working…'),
  };
}
