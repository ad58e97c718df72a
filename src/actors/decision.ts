import type { ActorOutput } from '../../machines/context';
import type { Decided } from '../journal/events';
import { renderText, toPiece, type PromptElementAndProps } from '../prompt/participant';
import { readToolOutput } from '../record/toolOutput';
import type { CustomState } from '../states/defineState';
import { toJson } from '../text/json';
import { isBlank } from '../text/markdown';
import { checkDecision, type AnyDecision } from './checkDecision';
import type { Turn } from './Turn';
import { vetCalls } from './vetCalls';

/** The share of the window that an element given as feedback may fill. */
const FEEDBACK_SHARE = 1 / 4;

/** Checks what a custom state returned, and hands it to the journal as plain data. */
export async function applyDecision(
  turn: Turn,
  state: CustomState,
  returned: unknown,
): Promise<ActorOutput> {
  const decision = checkDecision(turn.state, state, returned ?? {});
  const { model, tools, goto, end, data } = decision;
  const feedback = await feedbackText(turn, decision);
  turn.signal.throwIfAborted();

  if (model) turn.model = model;
  if (tools) turn.useTools(tools);
  for (const id of Object.keys(decision.rewrite ?? {})) turn.live.returned.delete(id);
  const decided: Decided = {
    state: state.name,
    edit: mapValues(decision.edit, toJson),
    answer: mapValues(decision.answer, readToolOutput),
    reject: decision.reject,
    rewrite: mapValues(decision.rewrite, readToolOutput),
    feedback: isBlank(feedback) ? undefined : feedback,
    model: model && String(model.id),
    tools: tools && turn.toolset.offered.map(({ tool }) => tool.name),
    data: data === undefined ? undefined : toJson(data),
    goto: end === undefined ? goto : undefined,
    end,
  };
  turn.append({ type: 'decided', decision: decided, at: Date.now() });
  if (end !== undefined) return { end: true };
  if (decided.edit || tools) await vetCalls(turn);
  return { goto, stale: !!(decided.feedback || model || tools || goto) };
}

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
  const budget = Math.floor(model.maxInputTokens * FEEDBACK_SHARE);
  return renderText(piece, budget, turn.prompt.countFor(model));
}
