import type { AnyStateMachine, InspectionEvent } from 'xstate';

/** One transition that a turn took. */
export interface Transition {
  /** The state that was left, or `null` for the first transition. */
  from: string | null;
  /** The state that was entered. */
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

const eventName = (eventType: string): string => eventType || 'always';

/**
 * Reports the initial entry, which XState has no microstep for, and returns an inspection callback
 * that reports every later transition before the actor of the new state starts.
 */
export function recordTransitions(
  machine: AnyStateMachine,
  report: (transition: Transition) => void,
): (event: InspectionEvent) => void {
  let last: Transition = {
    from: null,
    to: machine.config.initial as string,
    event: 'xstate.init',
    at: Date.now(),
  };
  report(last);

  return (event) => {
    if (event.type !== '@xstate.microstep') return;
    const taken = event._transitions[0];
    const to = taken?.target?.[0]?.key;
    if (!taken || !to) return;
    last = {
      from: last.to,
      to,
      event: eventName(taken.eventType),
      ...(taken.description && { guard: taken.description }),
      at: Math.max(last.at, Date.now()),
    };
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
      event: eventName(eventType),
      ...(description && { guard: description }),
    }));
  });
}
