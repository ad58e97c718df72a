// The life of a call: pending, perhaps edited, perhaps running, ended, and closed with its round.
import type { CallEnd, RecordedCall, RecordedRound } from '../record/format';
import { UNFINISHED } from '../record/toolOutput';
import type { Decided } from './events';
import type { OpenCall, OpenRound } from './TurnState';

const WITHHELD = 'The result was withheld, as the turn moved on before it could be checked.';
const NOT_RUN = 'The call was not run.';

export function endCall(call: OpenCall, end: CallEnd, at: number): OpenCall {
  const { startedAt } = call;
  // A schema may refuse input only inside the tool's wrapper, and then the tool has not run.
  if (end.status === 'invalid') return { ...call, end, startedAt: undefined };
  return {
    ...call,
    end,
    ...(startedAt !== undefined && { duration: Math.max(0, at - startedAt) }),
  };
}

export const withInput = (call: OpenCall, input: string): OpenCall => ({
  ...call,
  input,
  originalInput: call.originalInput ?? call.input,
});

export function decideCall(call: OpenCall, { edit, answer, reject, rewrite }: Decided): OpenCall {
  const { id } = call;
  if (edit?.[id] !== undefined) call = withInput(call, edit[id]);
  if (reject?.[id] !== undefined) {
    return { ...call, end: { status: 'rejected', result: `The call was rejected: ${reject[id]}` } };
  }
  if (answer?.[id]) return { ...call, end: { status: 'answered', ...answer[id] } };
  if (rewrite?.[id]) return { ...call, end: { status: call.end!.status, ...rewrite[id] } };
  return call;
}

/** Whether a call's result may not be shown or stored yet. */
export const isWithheld = (call: OpenCall, { unseenBy }: OpenRound): boolean =>
  unseenBy.length > 0 && call.startedAt !== undefined;

/** A round as it may be shown or stored at this moment. */
export function closeRound(
  round: OpenRound,
  unfinished: 'skipped' | 'cancelled',
  at: number,
): RecordedRound {
  const close = (open: OpenCall): RecordedCall => {
    const ran = open.startedAt !== undefined;
    const stopped = { status: unfinished, result: ran ? UNFINISHED : NOT_RUN };
    const call = open.end ? open : endCall(open, stopped, at);
    const { id, name, input, originalInput, duration } = call;
    const { status, result, images } =
      open.end && isWithheld(open, round)
        ? { status: open.end.status, result: WITHHELD, images: undefined }
        : call.end!;
    return {
      id,
      name,
      status,
      input,
      ...(originalInput !== undefined && { originalInput }),
      result,
      ...(images && { images }),
      ...(duration !== undefined && { duration }),
    };
  };
  return { step: round.step, text: round.text, calls: round.calls.map(close) };
}
