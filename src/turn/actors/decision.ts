import type { ActorOutput } from '../../../machines/context';
import { renderText, toPiece, type PromptElementAndProps } from '../../prompt/participant';
import { readToolOutput } from '../../record/toolOutput';
import { ABOUT_CALLS, type Pause } from '../../states/choices';
import type { CustomState, Decision } from '../../states/defineState';
import { createRunKey } from '../../tools/ApprovalLedger';
import { mapValues } from '../../util/collections';
import { toJson } from '../../util/json';
import { isBlank } from '../../util/markdown';
import type { Decided } from '../state/events';
import { getPendingCalls } from '../state/TurnState';
import type { Turn } from '../Turn';
import { keepAttachments } from './render';
import { validateCalls } from './validateCalls';

/** The share of the window that an element given as feedback may fill. */
const FEEDBACK_SHARE = 1 / 4;

/** Carries out a custom state's decision, and hands it to the store as plain data. */
export async function applyDecision(
  turn: Turn,
  state: CustomState,
  decision: Decision<string>,
): Promise<ActorOutput> {
  const { edit, answer, rewrite, model, tools, goto, data, summary, note } = decision;
  const pause: Pause | undefined = decision.pause;
  const waits = pause && turn.input.canPause && !pause[ABOUT_CALLS]?.asksNow;
  const end = waits ? pause.message : decision.end;
  const feedback = await feedbackText(turn, decision);
  const runKeys = waits ? await prepareToWait(turn) : undefined;
  turn.signal.throwIfAborted();

  if (model) turn.models.current = model;
  if (tools) turn.tools.use(tools);
  for (const id of Object.keys(rewrite ?? {})) turn.live.returned.delete(id);
  const decided: Decided = {
    state: state.name,
    allow: decision.allow && [...decision.allow],
    edit: edit && mapValues(edit, toJson),
    answer: answer && mapValues(answer, readToolOutput),
    reject: decision.reject,
    rewrite: rewrite && mapValues(rewrite, readToolOutput),
    feedback: isBlank(feedback) ? undefined : feedback,
    model: model && String(model.id),
    tools: tools && turn.tools.current.tools.map(({ name }) => name),
    data: data === undefined ? undefined : toJson(data),
    require: decision.require,
    summary: summary === undefined ? summary : { text: summary, except: notSummarized(turn) },
    say: decision.say,
    note: note || undefined,
    pause: pause && [...(pause.choices ?? [])],
    text: pause?.text ? true : undefined,
    about: pause?.[ABOUT_CALLS]?.calls,
    runKeys,
    goto: end === undefined ? goto : undefined,
    end,
  };
  turn.store.dispatch({ type: 'decided', decision: decided, at: Date.now() });
  if (end !== undefined) return pause ? { pause: true } : { end: true };
  if (edit || tools) await validateCalls(turn, state.name);
  if (pause) turn.live.question = { state: state.name, pause };
  return { goto, ask: !!pause, spent: !!turn.meter.spent };
}

/** Keeps what a later request could not find again. It gives each pending call's key in the ledger. */
async function prepareToWait(turn: Turn): Promise<Record<string, string>> {
  const calls = getPendingCalls(turn.store.state).map((call) => ({
    ...call,
    runKey: call.runKey ?? createRunKey(),
  }));
  await keepAttachments(turn);
  await Promise.all(calls.map((call) => turn.input.effects.ledger.open(call, turn.ledgerStore)));
  return Object.fromEntries(calls.map(({ id, runKey }) => [id, runKey]));
}

/** The newest entries of the history, which the state was not shown as left out. */
const notSummarized = ({ history, live }: Turn): number =>
  history.entries.length -
  Math.max(live.rendered?.prompt.leftOut.end ?? 0, history.summary?.end ?? 0);

async function feedbackText(
  turn: Turn,
  { feedback = '', model = turn.models.current }: Decision<string>,
): Promise<string> {
  if (typeof feedback === 'string') return feedback;
  const piece = 'ctor' in feedback ? feedback : toPiece(feedback as PromptElementAndProps);
  const budget = Math.floor(
    Math.min(model.maxInputTokens, turn.options.maxInputTokens ?? Infinity) * FEEDBACK_SHARE,
  );
  return renderText(piece, budget, turn.prompt.countFor(model));
}
