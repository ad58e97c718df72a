import { createChart } from '../../../machines/chart';
import { ANCHORS, BUILT_IN_STATES } from '../../../machines/context';
import type { CustomNode } from '../../../machines/customStates';
import type { Transition } from '../../../machines/transitions';
import { toDiagram, type DiagramEdge } from '../diagram';

const ORDER =
  'start render request stream invokeTools rerender backoff done failed cancelled'.split(' ');

/** The guards of the edges that are drawn only once they are taken. */
const RARE = ['canRepair', 'isStale'];

export interface Flow {
  /** In the order of the flow, each custom one before the state that it stands before. */
  states: string[];
  /** The usual ways first, and then the others in the order in which they were first taken. */
  edges: DiagramEdge[];
}

/** What the page draws of a chart. All its edges would bury the path: each custom state has five. */
export function toFlow(states: readonly CustomNode[], path: readonly Transition[]): Flow {
  const places = new Map<string, string>(states.map(({ name, before }) => [name, before]));
  path.forEach(({ to }, step) => {
    if (!BUILT_IN_STATES.includes(to) && !places.has(to)) {
      places.set(to, placeAt(path, step, places));
    }
  });
  const chain = (anchor: string): string[] => [
    ...[...places.keys()].filter((name) => places.get(name) === anchor),
    anchor,
  ];
  const hasStart = path.some(({ to }) => to === 'start');

  const edges = new Map<string, DiagramEdge>();
  const edge = (from: string, to: string, label = ''): DiagramEdge => {
    const key = JSON.stringify([from, to]);
    if (!edges.has(key)) edges.set(key, { from, to, label, taken: 0 });
    return edges.get(key)!;
  };
  if (hasStart) edge('start', chain('render')[0]!);
  for (const { from, to, label } of toDiagram(createChart([])).edges) {
    if (RARE.includes(label) || `${from}${to}`.includes('$')) continue;
    edge(from, from === 'backoff' ? to : chain(to)[0]!, label);
  }
  for (const anchor of ORDER) chain(anchor).reduce((from, to) => (edge(from, to), to));
  // The ways between an author's states are their flow, so they are drawn from the start.
  for (const { name, redirects = [] } of states) {
    for (const to of redirects) if (places.has(to)) edge(name, to, 'redirects');
  }
  path.forEach(({ from, to, guard }, step) => {
    if (step) edge(path[step - 1]!.to, to, from === null ? 'resumed' : guard).taken++;
  });

  const drawn = ORDER.filter((one) => hasStart || one !== 'start').flatMap(chain);
  return { states: drawn, edges: [...edges.values()] };
}

/** A record doesn't say where a custom state stands, but the way into it or out of it does. */
function placeAt(path: readonly Transition[], step: number, places: Map<string, string>): string {
  const { from, event, guard } = path[step]!;
  if (event.startsWith('xstate.error')) return 'failed';
  if (from === 'render' || from === 'rerender') return 'request';
  if (from === 'stream') return guard === 'hasCalls' ? 'invokeTools' : 'done';
  if (from === 'invokeTools') return 'rerender';
  const shared = !guard && places.get(from!);
  const next = path.slice(step).find(({ to }) => BUILT_IN_STATES.includes(to));
  return shared || (ANCHORS.find((anchor) => anchor === next?.to) ?? 'render');
}
