import { omitUndefined, nonEmpty, type RecordedDecision } from '../../record/format';
import { isWithheld, decideCall, withhold } from './calls';
import type { Decided } from './events';
import { close, inCalls, seenBy, withNote } from './rounds';
import { getStep, type TurnState } from './TurnState';

/** The turn after a custom state's decision. */
export function decide(before: TurnState, decision: Decided, at: number): TurnState {
  const { pause, end, note, summary = before.summary } = decision;
  const step = getStep(before);
  // A state that waits for the user has not had its last word on the results.
  let state = pause ? before : seenBy(before, decision.state);
  const recorded = toRecorded(decision, step);
  const isEmpty = Object.keys(recorded).length === 2;
  if (!isEmpty || decision.allow) state = inCalls(state, (call) => decideCall(call, decision));
  if (isEmpty) return state;

  state = {
    ...state,
    decisions: [...state.decisions, recorded],
    toForce: decision.require ? [decision.require, ...state.toForce] : state.toForce,
    summary,
  };
  if (note) state = withNote(state, note);
  if (end === undefined) return state;
  if (pause) state = paused(state, decision);
  state = close(state, pause ? 'waiting' : 'skipped', at);
  return { ...state, rounds: [...state.rounds, { step, text: end, calls: [] }] };
}

/** What is kept to go on with holds no result that another state has yet to rewrite. */
function paused(state: TurnState, decision: Decided): TurnState {
  const { state: name, pause: choices = [], text } = decision;
  const takesReason = decision.about && true;
  const { open } = state;
  const others = { unseenBy: open?.unseenBy.filter((other) => other !== name) ?? [] };
  if (open?.calls.some((call) => isWithheld(call, others))) {
    state = withNote(
      state,
      `Results were withheld, as the turn paused before ${others.unseenBy.join(', ')} saw them.`,
    );
  }
  const kept = open && { ...open, calls: open.calls.map((call) => withhold(call, others)) };
  return { ...state, paused: { state: name, choices, text, takesReason, open: kept } };
}

/** What the record keeps of a decision: ids in place of payloads. */
function toRecorded(decision: Decided, step: number): RecordedDecision {
  const {
    state,
    say: _say,
    about: _about,
    runKeys: _runKeys,
    allow = [],
    edit,
    answer,
    reject,
    rewrite,
    summary,
    end,
    pause = [],
    ...plain
  } = decision;
  const ids = (byId: object = {}): string[] | undefined => nonEmpty(Object.keys(byId));
  return omitUndefined({
    state,
    step,
    allow: nonEmpty(allow),
    edit: ids(edit),
    answer: ids(answer),
    reject: ids(reject),
    rewrite: ids(rewrite),
    ...plain,
    summary: summary && true,
    pause: nonEmpty(pause),
    end: end === undefined ? end : true,
  });
}
