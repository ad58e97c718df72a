import type { StepOutput } from '../../machines/context';
import { renderText, toPiece, type PromptElementAndProps } from '../prompt/participant';
import type { RecordedDecision } from '../record/format';
import { readToolOutput } from '../record/toolOutput';
import type { LiveCall } from '../record/TurnLog';
import type { CustomState } from '../states/defineState';
import { toJson } from '../text/json';
import { isBlank } from '../text/markdown';
import { checkDecision, type AnyDecision } from './checkDecision';
import type { Turn } from './Turn';

/** The share of the window that an element given as feedback may fill. */
const FEEDBACK_SHARE = 1 / 4;

/** Checks what a custom state returned, carries it out, and records it. */
export async function applyDecision(
  turn: Turn,
  state: CustomState,
  returned: unknown,
): Promise<StepOutput> {
  if (returned === undefined || returned === null) return {};
  const decision = checkDecision(turn, state, returned);
  const { model, tools, goto, end, data } = decision;
  const feedback = await feedbackText(turn, decision);
  turn.signal.throwIfAborted();

  const changes: Omit<RecordedDecision, 'state' | 'step'> = applyToCalls(turn, decision);
  if (!isBlank(feedback)) {
    turn.rounds.addFeedback(feedback);
    changes.feedback = feedback;
  }
  if (model) {
    turn.model = model;
    changes.model = String(model.id);
  }
  if (tools) {
    turn.offer(tools);
    changes.tools = turn.toolset.offered.map(({ tool }) => tool.name);
  }
  if (changes.feedback || model || tools || goto) turn.prepared = undefined;
  if (data !== undefined) changes.data = toJson(data);
  if (end !== undefined) changes.end = true;
  else if (goto) changes.goto = goto;
  if (Object.keys(changes).length) {
    turn.log.decisions.push({ state: state.name, step: turn.log.step, ...changes });
  }

  if (end === undefined) return { goto };
  turn.log.addRound(end);
  if (end) turn.output.paragraph(end);
  return { end: true };
}

function applyToCalls({ rounds }: Turn, decision: AnyDecision): Partial<RecordedDecision> {
  const changes: Partial<RecordedDecision> = {};
  const each = (
    kind: 'edit' | 'answer' | 'reject' | 'rewrite',
    apply: (call: LiveCall, value: unknown) => void,
  ): void => {
    for (const [id, value] of Object.entries(decision[kind] ?? {})) {
      const call = rounds.openCalls.find((open) => open.id === id)!;
      apply(call, value);
      (changes[kind] ??= []).push(id);
    }
  };
  each('edit', (call, input) => {
    call.originalInput ??= call.input;
    call.input = toJson(input);
  });
  each('answer', (call, result) => {
    call.end = { status: 'answered', ...readToolOutput(result) };
  });
  each('reject', (call, reason) => {
    call.end = { status: 'rejected', result: `The call was rejected: ${String(reason)}` };
  });
  each('rewrite', (call, result) => {
    call.end = { status: call.end!.status, ...readToolOutput(result) };
  });
  return changes;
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
