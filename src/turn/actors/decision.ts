import type { ActorOutput } from '../../../machines/context';
import type { Decided } from '../state/events';
import { TAKES_REASON } from '../pause/choices';
import { renderText, toPiece, type PromptElementAndProps } from '../../prompt/participant';
import { readToolOutput } from '../../record/toolOutput';
import type { CustomState } from '../../states/defineState';
import { toJson } from '../../util/json';
import { isBlank } from '../../util/markdown';
import type { AnyDecision } from './checkDecision';
import type { LiveRounds } from '../services/LiveRounds';
import type { BudgetMeter } from '../services/BudgetMeter';
import type { TurnPrompt } from '../../prompt/TurnPrompt';
import type { ViewDeps } from './view';
import { validateCalls } from './validateCalls';

export interface DecisionDeps extends ViewDeps {
  live: LiveRounds;
  meter: BudgetMeter;
  prompt: TurnPrompt;
  signal: AbortSignal;
  /** The turn's result goes into a chat, whose next request can resume it. */
  canPause?: boolean;
}

/** The share of the window that an element given as feedback may fill. */
const FEEDBACK_SHARE = 1 / 4;

/** Carries out a custom state's decision, and hands it to the store as plain data. */
export async function applyDecision(
  turn: DecisionDeps,
  state: CustomState,
  decision: AnyDecision,
): Promise<ActorOutput> {
  const { model, tools, goto, pause, data, summary, note } = decision;
  const end = turn.canPause && pause ? pause.message : decision.end;
  const feedback = await feedbackText(turn, decision);
  turn.signal.throwIfAborted();

  if (model) turn.models.use(model);
  if (tools) turn.tools.use(tools);
  for (const id of Object.keys(decision.rewrite ?? {})) turn.live.returned.delete(id);
  const decided: Decided = {
    state: state.name,
    allow: decision.allow && [...decision.allow],
    edit: mapValues(decision.edit, toJson),
    answer: mapValues(decision.answer, readToolOutput),
    reject: decision.reject,
    rewrite: mapValues(decision.rewrite, readToolOutput),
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
    takesReason: pause && TAKES_REASON in pause ? true : undefined,
    goto: end === undefined ? goto : undefined,
    end,
  };
  turn.store.dispatch({ type: 'decided', decision: decided, at: Date.now() });
  if (end !== undefined) return pause ? { pause: true } : { end: true };
  if (decided.edit || tools) await validateCalls(turn, state.name);
  const changes = [decided.feedback, model, tools, goto, decided.require, decided.summary];
  return { goto, stale: changes.some(Boolean), spent: !!turn.meter.spent };
}

/** The newest entries of the history, which the state was not shown as left out. */
const notSummarized = ({ history, exchange }: DecisionDeps): number =>
  history.entries.length -
  Math.max(exchange.rendered?.prompt.leftOut.end ?? 0, history.summary?.end ?? 0);

function mapValues<A, B>(
  byId: Readonly<Record<string, A>> | undefined,
  map: (value: A) => B,
): Record<string, B> | undefined {
  return byId && Object.fromEntries(Object.entries(byId).map(([id, value]) => [id, map(value)]));
}

async function feedbackText(
  turn: DecisionDeps,
  { feedback = '', model = turn.models.current }: AnyDecision,
): Promise<string> {
  if (typeof feedback === 'string') return feedback;
  const piece = 'ctor' in feedback ? feedback : toPiece(feedback as PromptElementAndProps);
  const budget = Math.floor(
    Math.min(model.maxInputTokens, turn.models.limits.maxInputTokens ?? Infinity) * FEEDBACK_SHARE,
  );
  return renderText(piece, budget, turn.prompt.countFor(model));
}
