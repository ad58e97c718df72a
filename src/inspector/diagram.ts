import type { AnyStateMachine } from 'xstate';
import { EXITS } from '../../machines/context';
import { chartEdges, type Transition } from '../../machines/transitions';

export interface DiagramEdge {
  from: string;
  to: string;
  /** The guard that leads this way, unless the way is also open without one. */
  label: string;
  /** How often the turn went this way. */
  taken: number;
}

export interface Diagram {
  initial: string;
  states: string[];
  edges: DiagramEdge[];
}

export const EXITS_NOTE = 'Any state can end in cancelled, and any that does work in failed.';

/**
 * A chart as it is drawn, with one edge for each pair of states. The ways out to `failed` and
 * `cancelled` would bury the rest, so they are drawn only from `stream`, and where taken.
 */
export function toDiagram(machine: AnyStateMachine, path: readonly Transition[] = []): Diagram {
  const edges = new Map<string, DiagramEdge>();
  const edge = (from: string, to: string, label = ''): DiagramEdge => {
    const key = JSON.stringify([from, to]);
    const known = edges.get(key) ?? { from, to, label, taken: 0 };
    edges.set(key, known);
    return known;
  };
  for (const { from, to, event, guard = '' } of chartEdges(machine)) {
    if (event === 'timeUp') continue;
    if (EXITS.includes(to) && from !== 'stream') continue;
    const drawn = edge(from, to, guard);
    if (!guard) drawn.label = '';
  }
  // A stored record can hold states that the chart in hand doesn't.
  for (const { from, to, guard } of path) if (from !== null) edge(from, to, guard).taken++;

  const named = [...edges.values()].flatMap(({ from, to }) => [from, to]);
  const initial = path[0]?.to ?? (machine.config.initial as string);
  return { initial, states: [...new Set([initial, ...named])], edges: [...edges.values()] };
}
