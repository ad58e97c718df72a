import { ANCHORS, BUILT_IN_STATES, type Anchor, type Place } from './context';
import { both, invoking, recorded, type Edge } from './setup';

/** What the chart needs to know of a custom state. */
export interface CustomNode {
  readonly name: string;
  readonly before: Place;
  readonly redirects?: readonly Anchor[];
  /** Only its presence matters here: the chart asks `TurnWork.applies` for its value. */
  readonly when?: unknown;
}

type Route = Pick<Edge, 'guard' | 'actions'>;
type StateConfig =
  (ReturnType<typeof invoking> & { exit: 'noteStale' }) | { always: ReturnType<typeof recorded> };

interface Splice {
  /** The transitions that lead to a state, by way of the first custom state before it to apply. */
  to(target: string, route?: Route): Edge[];
  straightTo: typeof straightTo;
  initial: string;
  states: Record<string, StateConfig>;
}

/** One transition, named for its guard. */
function straightTo(target: string, route: Route = {}): Edge {
  const description = typeof route.guard === 'object' ? route.guard.type : route.guard;
  return { ...route, description, target };
}

/** Turns custom states into nodes of the chart, chained in array order before their anchors. */
export function spliceStates(nodes: readonly CustomNode[]): Splice {
  // The library's own states have names that no author can write.
  checkStates(nodes.filter(({ name }) => name?.[0] !== '$'));

  const to = (target: string, route: Route = {}, from = 0): Edge[] => {
    const edges: Edge[] = [];
    let passed = route;
    for (const { name, before, when } of nodes.slice(from)) {
      if (before !== target) continue;
      if (!when) return [...edges, straightTo(name, passed)];
      const guard = both(route.guard, { type: 'applies', params: { state: name } });
      edges.push({ ...straightTo(name, passed), guard });
      const passBy = { type: 'passBy' as const, params: { state: name } };
      passed = { ...passed, actions: [...(passed.actions ?? []), passBy] };
    }
    return [...edges, straightTo(target, passed)];
  };

  /** After a custom state, the way to `request` is through `rerender` if the prompt has changed. */
  const onwardTo: typeof to = (...args) =>
    to(...args).flatMap((edge) => {
      if (edge.target !== 'request') return edge;
      const guard = both(edge.guard, 'isStale');
      const actions = [...(edge.actions ?? []), 'keepShape' as const];
      return [{ guard, actions, description: 'isStale', target: 'rerender' }, edge];
    });

  const states: Splice['states'] = {};
  nodes.forEach(({ name, before, redirects = [] }, index) => {
    const redirect = (target: Anchor): Route =>
      before === 'failed'
        ? { guard: { type: 'rescues', params: { to: target } }, actions: ['countRescue'] }
        : {
            guard: { type: 'redirects', params: { to: target } },
            actions: target === 'done' ? [] : ['countRound', 'noteBudget'],
          };
    const loops = before !== 'failed' && redirects.some((target) => target !== 'done');
    const onDone = [
      straightTo('done', { guard: 'ends', actions: ['endByState'] }),
      straightTo('done', { guard: 'pauses' }),
      ...redirects.flatMap((target) => onwardTo(target, redirect(target))),
      ...(loops
        ? onwardTo(before, { guard: 'redirectAtLimit', actions: ['endAtLimit'] }, index + 1)
        : []),
      ...onwardTo(before, {}, index + 1),
    ];
    states[name] = { exit: 'noteStale', ...invoking(name, { onDone }) };
  });

  // An initial transition cannot have a guard, so a choice of first state needs a state of its own.
  const first = to('render');
  if (first.length === 1) return { to, straightTo, initial: first[0]!.target, states };
  return {
    to,
    straightTo,
    initial: 'start',
    states: { start: { always: recorded(first) }, ...states },
  };
}

/** Refuses states that would break the chart, or that could make it hang. */
export function checkStates(nodes: readonly CustomNode[]): void {
  const anchors = ANCHORS.join(', ');
  const seen = new Set<string>();
  for (const { name, before, redirects = [] } of nodes) {
    const refuse = (reason: string): never => {
      throw new TypeError(`Custom state "${String(name)}": ${reason}`);
    };
    // XState reads dots and `#` in a name as a path, and looks states up in a plain object.
    if (typeof name !== 'string' || !/^[a-z][\w-]*$/i.test(name)) {
      refuse('its name must start with a letter, and hold only letters, digits, "_" and "-".');
    }
    if (BUILT_IN_STATES.includes(name) || name in Object.prototype) {
      refuse('that name is reserved.');
    }
    if (seen.has(name)) refuse('two states have this name.');
    seen.add(name);
    if (before !== 'failed' && !ANCHORS.includes(before)) {
      refuse(`"before" is "${String(before)}", but must be one of ${anchors}, failed.`);
    }
    if (!Array.isArray(redirects)) refuse('"redirects" must be an array.');
    for (const target of redirects) {
      if (target === before || target === name) {
        refuse(`a redirect to "${target}" would lead straight back to this state, and could hang.`);
      }
      if (!ANCHORS.includes(target)) {
        refuse(`"redirects" holds "${String(target)}", but may only hold ${anchors}.`);
      }
    }
  }
}
