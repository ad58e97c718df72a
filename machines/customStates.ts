import { ANCHORS, BUILT_IN_STATES, isAnchor, type Place } from './context';
import { both, goto, invoking, recorded, straightTo, type Edge, type Route } from './setup';

/** What the chart needs to know of a custom state. */
export interface CustomNode {
  readonly name: string;
  /** The built-in state that it stands before. */
  readonly before: Place;
  /** Anchors, and the names of other custom states. */
  readonly redirects?: readonly string[];
  /** Only its presence matters here: the chart asks `TurnWork.applies` for its value. */
  readonly when?: unknown;
}

type StateConfig = ReturnType<typeof invoking> | { always: ReturnType<typeof recorded> };

interface Splice {
  /** The transitions that lead to a state, by way of the first custom state before it to apply. */
  to(target: string, route?: Route): Edge[];
  initial: string;
  states: Record<string, StateConfig>;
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
      const skip = { type: 'skip' as const, params: { state: name } };
      passed = { ...passed, actions: [...(passed.actions ?? []), skip] };
    }
    return [...edges, straightTo(target, passed)];
  };

  /** After a custom state, the way to `request` is through `$rebuild` if the prompt has changed. */
  const onwardTo: typeof to = (...args) =>
    to(...args).flatMap((edge) => {
      if (edge.target !== 'request') return edge;
      const guard = both(edge.guard, 'isStale');
      return [{ ...edge, guard, description: 'isStale', target: '$rebuild' }, edge];
    });

  /** The transitions for one of a state's `redirects`. */
  const redirect = (from: CustomNode, target: string): Edge[] => {
    const node = nodes.find(({ name }) => name === target);
    // A custom state is entered whatever its `when` says, as the decision has named it.
    const go = (route: Route): Edge[] =>
      node ? [straightTo(target, route)] : onwardTo(target, route);
    const params = { to: target };
    if (from.before === 'failed') return go({ ...goto(target), actions: ['countFallback'] });
    // Every loop holds a step that is not forward. Those count as rounds, so no loop is endless.
    const skipsAhead = node?.before === from.before && nodes.indexOf(node) > nodes.indexOf(from);
    if (target === 'done' || skipsAhead) {
      return go({ guard: { type: 'redirects', params: { ...params, isForward: true } } });
    }
    const edges = go({
      guard: { type: 'redirects', params },
      actions: ['countRound', 'noteBudget'],
    });
    // At the limit a flow ends. Its next state may be the very one that this step was to avoid.
    const stop: Route = { guard: { type: 'gotoAtLimit', params }, actions: ['endAtLimit'] };
    return node ? [...edges, straightTo('done', stop)] : edges;
  };

  const states: Splice['states'] = {};
  nodes.forEach((node, index) => {
    const { name, before, redirects = [] } = node;
    const loops = before !== 'failed' && redirects.some((to) => to !== 'done' && isAnchor(to));
    const onDone = [
      straightTo('done', { guard: 'ends', actions: ['endByState'] }),
      straightTo('$paused', { guard: 'pauses' }),
      straightTo('$ask', { guard: 'asks' }),
      ...redirects.flatMap((target) => redirect(node, target)),
      ...(loops
        ? onwardTo(before, { guard: 'redirectAtLimit', actions: ['endAtLimit'] }, index + 1)
        : []),
      ...onwardTo(before, {}, index + 1),
    ];
    states[name] = invoking(name, onDone);
  });

  // An initial transition cannot have a guard, so a choice of first state needs a state of its own.
  const first = to('render');
  if (first.length === 1) return { to, initial: first[0]!.target, states };
  return { to, initial: 'start', states: { start: { always: recorded(first) }, ...states } };
}

/**
 * Refuses states that would break the chart, or that could make it hang.
 *
 * @param isComplete False while a state is defined, as those that it redirects to may come later.
 */
export function checkStates(nodes: readonly CustomNode[], isComplete = true): void {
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
      const exists = isComplete
        ? nodes.some((node) => node.name === target && node.before !== 'failed')
        : typeof target === 'string' && !BUILT_IN_STATES.includes(target);
      if (!isAnchor(target) && !exists) {
        refuse(
          `"redirects" holds "${String(target)}", but may only hold ${anchors}, ` +
            'and the names of other states in "states" that do not stand before "failed".',
        );
      }
    }
  }
}
