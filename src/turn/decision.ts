import type { Anchor, StepOutput } from '../../machines/context';
import { renderText, toPiece, type PromptElementAndProps } from '../prompt/participant';
import type { RecordedDecision } from '../record/format';
import { readToolOutput } from '../record/toolOutput';
import type { LiveCall } from '../record/TurnLog';
import type { CustomState, Decision } from '../states/defineState';
import { isObject, toJson } from '../text/json';
import { isBlank } from '../text/markdown';
import { check, MODEL, OBJECT, STRING, TOOLS, type Rule } from './checkOptions';
import type { Turn } from './Turn';

type AnyDecision = Decision<Anchor>;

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
  if (!isBlank(feedback)) turn.rounds.addFeedback((changes.feedback = feedback));
  if (model) [turn.model, changes.model] = [model, String(model.id)];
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
      apply(
        rounds.openCalls.find((call) => call.id === id)!,
        value,
      );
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

const RESULT: Rule = [
  (value) => typeof value === 'string' || (isObject(value) && Array.isArray(value.content)),
  'a string, or a LanguageModelToolResult',
];
const FEEDBACK: Rule = [
  (value) =>
    typeof value === 'string' || (isObject(value) && ('ctor' in value || 'promptElement' in value)),
  'a string, JSX, or { promptElement, props }',
];

function checkDecision({ rounds }: Turn, state: CustomState, returned: unknown): AnyDecision {
  const redirects: readonly unknown[] = state.redirects ?? [];
  const byCall =
    (calls: LiveCall[], which: string, rule: Rule) => (name: string, value: unknown) => {
      check(name, value, OBJECT);
      for (const [id, item] of Object.entries(value as object)) {
        if (!calls.some((call) => call.id === id)) {
          throw new TypeError(`${name} names "${id}", which is not the id of ${which}.`);
        }
        check(`${name} for "${id}"`, item, rule);
      }
    };
  const pending = (rule: Rule) => byCall(rounds.pendingCalls, 'a pending call', rule);
  const whole = (rule: Rule) => (name: string, value: unknown) => check(name, value, rule);
  const finished = rounds.openCalls.filter((call) => call.end);

  const checks: Record<keyof Decision, (name: string, value: unknown) => void> = {
    reject: pending(STRING),
    edit: pending(OBJECT),
    answer: pending(RESULT),
    rewrite(name, value) {
      if (!state.rewritesResults) throw new TypeError(`${name} needs "rewritesResults: true".`);
      byCall(finished, 'a result that the model has yet to see', RESULT)(name, value);
    },
    feedback: whole(FEEDBACK),
    model: whole(MODEL),
    tools: whole(TOOLS),
    goto: whole([(to) => redirects.includes(to), `among its redirects, ${toJson(redirects)}`]),
    end: whole(STRING),
    data: () => {},
  };

  check('its decision', returned, OBJECT);
  for (const [key, value] of Object.entries(returned as object)) {
    if (!Object.hasOwn(checks, key)) {
      throw new TypeError(`"${key}" is none of the decisions ${Object.keys(checks).join(', ')}.`);
    }
    if (value !== undefined) checks[key as keyof Decision](`"${key}"`, value);
  }
  return returned as AnyDecision;
}
