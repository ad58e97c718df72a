import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from '@dagrejs/dagre';
import { BUILT_IN_STATES, isFinal } from '../../../machines/context';
import type { CustomNode } from '../../../machines/customStates';
import type { Transition } from '../../../machines/transitions';
import { toFlow, type Flow } from './flow';
import { html, type Html } from './html';
import { labelGuard } from './reasons';

/** Below this scale its text cannot be read, so it scrolls instead. */
const MIN_SCALE = 0.8;
const NODE_HEIGHT = 28;
const MAX_NAME = 40;

const classes = (flags: Record<string, boolean>): string =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(' ');

/** Nodes are known by their index, since a damaged record may have any name for a state. */
function layOut({ states, edges }: Flow): Graph<GraphLabel, NodeLabel, EdgeLabel> {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: 'LR', ranksep: 14, nodesep: 14, edgesep: 8, marginx: 20, marginy: 8 });
  states.forEach((state, index) => {
    const width = 22 + Math.min(state.length, MAX_NAME) * 7.4;
    graph.setNode(`${index}`, { width, height: NODE_HEIGHT });
  });
  for (const { from, to, label } of edges) {
    // There is always room for a count, so that the chart holds still while a turn goes round.
    const width = 20 + labelGuard(label).length * 6;
    const ends = { v: `${states.indexOf(from)}`, w: `${states.indexOf(to)}` };
    graph.setEdge(ends, { width, height: 10, labelpos: 'c' });
  }
  layout(graph);
  return graph;
}

/** A line through some points, with its corners rounded. */
function toPath(points: readonly { x: number; y: number }[]): string {
  const parts = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (!index || !next) return `${index ? 'L' : 'M'}${x} ${y}`;
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return parts.join('');
}

/** The statechart as SVG, with the states and edges that the turn has used marked. */
export function chartSvg(
  custom: readonly CustomNode[],
  path: readonly Transition[],
  running: boolean,
): Html {
  const flow = toFlow(custom, path);
  const graph = layOut(flow);
  const visited = new Set(path.map(({ to }) => to));

  const boxes = flow.states.map((state, index) => {
    const { x, y, width } = graph.node(`${index}`);
    const kinds = classes({
      state: true,
      visited: visited.has(state),
      live: running && state === path.at(-1)?.to,
      custom: !BUILT_IN_STATES.includes(state),
      final: isFinal(state),
    });
    return html`<g class="${kinds}" data-state="${state}" transform="translate(${x} ${y})">
${!index && html`<path class="entry" d="M${-width / 2 - 18} 0h18"/>`}
<rect x="${-width / 2}" y="${-NODE_HEIGHT / 2}" width="${width}" height="${NODE_HEIGHT}"/>
<text>${state.slice(0, MAX_NAME)}</text></g>`;
  });
  // The path taken lies over the other edges, and the labels over all of them.
  const edges = flow.edges
    .toSorted((a, b) => Math.sign(a.taken) - Math.sign(b.taken))
    .map(({ from, to, label, taken }) => {
      const {
        points = [],
        x,
        y,
      } = graph.edge(`${flow.states.indexOf(from)}`, `${flow.states.indexOf(to)}`);
      const text = [taken && labelGuard(label), taken > 1 && `×${taken}`]
        .filter(Boolean)
        .join('\u2009');
      const group = (content: Html): Html =>
        html`<g class="edge${taken > 0 && ' taken'}" data-from="${from}" data-to="${to}">${content}</g>`;
      return [
        group(
          html`<title>${from} → ${to} ${labelGuard(label)}</title><path d="${toPath(points)}"/>`,
        ),
        !!text && group(html`<text x="${x}" y="${y}">${text}</text>`),
      ];
    });

  const { width = 0, height = 0 } = graph.graph();
  return html`<svg viewBox="0 0 ${width} ${height}" role="img" aria-label="Statechart"
style="max-width:${width}px;min-width:${width * MIN_SCALE}px">
<marker id="arrow" refX="7" refY="3.5" markerWidth="7" markerHeight="7" markerUnits="userSpaceOnUse" orient="auto">
<path d="M0 0L7 3.5L0 7z" fill="context-stroke"/></marker>
${boxes}${edges.map(([line]) => line)}${edges.map(([, label]) => label)}</svg>`;
}
