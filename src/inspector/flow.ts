import { createChart } from '../../machines/chart';
import { ANCHORS, BUILT_IN_STATES, isFinal } from '../../machines/context';
import type { CustomNode } from '../../machines/customStates';
import type { Transition } from '../../machines/transitions';
import { getOrCreate } from '../util/collections';
import { toDiagram } from './mermaid';
import type { Flow } from './protocol';

const ROWS = [
  ['$resume', 'start', 'render', 'request', 'stream', 'invokeTools', 'rerender'],
  ['$rebuild', 'backoff', 'done', '$ask', '$paused', 'failed', 'cancelled'],
];

/** For each guard of the chart: a label for its edge, and why a step was taken. */
const GUARDS = new Map<string | undefined, [label: string, reason: string]>([
  ['hasCalls', ['calls', 'the model called tools']],
  ['canRetry', ['retry', 'the request failed in a way that may pass']],
  ['canRepair', ['repair', 'the request failed, and a changed one may succeed']],
  ['isModelFault', ['failed', 'the model failed, and no retry or repair was left']],
  ['isStale', ['changed', 'the prompt has changed since it was built']],
  ['atRoundLimit', ['limit', 'the turn reached a limit']],
  ['redirectAtLimit', ['limit', 'it asked for another round, but the turn had reached a limit']],
  ['gotoAtLimit', ['limit', 'it asked for another state, but the turn had reached a limit']],
  ['redirects', ['goto', 'it asked to go here']],
  ['goto', ['', 'the turn goes on here']],
  ['asks', ['ask', 'it needs an answer from a person']],
  ['pauses', ['pause', 'it paused to ask a person']],
  ['ends', ['end', 'it ended the turn']],
]);

/** How the turn came to a step, in words that can follow its number. */
export function describeTransition({ from, event, guard }: Transition, step: number): string {
  if (from === null) return step ? 'where the turn goes on' : 'where the turn starts';
  const reason =
    (event === 'cancel' && 'the turn was stopped') ||
    (event === 'timeUp' && 'the time was up') ||
    GUARDS.get(guard)?.[1] ||
    (event.startsWith('xstate.error') && 'that step failed');
  return reason ? `after ${from}, because ${reason}` : `after ${from}`;
}

/** The states and edges that the page draws. Rare ones are left out until the turn takes them. */
export function toFlow(states: readonly CustomNode[], path: readonly Transition[]): Flow {
  const builtIn = ROWS.flat();
  /** For each custom state, the built-in one that it stands before. */
  const places = new Map<string, string>(states.map(({ name, before }) => [name, before]));
  path.forEach(({ to }, step) => {
    if (!builtIn.includes(to) && !places.has(to)) places.set(to, placeAt(path, step, places));
  });
  const chain = (anchor: string): string[] => [
    ...[...places.keys()].filter((name) => places.get(name) === anchor),
    anchor,
  ];
  const isDrawn = (state: string): boolean =>
    !/^(\$|start$)/.test(state) || path.some(({ to }) => to === state);

  const edges = new Map<string, Flow['edges'][number]>();
  const edge = (from: string, to: string, guard?: string) => {
    const label = GUARDS.get(guard)?.[0] ?? '';
    return getOrCreate(edges, JSON.stringify([from, to]), () => ({ from, to, label, taken: 0 }));
  };
  for (const { from, to, guard } of toDiagram(createChart([])).edges) {
    if (from.startsWith('$') || to.startsWith('$')) continue;
    edge(from, from === 'backoff' ? to : chain(to)[0]!, guard);
  }
  for (const anchor of builtIn) chain(anchor).reduce((from, to) => (edge(from, to), to));
  // The ways between an author's states are their flow, so they are drawn from the start.
  for (const { name, redirects = [] } of states) {
    for (const to of redirects) if (places.has(to)) edge(name, to, 'redirects');
  }
  path.slice(1).forEach(({ to, guard }, before) => edge(path[before]!.to, to, guard).taken++);

  const describe = (name: string) => ({ name, isCustom: places.has(name), isFinal: isFinal(name) });
  const rows = ROWS.map((row) => row.filter(isDrawn).flatMap(chain).map(describe));
  return { rows, edges: [...edges.values()] };
}

/** A record doesn't say where a custom state stands, but the way into it or out of it does. */
function placeAt(path: readonly Transition[], step: number, places: Map<string, string>): string {
  const { from, event, guard } = path[step]!;
  if (event.startsWith('xstate.error')) return 'failed';
  if (from === 'render' || from === 'rerender') return 'request';
  if (from === 'stream') return guard === 'hasCalls' ? 'invokeTools' : 'done';
  if (from === 'invokeTools') return 'rerender';
  const shared = !guard && places.get(from!);
  const next = path.slice(step).find(({ to }) => BUILT_IN_STATES.includes(to) && to[0] !== '$');
  return shared || (ANCHORS.find((anchor) => anchor === next?.to) ?? 'render');
}
