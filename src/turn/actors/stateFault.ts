import type { TurnState } from '../state/TurnState';
import { getErrorMessage } from '../../util/errors';
import { Faulted } from './faults';

const HIDDEN = 'its error may quote a result that is yet to be redacted, so it is only the cause.';

/**
 * The fault for an error in a custom state's code. Its message is stored and shown.
 *
 * @param where The part of the state that threw, such as ` in "when"`.
 */
export function stateFault({ open }: TurnState, name: string, cause: unknown, where = ''): Faulted {
  const reason = open?.unseenBy.length ? HIDDEN : getErrorMessage(cause);
  const message = `The custom state "${name}" failed${where}: ${reason}`;
  return new Faulted(new Error(message, { cause }), { origin: 'state', kind: 'other', message });
}
