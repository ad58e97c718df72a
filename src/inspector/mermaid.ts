import type { AnyStateMachine } from 'xstate';
import { createChart } from '../../machines/chart';
import { EXITS } from '../../machines/context';
import { chartEdges } from '../../machines/transitions';

/**
 * A chart as it is drawn: one edge for each pair of states, with a guard unless one way has none.
 * Nearly every state leads to `failed` and `cancelled`, so those edges are drawn only from `stream`.
 */
export function toDiagram(machine: AnyStateMachine) {
  const edges = new Map<string, { from: string; to: string; guard?: string }>();
  for (const { from, to, event, guard } of chartEdges(machine)) {
    if (event === 'timeUp' || (EXITS.includes(to) && from !== 'stream')) continue;
    const key = JSON.stringify([from, to]);
    if (!edges.has(key) || !guard) edges.set(key, { from, to, guard });
  }
  const named = [...edges.values()].flatMap(({ from, to }) => [from, to]);
  const initial = machine.config.initial as string;
  return { initial, states: [...new Set([initial, ...named])], edges: [...edges.values()] };
}

/**
 * A turn's chart as the text of a Mermaid state diagram.
 *
 * @param machine From `createTurnMachine`. Default: the chart with no custom states.
 * @example
 * const text = toMermaid(createTurnMachine({ states: [approveTools()] }));
 */
export function toMermaid(machine: AnyStateMachine = createChart([])): string {
  const { initial, states, edges } = toDiagram(machine);
  // Mermaid takes no hyphen, no dollar sign and none of its keywords as an id.
  const needsAlias = (state: string): boolean =>
    /[-$]|^(state|note|end|as|class(Def)?|style|direction|default|scale|click|href)$/i.test(state);
  const id = (state: string): string => (needsAlias(state) ? `_${states.indexOf(state)}` : state);
  const lines = [
    'direction LR',
    ...states.filter(needsAlias).map((state) => `state "${state}" as ${id(state)}`),
    `[*] --> ${id(initial)}`,
    ...edges.map(({ from, to, guard }) => `${id(from)} --> ${id(to)}${guard ? `: ${guard}` : ''}`),
    'done --> [*]',
    'note right of cancelled: Any state can end in cancelled, and any that does work in failed.',
  ];
  return `stateDiagram-v2\n${lines.map((line) => `  ${line}\n`).join('')}`;
}
