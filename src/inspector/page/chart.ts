import { graphlib, layout } from '@dagrejs/dagre';
import { BUILT_IN_STATES, EXITS, isFinal } from '../../../machines/context';
import type { Diagram, DiagramEdge } from '../diagram';
import { html, type Html } from './html';

interface Point {
  x: number;
  y: number;
}

const NODE_HEIGHT = 32;

/** The statechart as SVG, with the states and edges that the turn has used marked. */
export function chartSvg(diagram: Diagram, live?: string): Html {
  const { initial, states } = diagram;
  // Left unconnected, the exits sit under the first state, and the chart stays low.
  const edges = diagram.edges.filter(({ to, taken }) => taken || !EXITS.includes(to));
  const graph = new graphlib.Graph();
  graph.setGraph({ rankdir: 'LR', nodesep: 14, edgesep: 14, ranksep: 34, marginx: 24, marginy: 8 });
  // Numbers as ids, because the names in a stored record can be anything.
  const id = (state: string): string => `n${states.indexOf(state)}`;
  for (const state of states) {
    graph.setNode(id(state), { width: 26 + state.length * 7.4, height: NODE_HEIGHT });
  }
  for (const edge of edges) {
    // Room for a count is always kept, so that the chart holds still while a turn runs.
    const width = (edge.label.length + 4) * 5.6;
    const weight = EXITS.includes(edge.to) || [edge.from, edge.to].includes('backoff') ? 1 : 4;
    graph.setEdge(id(edge.from), id(edge.to), { width, height: 14, labelpos: 'c', weight });
  }
  layout(graph);

  const visited = new Set([initial, ...edges.filter((e) => e.taken).map((e) => e.to)]);
  const drawState = (state: string): Html => {
    const { x, y, width } = graph.node(id(state)) as Point & { width: number };
    const classes = [
      'state',
      visited.has(state) && 'visited',
      state === live && 'live',
      !BUILT_IN_STATES.includes(state) && 'custom',
      isFinal(state) && 'final',
    ];
    return html`
      <g
        class="${classes.filter(Boolean).join(' ')}"
        data-state="${state}"
        transform="translate(${x} ${y})"
      >
        ${state === initial && html`<path class="entry" d="M${-width / 2 - 20} 0 h20" />`}
        <rect x="${-width / 2}" y="${-NODE_HEIGHT / 2}" width="${width}" height="${NODE_HEIGHT}" />
        <text>${state}</text>
      </g>
    `;
  };
  const drawEdge = ({ from, to, label, taken }: DiagramEdge): Html => {
    const { points, x, y } = graph.edge(id(from), id(to)) as Point & { points: Point[] };
    const text = [label, taken > 1 && `×${taken}`].filter(Boolean).join(' ');
    return html`
      <g class="edge${taken ? ' taken' : ''}" data-from="${from}" data-to="${to}">
        <path d="${curve(points)}" />
        <text x="${x}" y="${y - 8}">${text}</text>
      </g>
    `;
  };

  const { width, height } = graph.graph() as { width: number; height: number };
  return html`
    <svg viewBox="0 0 ${width} ${height}" width="${width}" role="img" aria-label="Statechart">
      <marker
        id="arrow"
        viewBox="0 0 8 8"
        refX="8"
        refY="4"
        markerWidth="8"
        markerHeight="8"
        markerUnits="userSpaceOnUse"
        orient="auto"
      >
        <path d="M0 0L8 4L0 8z" fill="context-stroke" />
      </marker>
      ${edges.map(drawEdge)} ${states.map(drawState)}
    </svg>
  `;
}

/** A smooth line from the first point to the last, pulled towards those between. */
function curve(points: Point[]): string {
  const at = ({ x, y }: Point): string => `${x.toFixed(1)} ${y.toFixed(1)}`;
  const bends = points.slice(1, -1).map((point, i, { length }) => {
    const next = points[i + 2]!;
    const end = i === length - 1 ? next : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return `Q${at(point)} ${at(end)}`;
  });
  return `M${at(points[0]!)}${bends.join('') || `L${at(points.at(-1)!)}`}`;
}
