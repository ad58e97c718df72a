import type { DiagramEdge } from '../diagram';
import type { Flow } from './flow';

export const NODE_HEIGHT = 28;
const GAP = 34;
/** After `stream`, whose edge has a label. */
const WIDE_GAP = 76;
const MARGIN = 20;
const LANE = 15;
const CORNER = 6;
/** Arcs meet states on a grid, so that no two run on top of each other. */
const GRID = 11;
/** The heights of the bands for arcs: above the first line, between the two, and below the second. */
const BANDS = [58, 90, 26] as const;
const LINE_Y = [BANDS[0] + NODE_HEIGHT / 2, BANDS[0] + BANDS[1] + 1.5 * NODE_HEIGHT] as const;

interface Node {
  line: number;
  nth: number;
  /** Of its centre. */
  x: number;
  y: number;
  width: number;
}

interface Route {
  edge: DiagramEdge;
  path: string;
  /** Where its label goes, and whether there is room for more than a count. */
  x: number;
  y: number;
  roomy: boolean;
}

/** Places depend on the states alone, so the chart holds still while a turn adds edges. */
export function layOut({ lines, edges }: Flow): {
  nodes: Map<string, Node>;
  routes: Route[];
  width: number;
  height: number;
} {
  const nodes = new Map<string, Node>();
  const widthOf = (state: string): number => 2 * Math.ceil(11 + Math.min(state.length, 40) * 3.7);
  const roomOf = (state: string): number => widthOf(state) + (state === 'stream' ? WIDE_GAP : GAP);
  let end = 0;
  lines.forEach((states, line) => {
    // The second line starts under `request`, or as far to the left as keeps the chart narrow.
    const latest = states.reduce((x, state) => x - roomOf(state), end);
    let x = Math.max(MARGIN, line && Math.min(latest, nodes.get('request')!.x - 90));
    states.forEach((state, nth) => {
      const width = widthOf(state);
      nodes.set(state, { line, nth, x: x + width / 2, y: LINE_Y[line]!, width });
      x += roomOf(state);
    });
    end = Math.max(end, x);
  });

  // Each arc takes the first lane of its band that is free from end to end.
  const bands: [number, number][][][] = [[], [], []];
  const ports = bands.map(() => new Set<number>());
  const drawers = edges.map((edge): (() => Route) => {
    const [a, b] = [nodes.get(edge.from)!, nodes.get(edge.to)!];
    if (a.line === b.line && b.nth === a.nth + 1) {
      const [left, right] = [a.x + a.width / 2, b.x - b.width / 2];
      const path = `M${left} ${a.y}H${right}`;
      return () => ({
        edge,
        path,
        x: (left + right) / 2 - 3,
        y: a.y - 9,
        roomy: right - left > GAP,
      });
    }
    const band = a.line + b.line;
    const lanes = bands[band]!;
    const x1 = portOf(a, b.x, ports[band]!);
    const x2 = portOf(b, x1, ports[band]!);
    ports[band]!.add(x1).add(x2);
    const middle = (x1 + x2) / 2;
    const reach = Math.max(Math.abs(x1 - x2) / 2 + 2, 3 * edge.label.length + 8);
    const isFree = (spans: [number, number][]): boolean =>
      spans.every(([centre, half]) => Math.abs(centre - middle) >= half + reach);
    const lane = [...lanes, []].findIndex(isFree);
    (lanes[lane] ??= []).push([middle, reach]);

    return () => {
      const depth =
        (lane + 1) * Math.min(LANE, (BANDS[band]! - (band === 1 ? 13 : 7)) / lanes.length);
      const y = (band === 2 ? LINE_Y[1] : LINE_Y[0]) + (band ? 1 : -1) * (NODE_HEIGHT / 2 + depth);
      const bend = Math.sign(x2 - x1) * Math.min(CORNER, Math.abs(x2 - x1) / 2);
      const from = (node: Node, by: number): number => Math.sign(y - node.y) * by;
      const path =
        `M${x1} ${a.y + from(a, NODE_HEIGHT / 2)}V${y - from(a, CORNER)}Q${x1} ${y} ${x1 + bend} ${y}` +
        `H${x2 - bend}Q${x2} ${y} ${x2} ${y - from(b, CORNER)}V${b.y + from(b, NODE_HEIGHT / 2)}`;
      return { edge, path, x: middle, y, roomy: true };
    };
  });
  const height = LINE_Y[1] + NODE_HEIGHT / 2 + BANDS[2];
  return { nodes, routes: drawers.map((draw) => draw()), width: end - GAP + 4, height };
}

/** The free place on a state's side that is nearest to where an arc leads. */
function portOf({ x, width }: Node, towards: number, used: Set<number>): number {
  const free: number[] = [];
  const reach = width / 2 - CORNER;
  for (let at = Math.ceil((x - reach) / GRID) * GRID; at <= x + reach; at += GRID) {
    if (!used.has(at)) free.push(at);
  }
  return free.sort((a, b) => Math.abs(a - towards) - Math.abs(b - towards))[0] ?? x;
}
