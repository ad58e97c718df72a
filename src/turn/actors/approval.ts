import type { OpenCall } from '../../state/TurnState';
import type { CallEnd } from '../../record/format';
import type { CustomState } from '../../customStates/defineState';
import { stateFault } from './faults';
import { viewOfCall, type ViewDeps } from './view';

export interface ApprovalDeps extends ViewDeps {
  options: { states?: readonly CustomState[] };
}

/**
 * Refuses a call that needs a state's approval and never had it: one that a later state made valid,
 * or made into a call of that kind, after the state had had its look.
 */
export function lacksApproval(turn: ApprovalDeps, call: OpenCall): CallEnd | undefined {
  const { states = [] } = turn.options;
  if (!call.changedBy || turn.tools.current.has(call.name)) return undefined;
  const earlier = states.slice(
    0,
    Math.max(
      0,
      states.findIndex(({ name }) => name === call.changedBy),
    ),
  );
  const unasked = earlier.find(
    (state) => !call.allowedBy?.includes(state.name) && needs(turn, state, call),
  );
  if (!unasked) return undefined;
  turn.store.note(
    `The call ${call.id} did not run: "${call.changedBy}" changed it after "${unasked.name}". Put that state last.`,
  );
  return {
    status: 'rejected',
    result: 'The call was rejected: it needs approval, and nobody was asked.',
  };
}

function needs(turn: ApprovalDeps, { name, approves }: CustomState, call: OpenCall): boolean {
  // A state that wraps another's `run` has no `approves`, and is known only by its `allow`.
  if (!approves) return !!call.passedOverBy?.includes(name);
  try {
    return typeof approves === 'function'
      ? approves(viewOfCall(turn, call))
      : !!approves?.includes(call.name);
  } catch (error) {
    throw stateFault(name, error, ' in "approves"');
  }
}
