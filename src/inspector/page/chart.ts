import { BUILT_IN_STATES, isFinal } from '../../../machines/context';
import type { CustomNode } from '../../../machines/customStates';
import type { Transition } from '../../../machines/transitions';
import { toFlow } from './flow';
import { html, type Html } from './html';
import { HEIGHT, MAX_NAME, NODE_HEIGHT, placeStates, routeEdge } from './layout';
import { labelGuard } from './reasons';

/** Below this scale its text cannot be read, so it scrolls instead. */
const MIN_SCALE = 0.8;

const classes = (flags: Record<string, boolean>): string =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(' ');

/** The statechart as SVG, with the states and edges that the turn has used marked. */
export function chartSvg(
  custom: readonly CustomNode[],
  path: readonly Transition[],
  running: boolean,
): Html {
  const flow = toFlow(custom, path);
  const split = flow.states.indexOf('backoff');
  const { boxes: places, width } = placeStates(
    [flow.states.slice(0, split), flow.states.slice(split)],
    (state, next) =>
      labelGuard(flow.edges.find(({ from, to }) => from === state && to === next)?.label).length *
      6,
  );
  const visited = new Set(path.map(({ to }) => to));

  const boxes = flow.states.map((state, index) => {
    const { x, y, width } = places.get(state)!;
    const kinds = classes({
      state: true,
      visited: visited.has(state),
      live: running && state === path.at(-1)?.to,
      custom: !BUILT_IN_STATES.includes(state),
      final: isFinal(state),
    });
    return html`<g class="${kinds}" data-state="${state}" transform="translate(${x} ${y})">
${!index && html`<path class="entry" d="M${-width / 2 - 18} 0h18"/>`}
<rect x="${-width / 2}" y="${-NODE_HEIGHT / 2}" width="${width}" height="${NODE_HEIGHT}"/>
<text>${state.slice(0, MAX_NAME)}</text></g>`;
  });
  // The path taken lies over the other edges, and the labels over all of them.
  const edges = flow.edges
    .toSorted((a, b) => Math.sign(a.taken) - Math.sign(b.taken))
    .map(({ from, to, label, taken }) => {
      const { path: line, x, y } = routeEdge(places.get(from)!, places.get(to)!);
      const text = [taken && labelGuard(label), taken > 1 && `×${taken}`]
        .filter(Boolean)
        .join('\u2009');
      const group = (content: Html): Html =>
        html`<g class="edge${taken > 0 && ' taken'}" data-from="${from}" data-to="${to}">${content}</g>`;
      return [
        group(html`<title>${from} → ${to} ${labelGuard(label)}</title><path d="${line}"/>`),
        !!text && group(html`<text x="${x}" y="${y}">${text}</text>`),
      ];
    });

  return html`<svg viewBox="0 0 ${width} ${HEIGHT}" role="img" aria-label="Statechart"
style="max-width:${width}px;min-width:${width * MIN_SCALE}px">
<marker id="arrow" refX="7" refY="3.5" markerWidth="7" markerHeight="7" markerUnits="userSpaceOnUse" orient="auto">
<path d="M0 0L7 3.5L0 7z" fill="context-stroke"/></marker>
${boxes}${edges.map(([line]) => line)}${edges.map(([, label]) => label)}</svg>`;
}
