import type { ActorFailure } from '../../machines/context';
import type { Fault } from '../journal/TurnState';
import { diagnose } from '../model/faults';
import { messageOf } from '../text/errors';
import type { Turn } from './Turn';

/** Carries what was thrown out of an actor, with what it means. */
export class Faulted extends Error {
  constructor(
    override readonly cause: unknown,
    readonly fault: Fault,
  ) {
    super(fault.message);
  }
}

export const faultOf = (origin: Fault['origin'], error: unknown): Faulted =>
  new Faulted(error, { origin, kind: 'other', message: messageOf(error) });

/** Classifies an error that came out of the model. */
export function modelFault(turn: Turn, error: unknown): Faulted {
  const { kind, advice, retry } = diagnose(error);
  const fault: Fault = { origin: 'model', kind, advice, message: messageOf(error) };
  // Once text is shown, a retry would show it twice.
  return new Faulted(error, kind === 'outage' && !turn.state.open ? { ...fault, retry } : fault);
}

/** Records what an actor threw. It can quote the prompt, so the chart learns only what to do. */
export function recordFault(turn: Turn, thrown: unknown): ActorFailure {
  if (turn.signal.aborted) return {};
  const { cause, fault } = thrown instanceof Faulted ? thrown : faultOf('author', thrown);
  turn.thrown = cause;
  turn.append({ type: 'faulted', fault });
  return { retryable: !!fault.retry, repairable: !!fault.repair };
}
