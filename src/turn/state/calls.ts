// The life of a call: pending, perhaps edited, perhaps running, ended, and closed with its round.
import {
  omitUndefined,
  type CallEnd,
  type RecordedCall,
  type RecordedRound,
} from '../../record/format';
import { withoutTexts } from '../../record/shrink';
import { UNFINISHED } from '../../record/toolOutput';
import { hash } from '../../util/hash';
import type { Decided, Validation } from './events';
import { grant, isAllowed, passOver } from './grants';
import type { OpenCall, OpenRound } from './TurnState';

const WITHHELD = 'The result was withheld, as the turn moved on before it could be checked.';
const NOT_RUN = 'The call was not run.';

export type Unfinished = 'skipped' | 'cancelled';

export function endCall(call: OpenCall, end: CallEnd, at: number): OpenCall {
  const { startedAt } = call;
  // A schema may refuse input only inside the tool's wrapper, and then the tool has not run.
  if (end.status === 'invalid') return { ...call, end, startedAt: undefined };
  return {
    ...call,
    end,
    duration: startedAt === undefined ? startedAt : Math.max(0, at - startedAt),
  };
}

const withInput = (call: OpenCall, input: string): OpenCall => ({
  ...call,
  input,
  originalInput: call.originalInput ?? call.input,
});

/** @param by The state whose edit was checked. Its own grant covers the repairs of that edit. */
export function applyValidation(call: OpenCall, validation: Validation, by = ''): OpenCall {
  const { input, refusal, needsApproval } = validation;
  const checked = { ...call, refusal, needsApproval };
  if (input === call.input) return checked;
  const repaired = withInput(checked, input);
  return call.grants?.[by] === hash(call.input) ? grant(repaired, by) : repaired;
}

export function decideCall(call: OpenCall, decision: Decided): OpenCall {
  const { state, allow, edit, answer, reject, rewrite } = decision;
  const { id } = call;
  if (edit?.[id] !== undefined) call = withInput(call, edit[id]);
  if (allow?.includes(id)) call = grant(call, state);
  else if (allow && call.refusal) call = passOver(call, state);
  if (reject?.[id] !== undefined) {
    return { ...call, end: { status: 'rejected', result: `The call was rejected: ${reject[id]}` } };
  }
  if (answer?.[id]) return { ...call, end: { status: 'answered', ...answer[id] } };
  return rewrite?.[id] ? replaceResult(call, rewrite[id]) : call;
}

/** A sub-agent's own record holds its result too, and whatever that was made from. */
function replaceResult(call: OpenCall, output: Omit<CallEnd, 'status'>): OpenCall {
  const { status, result } = call.end ?? { status: 'cancelled' };
  const record = call.record && output.result !== result ? withoutTexts(call.record) : call.record;
  return { ...call, record, end: call.end && { status, ...output } };
}

/** Whether a call's result may not be shown or stored yet. */
export const isWithheld = (call: OpenCall, { unseenBy }: Pick<OpenRound, 'unseenBy'>): boolean =>
  unseenBy.length > 0 && call.startedAt !== undefined;

/** A call as it may be shown or stored while some states have not seen its round. */
export const withhold = (call: OpenCall, round: Pick<OpenRound, 'unseenBy'>): OpenCall =>
  isWithheld(call, round) ? replaceResult(call, { result: WITHHELD }) : call;

/** A round as it may be shown or stored at this moment. */
export function closeRound(round: OpenRound, unfinished: Unfinished, at: number): RecordedRound {
  const close = (open: OpenCall): RecordedCall => {
    const result = open.startedAt === undefined ? NOT_RUN : UNFINISHED;
    let call = withhold(open, round);
    if (!call.end) call = endCall(call, { status: unfinished, result }, at);
    const { id, name, input, originalInput, duration, record } = call;
    const allowed = isAllowed(call) ? (true as const) : undefined;
    return omitUndefined({
      id,
      name,
      input,
      originalInput,
      ...call.end!,
      duration,
      allowed,
      record,
    });
  };
  const { step, text, model, usage } = round;
  return omitUndefined({ step, text, calls: round.calls.map(close), model, usage });
}
