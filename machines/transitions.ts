import type { AnyStateMachine } from 'xstate';

/** One transition that a turn took. */
export interface Transition {
  /** The state that was left, or `null` for the first transition. */
  from: string | null;
  to: string;
  /** XState's event type, or `always` for an eventless transition. */
  event: string;
  /** The guard that gives the reason, such as `canRetry` or `atRoundLimit`. */
  guard?: string;
  /** Milliseconds since the epoch. It never decreases within a turn. */
  at: number;
}

/** One way from a state to another. */
interface ChartEdge {
  from: string;
  to: string;
  event: string;
  guard?: string;
}

const INIT = 'xstate.init';

/** An edge that the chart has taken, and the type of the event that it was handling. */
export interface Taken {
  to: string;
  event: string;
  guard?: string;
}

/**
 * Reports the initial entry, which is no edge, and returns the function that reports the others.
 *
 * @param pausedAt All times are later than this, since a link names its pause by a time.
 */
export function recordTransitions(
  machine: AnyStateMachine,
  report: (transition: Transition) => void,
  pausedAt = 0,
): (taken: Taken) => void {
  const to = machine.config.initial as string;
  let last: Transition = { from: null, to, event: INIT, at: Math.max(pausedAt + 1, Date.now()) };
  report(last);

  return ({ to, event, guard }) => {
    const at = Math.max(last.at, Date.now());
    last = { from: last.to, to, event: event === INIT ? 'always' : event, at };
    if (guard) last.guard = guard;
    report(last);
  };
}

/** Every transition that a chart can take. `xstate/graph` would leave out the eventless ones. */
export function chartEdges(machine: AnyStateMachine): ChartEdge[] {
  return Object.values(machine.states).flatMap((state) => {
    if (state.type === 'final') return [];
    const transitions = [
      ...(state.always ?? []),
      ...[...state.transitions.values(), ...machine.root.transitions.values()].flat(),
    ];
    return transitions.map(({ target, eventType, description }) => ({
      from: state.key,
      to: target![0]!.key,
      event: eventType || 'always',
      ...(description && { guard: description }),
    }));
  });
}
