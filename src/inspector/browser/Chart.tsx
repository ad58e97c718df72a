// A turn's chart is a loop with some ways out, so it is laid out in two rows: the loop above, and
// the rest below. That needs no layout engine, which every author's bundle would have to carry.
import { compact } from '../../util/collections';
import type { Flow, PageTurn } from '../protocol';

/** Of the box of a state. */
const HEIGHT = 28;
/** The middle of each row. Arcs run above the first and below the second. */
const ROW_Y = [62, 150];
const MAX_NAME = 40;

type Box = Flow['rows'][number][number] & Record<'x' | 'y' | 'width' | 'column', number>;

function placeStates({ rows, edges }: Flow): Map<string, Box> {
  const boxes = new Map<string, Box>();
  rows.forEach((states, row) => {
    // Most ways into the second row start at `request` or `stream`.
    let left = row ? boxes.get('request')!.x : 8;
    states.forEach((state, column) => {
      const width = 22 + Math.min(state.name.length, MAX_NAME) * 7.4;
      boxes.set(state.name, { ...state, x: left + width / 2, y: ROW_Y[row]!, width, column });
      const onward = edges.find(
        ({ from, to }) => from === state.name && to === states[column + 1]?.name,
      );
      left += width + 30 + 6 * (onward?.label.length ?? 0);
    });
  });
  return boxes;
}

/** The SVG path of an edge, and the place of its label. */
function routeEdge(from: Box, to: Box): { d: string; x: number; y: number } {
  const down = Math.sign(to.y - from.y);
  if (!down && to.column === from.column + 1) {
    const [start, end] = [from.x + from.width / 2, to.x - to.width / 2];
    return { d: `M${start} ${from.y}H${end}`, x: (start + end) / 2 - 2, y: from.y - 9 };
  }
  // The farther an edge goes, the nearer to a corner it leaves, so that edges don't share an end.
  const lean = Math.max(-18, Math.min(18, (to.x - from.x) / 16));
  const [x1, x2] = [from.x + lean + (down || -1) * 5, to.x - lean + (down || 1) * 5];
  const leaves = down || (from.y === ROW_Y[0] ? -1 : 1);
  const y1 = from.y + (leaves * HEIGHT) / 2;
  const y2 = down ? to.y - (down * HEIGHT) / 2 : y1;
  const rise = Math.min(leaves < 0 ? 54 : 34, 18 + Math.abs(to.x - from.x) / 18);
  const bend = down ? (y1 + y2) / 2 : y1 + leaves * rise;
  const d = `M${x1} ${y1}C${x1} ${bend} ${x2} ${bend} ${x2} ${y2}`;
  return { d, x: (x1 + x2) / 2, y: (y1 + y2) / 8 + bend * 0.75 };
}

/** The statechart, with the states and edges that the turn has used marked. */
export function Chart({ turn, selected }: { turn: PageTurn; selected: number }) {
  const path = turn.steps.map(({ state }) => state);
  const boxes = placeStates(turn.chart);
  const width = Math.max(...[...boxes.values()].map((box) => box.x + box.width / 2)) + 8;
  const states = [...boxes.values()].map(({ name, x, y, width, isCustom, isFinal }) => {
    const classes = compact(
      'state',
      isCustom && 'custom',
      path.includes(name) && 'visited',
      name === path[selected] && 'selected',
      turn.isRunning && name === path.at(-1) && 'live',
    );
    return (
      <g class={classes.join(' ')} data-state={name} transform={`translate(${x} ${y})`}>
        <rect x={-width / 2} y={-HEIGHT / 2} width={width} height={HEIGHT} rx={isFinal ? 16 : 7} />
        <text>{name.slice(0, MAX_NAME)}</text>
      </g>
    );
  });
  // The path taken lies over the other edges.
  const sorted = turn.chart.edges.toSorted((a, b) => Math.sign(a.taken) - Math.sign(b.taken));
  const edges = sorted.map(({ from, to, label, taken }) => {
    const { d, x, y } = routeEdge(boxes.get(from)!, boxes.get(to)!);
    const isSelected = from === path[selected - 1] && to === path[selected];
    const classes = compact('edge', taken && 'taken', isSelected && 'selected');
    return (
      <g class={classes.join(' ')} data-from={from} data-to={to}>
        <path d={d} />
        <text x={x} y={y}>
          {compact(taken && label, taken > 1 && `×${taken}`).join(' ')}
        </text>
      </g>
    );
  });
  // Below four fifths of its size its text cannot be read, so it scrolls instead.
  const style = { maxWidth: `${width}px`, minWidth: `${width * 0.8}px` };
  return (
    <div id="chart">
      <svg viewBox={`0 0 ${width} 196`} role="img" aria-label="Statechart" style={style}>
        <marker id="arrow" refX="7" refY="3.5" markerUnits="userSpaceOnUse" orient="auto">
          <path d="M0 0L7 3.5L0 7z" fill="context-stroke" />
        </marker>
        {states}
        {edges}
      </svg>
      <p id="key" class="muted">
        Dashed states are custom. Rare states and transitions are drawn only once taken.
      </p>
    </div>
  );
}
