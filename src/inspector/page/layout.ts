// A turn's chart is a loop with some ways out, so it is laid out in two rows: the loop above, and
// the rest below. That needs no layout engine, which every author's bundle would have to carry.

export const NODE_HEIGHT = 28;
export const MAX_NAME = 40;
/** The middle of each row, and the height of the chart. Arcs run above the first and below the second. */
const ROW_Y = [62, 150];
export const HEIGHT = 196;
const MARGIN = 20;
const MIN_GAP = 30;

export interface Box {
  x: number;
  y: number;
  width: number;
  row: number;
  column: number;
}

/** @param gapAfter The room that the label of the edge to a state's right neighbour needs. */
export function placeStates(
  rows: readonly (readonly string[])[],
  gapAfter: (state: string, next?: string) => number,
): { boxes: Map<string, Box>; width: number } {
  const boxes = new Map<string, Box>();
  let right = 0;
  rows.forEach((states, row) => {
    // Most ways into the second row start at `request` or `stream`.
    let left = row ? (boxes.get('request')?.x ?? MARGIN) : MARGIN;
    states.forEach((state, column) => {
      const width = 22 + Math.min(state.length, MAX_NAME) * 7.4;
      boxes.set(state, { x: left + width / 2, y: ROW_Y[row]!, width, row, column });
      right = Math.max(right, left + width);
      left += width + MIN_GAP + gapAfter(state, states[column + 1]);
    });
  });
  return { boxes, width: right + MARGIN };
}

/** The SVG path of an edge, and the place of its label. */
export function routeEdge(from: Box, to: Box): { path: string; x: number; y: number } {
  if (from.row === to.row && to.column === from.column + 1) {
    const [start, end] = [from.x + from.width / 2, to.x - to.width / 2];
    return { path: `M${start} ${from.y}H${end}`, x: (start + end) / 2 - 2, y: from.y - 9 };
  }
  // The farther an edge goes, the nearer to a corner it leaves, so that edges don't share an end.
  const distance = to.x - from.x;
  const lean = Math.max(-18, Math.min(18, distance / 16));
  const down = Math.sign(to.y - from.y);
  const [x1, x2] = [from.x + lean + (down || -1) * 5, to.x - lean + (down || 1) * 5];
  if (down) {
    const [y1, y2] = [from.y + (down * NODE_HEIGHT) / 2, to.y - (down * NODE_HEIGHT) / 2];
    const y = (y1 + y2) / 2;
    return { path: `M${x1} ${y1}C${x1} ${y} ${x2} ${y} ${x2} ${y2}`, x: (x1 + x2) / 2, y };
  }
  const outwards = from.row ? 0.6 : -1;
  const y = from.y + (Math.sign(outwards) * NODE_HEIGHT) / 2;
  const rise = outwards * Math.min(54, 18 + Math.abs(distance) / 18);
  const path = `M${x1} ${y}C${x1} ${y + rise} ${x2} ${y + rise} ${x2} ${y}`;
  return { path, x: (x1 + x2) / 2, y: y + rise * 0.75 };
}
