// The life of a call: pending, perhaps edited or allowed, perhaps running, ended, and closed.
import {
  omitUndefined,
  type CallEnd,
  type RecordedCall,
  type RecordedRound,
} from '../../record/format';
import { describeRuns, toSkipped, UNFINISHED, WAITING, withEarlierRuns } from '../../record/runs';
import { withoutTexts } from '../../record/shrink';
import { hash } from '../../util/hash';
import type { Decided, Validation } from './events';
import type { OpenCall, OpenRound } from './TurnState';

const WITHHELD = 'The result was withheld, as the turn moved on before it could be checked.';

/** Why a round closes before all its calls have ended. */
export type Unfinished = 'skipped' | 'cancelled' | 'waiting' | 'interrupted';

/** Who gives the grant when a person allows a call in `$ask`, and no state has asked. */
export const ASKED_BY_TURN = '$dialog';
/** Stands for the input of a grant that a run has used up. */
const SPENT = -1;

/** A grant names the input that it is for, so any edit leaves it behind. */
export const grant = (call: OpenCall, by: string): OpenCall => ({
  ...call,
  grants: { ...call.grants, [by]: hash(call.input) },
});

export function spendGrants(call: OpenCall): OpenCall {
  const spent = Object.entries(call.grants ?? {}).map(([by, input]) => [by, input && SPENT]);
  return { ...call, grants: Object.fromEntries(spent) as OpenCall['grants'] };
}

/** For each grant, whether it is for the call's present input. */
export const checkGrants = ({ grants = {}, input }: OpenCall): boolean[] =>
  Object.values(grants).flatMap((granted) => (granted === null ? [] : granted === hash(input)));

export const isAllowed = (call: OpenCall): boolean => checkGrants(call).includes(true);

export const isConfirmed = ({ grants, input }: OpenCall): boolean =>
  !!grants && grants[ASKED_BY_TURN] === hash(input);

export function endCall(call: OpenCall, end: CallEnd, at: number): OpenCall {
  const { startedAt } = call;
  // A schema may refuse input only inside the tool's wrapper, and then the tool has not run.
  if (end.status === 'invalid') return { ...call, end, startedAt: undefined };
  const runs = call.record && end.status !== 'ok' ? describeRuns(call.record) : '';
  return {
    ...call,
    end: runs ? { ...end, result: `${end.result}\n${runs}` } : end,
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
  const { input, refusal, needsApproval, earlierRuns = call.earlierRuns } = validation;
  const checked = { ...call, refusal, needsApproval, earlierRuns };
  if (input === call.input) return checked;
  const repaired = withInput(checked, input);
  return call.grants?.[by] === hash(call.input) ? grant(repaired, by) : repaired;
}

export function decideCall(call: OpenCall, decision: Decided): OpenCall {
  const { state, allow, edit, answer, reject, rewrite, runKeys } = decision;
  const { id } = call;
  if (runKeys?.[id]) call = { ...call, runKey: runKeys[id] };
  if (edit?.[id] !== undefined) call = withInput(call, edit[id]);
  if (allow?.includes(id)) call = grant(call, state);
  else if (allow && call.refusal) call = { ...call, grants: { ...call.grants, [state]: null } };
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

function endUnfinished(call: OpenCall, why: Unfinished): CallEnd {
  if (call.startedAt !== undefined) {
    return { status: why === 'cancelled' ? why : 'unknown', result: UNFINISHED };
  }
  if (why === 'waiting') return WAITING;
  if (why !== 'interrupted') return { ...toSkipped(call), status: why };
  return { status: 'skipped', result: 'The call had not started when the turn was last saved.' };
}

/** A round as it may be shown or stored at this moment. */
export function closeRound(round: OpenRound, unfinished: Unfinished, at: number): RecordedRound {
  const close = (open: OpenCall): RecordedCall => {
    let call = withhold(open, round);
    if (!call.end) call = endCall(call, endUnfinished(call, unfinished), at);
    const { id, name, input, originalInput, duration, earlierRuns, record } = call;
    const allowed = isAllowed(call) || undefined;
    const end = { ...call.end! };
    // That a call which needs no approval has run twice is of no interest to a model.
    if (earlierRuns && (allowed || duration === undefined)) {
      end.result = withEarlierRuns(end.result, earlierRuns);
    }
    const more = { duration, allowed, earlierRuns, record };
    return omitUndefined({ id, name, input, originalInput, ...end, ...more });
  };
  const { step, text, model, usage } = round;
  return omitUndefined({ step, text, calls: round.calls.map(close), model, usage });
}
