import type { InspectionEvent, Observer } from 'xstate';

/** XState's standard inspection callback or observer. */
export type Inspector = ((event: InspectionEvent) => void) | Observer<InspectionEvent>;

/**
 * Keeps an inspector's faults to itself, and reports the first. XState lets an error from an
 * inspector bypass `onError`, which would leave the turn hanging.
 */
export function isolate(inspector: Inspector): (event: InspectionEvent) => void {
  let warned = false;
  const warn = (error: unknown): void => {
    if (!warned) console.warn('chat-turn-machine: the inspector threw; the turn goes on.', error);
    warned = true;
  };
  return (event) => {
    try {
      const returned: unknown =
        typeof inspector === 'function' ? inspector(event) : inspector.next?.(event);
      if (returned instanceof Promise) returned.catch(warn);
    } catch (error) {
      warn(error);
    }
  };
}
