import type { AnyStateMachine } from 'xstate';
import { EXITS } from '../../machines/context';
import { chartEdges } from '../../machines/transitions';

export interface DiagramEdge {
  from: string;
  to: string;
  /** The guard that leads this way, unless the way is also open without one. */
  label: string;
  /** How often the turn went this way. */
  taken: number;
}

interface Diagram {
  initial: string;
  states: string[];
  edges: DiagramEdge[];
}

export const EXITS_NOTE = 'Any state can end in cancelled, and any that does work in failed.';

/**
 * A chart as it is drawn, with one edge for each pair of states. The ways out to `failed` and
 * `cancelled` would bury the rest, so they are drawn only from `stream`.
 */
export function toDiagram(machine: AnyStateMachine): Diagram {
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

  const named = [...edges.values()].flatMap(({ from, to }) => [from, to]);
  const initial = machine.config.initial as string;
  return { initial, states: [...new Set([initial, ...named])], edges: [...edges.values()] };
}
