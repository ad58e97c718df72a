import type { RecordedCall } from '../../record/format';
import { isWithheld } from '../state/calls';
import { getCall, type TurnState } from '../state/TurnState';
import type { Observer } from '../state/TurnStore';

export type EndedCall = Omit<RecordedCall, 'allowed'>;

/**
 * Reports each call's result once, as soon as it may be shown: when the tool returns, or when the
 * round closes if a state must redact it first, or if no tool made it.
 *
 * @param start The turn as it begins. The results that a resumed one has were reported before.
 * @param report `unfinished` means that the round closed before the call had a result.
 */
export function watchResults(
  { open }: TurnState,
  report: (call: EndedCall, unfinished: boolean) => void,
): Observer {
  const earlier = open ? open.calls.filter((call) => call.end && !isWithheld(call, open)) : [];
  const reported = new Set(earlier.map(({ id }) => id));
  const reportOnce = (call: EndedCall, unfinished: boolean): void => {
    if (!reported.has(call.id)) report(call, unfinished);
    reported.add(call.id);
  };

  return (event, state, before) => {
    if (event.type === 'callEnded') {
      const call = getCall(state.open!, event.call);
      const ran = call.startedAt !== undefined;
      if (ran && !isWithheld(call, state.open!)) reportOnce({ ...call, ...call.end! }, false);
    } else if (before.open && before.open !== state.open) {
      const ends = state.rounds.length > before.rounds.length ? before.open.calls : [];
      ends.forEach(({ end }, i) => reportOnce(state.rounds[before.rounds.length]!.calls[i]!, !end));
    }
  };
}
