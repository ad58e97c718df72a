import { omitUndefined, type TurnRecord } from '../../record/format';
import { withoutTexts } from '../../record/shrink';
import { cutMiddle } from '../../util/cut';
import { estimateTokens } from '../../util/tokens';
import { applyValidation, ASKED_BY_TURN, endCall, grant } from './calls';
import { decide } from './decide';
import type { StateEvent } from './events';
import { close, inCall, inCalls, inRound, seenBy, withNote } from './rounds';
import { getBrokenText, getOpenCalls, getStep, type TurnState } from './TurnState';

/** How many found tools a chat remembers. */
const MAX_FOUND = 60;
const MAX_FAULT_CHARS = 2000;

/** The turn after an event. It is pure, and the only place where a round or a call changes. */
export function reduce(state: TurnState, event: StateEvent): TurnState {
  switch (event.type) {
    case 'entered':
      // V8 concatenates two arrays many times faster than an array and an item.
      return { ...state, transitions: state.transitions.concat([event.transition]) };
    case 'warned':
    case 'progress':
      return state;
    case 'noted':
      return withNote(state, event.note);
    case 'rendering':
      return goesOn(state) ? state : close(state, 'skipped', event.at);
    case 'cut':
      return { ...state, hasCut: true };
    case 'attached':
      return { ...state, attachments: event.attachments };
    case 'forced':
      return { ...state, toForce: state.toForce.slice(1) };
    case 'requested':
      return {
        ...state,
        sent: { model: event.model, tokens: event.tokens },
        history: event.history,
      };
    case 'wrote':
      return inRound(state, ({ text }) => ({ text: text + event.text, model: state.sent?.model }));
    case 'responded': {
      const { calls, usage } = event;
      return inRound(state, () => ({ calls, usage, model: state.sent?.model, whole: true }));
    }
    case 'faulted':
      return withFault(state, event);
    case 'validated':
      return inCalls(state, (call) => {
        const validation = event.calls[call.id];
        return validation ? applyValidation(call, validation, event.by) : call;
      });
    case 'confirmed':
      return inCall(state, event.call, (call) => grant(call, ASKED_BY_TURN));
    case 'found':
      return {
        ...state,
        found: [...new Set([...event.tools, ...state.found])].slice(0, MAX_FOUND),
      };
    case 'invoking':
      return inRound(state, () => ({ unseenBy: event.unseenBy }));
    case 'callStarted':
      return inCall(state, event.call, (call) => ({ ...call, startedAt: event.at }));
    case 'callEnded':
      return inCall(state, event.call, (call) => endCall(call, event.end, event.at));
    case 'nested':
      return withNested(state, event.record, event.callId);
    case 'decided':
      return decide(state, event.decision, event.at);
    case 'skipped':
      return seenBy(state, event.state);
    case 'finished':
      return finish(state, event);
  }
}

/** Text that broke off goes on in the same round, unless feedback has come after it. */
const goesOn = (state: TurnState): boolean =>
  getBrokenText(state) !== '' &&
  !state.decisions.some(({ step, feedback }) => feedback && step > state.open!.step);

function withFault(
  state: TurnState,
  { fault, model, vendor }: StateEvent & { type: 'faulted' },
): TurnState {
  if (fault.origin !== 'model') return { ...state, fault };
  const { origin: _origin, advice: _advice, waitMs: _waitMs, ...stored } = fault;
  const recorded = {
    step: getStep(state),
    ...stored,
    message: cutMiddle(fault.message, MAX_FAULT_CHARS),
    model,
    vendor,
    written: getBrokenText(state).length || undefined,
  };
  return { ...state, fault, faults: [...state.faults, omitUndefined(recorded)] };
}

function withNested(state: TurnState, record: TurnRecord, callId?: string): TurnState {
  const index = getOpenCalls(state).findIndex(
    (call) => call.id === callId && !call.record && !call.end,
  );
  if (index >= 0) return inCall(state, index, (call) => ({ ...call, record }));
  // No state rewrites a side question, so one that may hold an unchecked result keeps no text.
  const isSafe = callId === undefined && !state.open?.unseenBy.length;
  const sideQuestion = {
    step: getStep(state),
    record: isSafe ? record : withoutTexts(record),
  };
  return { ...state, asides: [...state.asides, sideQuestion] };
}

function finish(
  state: TurnState,
  { outcome, limit, at }: StateEvent & { type: 'finished' },
): TurnState {
  const { sent, history, transitions, faults } = state;
  // A response that was stopped reports nothing, but has been paid for.
  const stopped =
    transitions.at(-1)?.from === 'stream' && faults.at(-1)?.step !== getStep(state) - 1;
  if (sent && stopped && getBrokenText(state)) {
    const output = estimateTokens(getBrokenText(state));
    state = inRound(state, () => ({ usage: { input: sent.tokens, output, estimated: true } }));
  }
  if (history?.leftOut) {
    state = withNote(
      state,
      `Earlier turns left out, as the window has no room: ${history.leftOut}.`,
    );
  }
  return close(state, outcome === 'cancelled' || limit === 'ms' ? 'cancelled' : 'skipped', at);
}
