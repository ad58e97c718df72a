import type { ActorOutput } from '../../../machines/context';
import type { Decided } from '../../state/events';
import { renderText, toPiece, type PromptElementAndProps } from '../../prompt/participant';
import { readToolOutput } from '../../record/toolOutput';
import type { CustomState } from '../../customStates/defineState';
import { toJson } from '../../text/json';
import { isBlank } from '../../text/markdown';
import type { AnyDecision } from './checkDecision';
import type { Turn } from '../Turn';
import { vetCalls } from './vetCalls';

/** The share of the window that an element given as feedback may fill. */
const FEEDBACK_SHARE = 1 / 4;

/** Carries out a custom state's decision, and hands it to the journal as plain data. */
export async function applyDecision(
  turn: Turn,
  state: CustomState,
  decision: AnyDecision,
): Promise<ActorOutput> {
  const { model, tools, goto, pause, data, summary, note } = decision;
  const end = turn.input.canPause && pause ? pause.message : decision.end;
  const feedback = await feedbackText(turn, decision);
  turn.signal.throwIfAborted();

  if (model) turn.model = model;
  if (tools) turn.useTools(tools);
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
    tools: tools && turn.toolset.tools.map(({ name }) => name),
    data: data === undefined ? undefined : toJson(data),
    require: decision.require,
    summary: summary === undefined ? summary : { text: summary, except: notSummarized(turn) },
    say: decision.say,
    note: note || undefined,
    pause: pause && [...pause.choices],
    goto: end === undefined ? goto : undefined,
    end,
  };
  turn.append({ type: 'decided', decision: decided, at: Date.now() });
  if (end !== undefined) return pause ? { pause: true } : { end: true };
  if (decided.edit || tools) await vetCalls(turn, state.name);
  const changes = [decided.feedback, model, tools, goto, decided.require, decided.summary];
  return { goto, stale: changes.some(Boolean), spent: !!turn.meter.spent };
}

/** The newest entries of the history, which the state was not shown as left out. */
const notSummarized = ({ input, rendered, summary }: Turn): number =>
  input.history.length - Math.max(rendered?.prompt.leftOut.end ?? 0, summary?.end ?? 0);

function mapValues<A, B>(
  byId: Readonly<Record<string, A>> | undefined,
  map: (value: A) => B,
): Record<string, B> | undefined {
  return byId && Object.fromEntries(Object.entries(byId).map(([id, value]) => [id, map(value)]));
}

async function feedbackText(
  turn: Turn,
  { feedback = '', model = turn.model }: AnyDecision,
): Promise<string> {
  if (typeof feedback === 'string') return feedback;
  const piece = 'ctor' in feedback ? feedback : toPiece(feedback as PromptElementAndProps);
  const budget = Math.floor(
    Math.min(model.maxInputTokens, turn.options.maxInputTokens ?? Infinity) * FEEDBACK_SHARE,
  );
  return renderText(piece, budget, turn.prompt.countFor(model));
}
