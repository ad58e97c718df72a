import type { AnyStateMachine } from 'xstate';
import { createChart } from '../../machines/chart';
import { EXITS_NOTE, toDiagram } from './diagram';

/**
 * A turn's chart as the text of a Mermaid state diagram.
 *
 * @param machine From `createTurnMachine`. Default: the chart with no custom states.
 * @example
 * const text = toMermaid(createTurnMachine({ states: [approveTools()] }));
 */
export function toMermaid(machine: AnyStateMachine = createChart([])): string {
  const { initial, states, edges } = toDiagram(machine);
  // Mermaid takes neither a hyphen, a dollar nor one of its keywords as an id.
  const needsAlias = (state: string): boolean =>
    /[-$]|^(state|note|end|as|class(Def)?|style|direction|default|scale|click|href)$/i.test(state);
  const id = (state: string): string => (needsAlias(state) ? `_${states.indexOf(state)}` : state);
  const lines = [
    'direction LR',
    ...states.filter(needsAlias).map((state) => `state "${state}" as ${id(state)}`),
    `[*] --> ${id(initial)}`,
    ...edges.map(({ from, to, label }) => `${id(from)} --> ${id(to)}${label && `: ${label}`}`),
    'done --> [*]',
    `note right of cancelled: ${EXITS_NOTE}`,
  ];
  return `stateDiagram-v2\n${lines.map((line) => `  ${line}\n`).join('')}`;
}
