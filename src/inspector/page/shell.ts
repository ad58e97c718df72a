import { SCRIPT, STYLE } from '../page.generated';
import { html, Html } from './html';

/** Escaping keeps text from becoming markup. This keeps a slip in that from running or loading anything. */
export const contentSecurityPolicy = (nonce: string): string =>
  `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; ` +
  `style-src 'unsafe-inline'; img-src data:; connect-src 'self'; frame-src 'self'; base-uri 'none'">`;

/**
 * The page, which its script fills with parts: those given here, or else those that it fetches.
 *
 * @param turn The id of the turn to show first.
 */
export function pageShell(turn: string, parts?: ReadonlyMap<string, Html>): string {
  const nonce = crypto.randomUUID();
  const templates = [...(parts ?? [])].map(
    ([path, part]) => html`<template data-part="${path}">${part}</template>`,
  );
  return html`<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">${new Html(contentSecurityPolicy(nonce))}
<link rel="icon" href="data:,"><title>Chat turn trace</title>${new Html(`<style>${STYLE}</style>`)}</head>
<body data-turn="${turn}" ${!parts && 'data-live'}>
<nav><h2 id="turns-label">Turns</h2><ol id="turns" role="listbox" tabindex="0" aria-labelledby="turns-label"></ol>
<p class="muted">Tab moves between the lists, and the arrow keys within one. ${!parts && 'Traces end when the window is closed or reloaded.'}</p></nav>
<header><p id="status" class="warning" role="status"></p><div id="summary"></div></header>
<details id="fold"><summary class="muted">Chart</summary><div id="chart"></div><p id="key" class="muted"></p></details>
<ol id="timeline" role="listbox" tabindex="0" aria-label="Timeline" autofocus></ol>
<main id="detail" tabindex="0"></main>
${templates}${new Html(`<script nonce="${nonce}">${SCRIPT}</script>`)}</body></html>`.toString();
}
