/** The page's style sheet. A webview's body has a class for its theme, which wins over the system's. */
export const STYLE = `
:root { color-scheme: light dark; }
body.vscode-light, body.vscode-high-contrast-light { color-scheme: light; }
body.vscode-dark, body.vscode-high-contrast:not(.vscode-high-contrast-light) { color-scheme: dark; }
body {
  --page: light-dark(#ffffff, #1b1d22); --panel: light-dark(#f5f6f8, #23262d);
  --line: light-dark(#d9dde3, #383d47); --text: light-dark(#1f2430, #dfe3ea);
  --muted: light-dark(#5d6675, #98a1b0); --accent: light-dark(#1a63d8, #6aa8ff);
  --tint: light-dark(#e4eefe, #223450); --good: light-dark(#16753c, #62cf8b);
  --warn: light-dark(#8f5a00, #e9b44c); --bad: light-dark(#bf2c2c, #ff8585);
  --mono: ui-monospace, 'SF Mono', Consolas, 'DejaVu Sans Mono', monospace;
  margin: 0; padding: 0; height: 100vh; background: var(--page); color: var(--text);
  font: 13px/1.5 system-ui, sans-serif; display: grid;
  grid-template: 'nav head head' auto 'nav chart chart' auto 'nav steps detail' minmax(0, 1fr)
    / 220px minmax(300px, 400px) minmax(0, 1fr);
}
* { box-sizing: border-box; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
h1, h2, h3, h4, p, ol, ul { margin: 0; padding: 0; }
ol, ul { list-style: none; }
h2 { font-size: 15px; } h3 { font-size: 13px; margin: 14px 0 6px; }
h4 { font-size: 11px; margin: 8px 0 2px; color: var(--muted); }
.muted { color: var(--muted); font-weight: 400; }
.warning { color: var(--warn); margin: 4px 0; overflow-wrap: anywhere; }
.gist, .name, h1, header a { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; min-width: 0; }
pre {
  font: 12px/1.5 var(--mono); margin: 0 0 4px; padding: 8px 10px; border-radius: 6px;
  background: var(--panel); white-space: pre-wrap; overflow-wrap: anywhere; max-height: 24em; overflow: auto;
}
figure { margin: 4px 0; }
img { display: block; min-width: 24px; max-width: min(100%, 240px); max-height: 160px; object-fit: contain; outline: 1px solid var(--line); }
a { color: var(--accent); }
.badge {
  font-size: 11px; font-weight: 600; padding: 0 7px; border-radius: 9px; white-space: nowrap;
  color: var(--warn); border: 1px solid currentColor;
}
[data-status=ok], [data-status=answered], [data-status=allowed] { color: var(--good); }
[data-status=running], [data-status=pending], [data-status=sub-agent], [data-status=summary],
[data-status=resumed], [data-status=continued], [data-status=model] { color: var(--accent); }
[data-status=failed], [data-status=error], [data-status=timeout], [data-status=invalid], [data-status=unavailable] { color: var(--bad); }

[role=listbox] { overflow: auto; }
[role=option] { display: flex; gap: 8px; align-items: center; padding: 3px 12px; cursor: pointer; }
[role=option]:hover { background: var(--line); }
[role=option][aria-selected] { background: var(--tint); box-shadow: inset 3px 0 var(--accent); }
nav {
  grid-area: nav; display: flex; flex-direction: column; min-height: 0;
  background: var(--panel); border-right: 1px solid var(--line);
}
nav > h2, nav > p { padding: 12px; } nav > p, #turns .muted, #turns .gist, #fold { font-size: 11px; }
#turns { flex: 1; } #turns li { padding-block: 7px; flex-wrap: wrap; gap: 2px 8px; } #turns .muted { flex: 1; }
.title { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; overflow-wrap: anywhere; }
.title, #turns .gist, #summary p { flex: 0 0 100%; min-width: 0; }
header { grid-area: head; padding: 10px 16px 0; min-width: 0; }
#status:not(:empty) { padding: 4px 10px; border: 1px solid; border-radius: 6px; }
#summary { display: flex; flex-wrap: wrap; gap: 0 10px; align-items: center; overflow-wrap: anywhere; }
h1 { font-size: 17px; max-width: calc(100% - 100px); } #summary p { display: flex; gap: 16px; }
#timeline { grid-area: steps; border-right: 1px solid var(--line); padding: 6px 0; }
.index { width: 2.2em; flex: none; text-align: right; color: var(--muted); font-size: 11px; }
.name { font-weight: 600; flex: none; max-width: 50%; } .gist { flex: 1; color: var(--muted); }
.marks { display: flex; flex-wrap: wrap; gap: 2px; justify-content: end; }
.time, .tokens { flex: none; width: 4.8em; text-align: right; font-variant-numeric: tabular-nums; font-size: 11px; }
.time { background: linear-gradient(var(--accent) 0 0) right bottom / calc(var(--share) * 100%) 2px no-repeat; }
#detail { grid-area: detail; overflow: auto; padding: 12px 16px 32px; overflow-wrap: anywhere; }
#detail > p { margin-bottom: 6px; }
.fault { border-left: 3px solid var(--bad); padding-left: 10px; margin-bottom: 10px; }
.call { border-top: 1px solid var(--line); margin-top: 12px; }

#fold { grid-area: chart; padding: 2px 16px 4px; border-bottom: 1px solid var(--line); min-width: 0; }
#chart { overflow: auto; font-size: 13px; } #chart svg { display: block; margin: auto; }
#chart text { text-anchor: middle; dominant-baseline: central; fill: var(--muted); }
.state rect { rx: 7px; fill: var(--page); stroke: var(--muted); stroke-opacity: 0.5; stroke-width: 1.2; }
.state.final rect { rx: 16px; } .state.custom rect { stroke-dasharray: 5 3; }
.state.visited rect { fill: var(--tint); stroke: var(--accent); stroke-opacity: 1; }
#chart .state.visited text { fill: var(--text); }
.state.selected rect { fill: var(--accent); } #chart .state.selected text { fill: var(--page); font-weight: 600; }
.state.live rect { stroke: var(--good); stroke-width: 4; animation: pulse 1s infinite alternate; }
@keyframes pulse { to { stroke-opacity: 0.3; } }
@media (prefers-reduced-motion) { .state.live rect { animation: none; } }
.edge path, .entry { fill: none; stroke: light-dark(#b4bbc6, #59616f); stroke-width: 1.1; marker-end: url(#arrow); }
.edge.taken path, .entry { stroke: var(--accent); stroke-width: 1.5; }
.edge.selected path { stroke-width: 3; }
.edge text { font-size: 11px; paint-order: stroke; stroke: var(--page); stroke-width: 5px; stroke-linejoin: round; }

[data-kind=tools] { --kind: #8a93a3; } [data-kind=guidance] { --kind: #2aa6b8; }
[data-kind=history] { --kind: #9a72e0; } [data-kind=prompt] { --kind: #e0719f; }
[data-kind=attachment] { --kind: #dd9a2b; } [data-kind=question] { --kind: #3aa864; }
[data-kind=round] { --kind: #4a8cf0; } [data-kind=closing] { --kind: #a8896a; }
.window { display: flex; height: 12px; border-radius: 6px; overflow: hidden; background: var(--panel); outline: 1px solid var(--line); }
.window i { background: var(--kind); min-width: 3px; }
.legend { display: flex; flex-wrap: wrap; gap: 0 14px; margin: 6px 0; font-size: 12px; }
.legend li::before { content: '■ '; color: var(--kind); }
summary { cursor: pointer; }
.message { border-left: 3px solid var(--kind); margin-bottom: 2px; padding-left: 8px; }
.message summary { display: flex; flex-wrap: wrap; gap: 0 8px; align-items: center; padding: 2px 0; }
.message summary::before { content: '▸'; color: var(--muted); } .message[open] summary::before { content: '▾'; }
.message b { width: 5.4em; flex: none; } .message .muted { min-width: 6.2em; flex: none; }
.message .gist { color: var(--text); } .message[open] .gist { visibility: hidden; }
.tracer { margin-top: 8px; }
iframe { width: 100%; height: 60vh; border: 1px solid var(--line); border-radius: 6px; }
@media (max-width: 860px) {
  body { grid-template: 'nav' auto 'head' auto 'chart' auto 'steps' 26vh 'detail' minmax(45vh, 1fr) / minmax(0, 1fr); }
  nav, #timeline { border-right: 0; border-bottom: 1px solid var(--line); }
  #chart { margin-inline: -12px; } nav { min-height: auto; } nav > h2, nav > p { display: none; }
  #turns { display: flex; flex: none; } #turns li { flex: 0 0 200px; min-width: 0; align-content: space-between; }
}
`;
