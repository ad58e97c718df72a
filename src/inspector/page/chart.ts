import { BUILT_IN_STATES, isFinal } from '../../../machines/context';
import type { CustomNode } from '../../../machines/customStates';
import type { Transition } from '../../../machines/transitions';
import { flowOf } from './flow';
import { html, type Html } from './html';
import { layOut, NODE_HEIGHT } from './layout';

/** Below this scale its text cannot be read, so it scrolls instead. */
const MIN_SCALE = 0.8;

const classes = (flags: Record<string, boolean>): string =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(' ');

/** The statechart as SVG, with the states and edges that the turn has used marked. */
export function chartSvg(
  states: readonly CustomNode[],
  path: readonly Transition[],
  running: boolean,
): Html {
  const { nodes, routes, width, height } = layOut(flowOf(states, path));
  const visited = new Set(path.map(({ to }) => to));

  const boxes = [...nodes].map(([state, { line, nth, x, y, width }]) => {
    const kinds = classes({
      state: true,
      visited: visited.has(state),
      live: running && state === path.at(-1)?.to,
      custom: !BUILT_IN_STATES.includes(state),
      final: isFinal(state),
    });
    return html`<g class="${kinds}" data-state="${state}" transform="translate(${x} ${y})">
${!line && !nth && html`<path class="entry" d="M${-width / 2 - 18} 0h18"/>`}
<rect x="${-width / 2}" y="${-NODE_HEIGHT / 2}" width="${width}" height="${NODE_HEIGHT}"/>
<text>${state.slice(0, 40)}</text></g>`;
  });
  // The path taken lies over the other edges, and the labels over all of them.
  const edges = routes
    .toSorted((a, b) => Math.sign(a.edge.taken) - Math.sign(b.edge.taken))
    .map(({ edge: { from, to, label, taken }, path, x, y, roomy }) => {
      const text = [roomy && taken && label, taken > 1 && `×${taken}`]
        .filter(Boolean)
        .join('\u2009');
      const group = (content: Html): Html =>
        html`<g class="edge${taken > 0 && ' taken'}" data-from="${from}" data-to="${to}">${content}</g>`;
      return [
        group(html`<title>${from} → ${to} ${label}</title><path d="${path}"/>`),
        !!text && group(html`<text x="${x}" y="${y}">${text}</text>`),
      ];
    });

  return html`<svg viewBox="0 0 ${width} ${height}" role="img" aria-label="Statechart"
style="max-width:${width}px;min-width:${width * MIN_SCALE}px">
<marker id="arrow" refX="7" refY="3.5" markerWidth="7" markerHeight="7" markerUnits="userSpaceOnUse" orient="auto">
<path d="M0 0L7 3.5L0 7z" fill="context-stroke"/></marker>
${boxes}${edges.map(([line]) => line)}${edges.map(([, label]) => label)}</svg>`;
}
