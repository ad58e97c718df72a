import type { AnyActorRef, AnyMachineSnapshot, AnyStateMachine, InspectionEvent } from 'xstate';
import { chartEdges } from '../../machines/transitions';

/**
 * An `inspect` callback that speaks the wire protocol of `@xstate/inspect`, which only runs with
 * XState 4. One bridge serves any number of turns.
 *
 * @param send Gets each message as JSON, to pass to the inspector's receiver.
 * @example
 * const inspect = createXStateInspectBridge((message) => socket.send(message));
 */
export function createXStateInspectBridge(
  send: (message: string) => void,
): (event: InspectionEvent) => void {
  const registered = new WeakSet<object>();
  return (inspected) => {
    if (inspected.type !== '@xstate.snapshot') return;
    const actor = inspected.actorRef as AnyActorRef;
    const snapshot = inspected.snapshot as AnyMachineSnapshot;
    if (actor.sessionId !== inspected.rootId) return;

    const post = (type: string, fields?: object): void =>
      send(JSON.stringify({ type: `service.${type}`, sessionId: actor.sessionId, ...fields }));
    const event = { type: inspected.event.type };
    const _event = { name: event.type, data: event, $$type: 'scxml', type: 'external' };
    const done = snapshot.status !== 'active';
    const { value, context, machine } = snapshot as Pick<AnyMachineSnapshot, 'machine'> &
      Record<'value' | 'context', unknown>;
    const state = JSON.stringify({ value, context, event, _event, done, changed: true });

    if (!registered.has(actor)) {
      registered.add(actor);
      post('register', { id: machine.id, machine: JSON.stringify(toVersion4(machine)), state });
    }
    post('event', { event: JSON.stringify(_event) });
    post('state', { state });
    if (done) post('stop');
  };
}

/** The chart as an XState 4 config, with every transition spelled out on its state. */
function toVersion4(machine: AnyStateMachine): object {
  const states: Record<string, { type?: string; on: Record<string, object[]> }> = {};
  for (const { key, type } of Object.values(machine.states)) {
    states[key] = { ...(type === 'final' && { type }), on: {} };
  }
  for (const { from, to, event, guard } of chartEdges(machine)) {
    (states[from]!.on[event] ??= []).push({ target: to, cond: guard });
  }
  return {
    id: machine.id,
    initial: machine.config.initial,
    predictableActionArguments: true,
    states,
  };
}
