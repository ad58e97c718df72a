// The page's document. Its script and style are built from the folder `browser`.
import vscode = require('vscode');
import { SCRIPT, STYLE } from './page.generated';

/**
 * Holds nothing from a user, a model or a tool, and can load nothing from anywhere.
 *
 * @param grammars The script that the option of that name gave.
 */
export function renderPage(grammars = ''): string {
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
<body>
<main></main>
<script nonce="${nonce}">${grammars}</script>
<script nonce="${nonce}">${SCRIPT}</script>
</body>
</html>`;
}
