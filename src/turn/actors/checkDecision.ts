import { getOpenCalls, getPendingCalls, type OpenCall } from '../state/TurnState';
import { normalizeChoice } from '../../states/choices';
import type { CustomState, Decision } from '../../states/defineState';
import { isObject, toJson } from '../../util/json';
import { check, MODEL, OBJECT, STRING, TOOLS, type Rule } from '../../util/rules';
import type { Turn } from '../Turn';

const RESULT: Rule = [
  (value) => typeof value === 'string' || (isObject(value) && Array.isArray(value.content)),
  'a string, or a LanguageModelToolResult',
];
const FEEDBACK: Rule = [
  (value) =>
    typeof value === 'string' || (isObject(value) && ('ctor' in value || 'promptElement' in value)),
  'a string, JSX, or { promptElement, props }',
];

function isPause(value: unknown): boolean {
  if (!isObject(value) || typeof value.message !== 'string') return false;
  const { choices = [], text } = value;
  return (
    Array.isArray(choices) &&
    (choices.length > 0 || text === true) &&
    choices.every((choice) => typeof choice === 'string' && choice.trim()) &&
    new Set(choices.map(normalizeChoice)).size === choices.length
  );
}

const PAUSE: Rule = [
  isPause,
  '{ message, choices }, with at least one choice or with "text: true", and no choice that is blank or the same as another',
];

/** Throws an error that names the first part of a decision that makes no sense. */
export function checkDecision(
  { store: { state: turn }, tools: { current: toolset } }: Turn,
  state: CustomState,
  returned: unknown,
): Decision<string> {
  check('its decision', returned, OBJECT);
  const { tools, goto, end } = returned as Decision<string>;
  const redirects: readonly unknown[] = state.redirects ?? [];
  const byCall =
    (calls: readonly OpenCall[], which: string, rule: Rule) => (name: string, value: unknown) => {
      check(name, value, OBJECT);
      const ids = new Set(calls.map(({ id }) => id));
      for (const [id, item] of Object.entries(value as object)) {
        if (!ids.has(id)) {
          throw new TypeError(`${name} names "${id}", which is not the id of ${which}.`);
        }
        check(`${name} for "${id}"`, item, rule);
      }
    };
  const pending = (rule: Rule) => byCall(getPendingCalls(turn), 'a pending call', rule);
  const whole = (rule: Rule) => (name: string, value: unknown) => check(name, value, rule);
  const finished = getOpenCalls(turn).filter((call) => call.end);

  const checks: Record<keyof Decision, (name: string, value: unknown) => void> = {
    allow(name, value) {
      check(name, value, [Array.isArray, 'an array of ids']);
      pending(STRING)(name, Object.fromEntries((value as string[]).map((id) => [id, ''])));
    },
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
    require: whole([
      (name) =>
        (tools ?? toolset.tools).some((tool) => tool.name === name) ||
        toolset.isBuiltIn(String(name)),
      'the name of a tool on offer',
    ]),
    summary: whole(STRING),
    say: whole(STRING),
    note: whole(STRING),
    pause(name, value) {
      check(name, value, PAUSE);
      if (goto || end !== undefined) {
        throw new TypeError(`${name} cannot be combined with "goto" or "end".`);
      }
    },
    end: whole(STRING),
    data: () => {},
  };

  for (const [key, value] of Object.entries(returned as object)) {
    if (!Object.hasOwn(checks, key)) {
      throw new TypeError(`"${key}" is none of the decisions ${Object.keys(checks).join(', ')}.`);
    }
    if (value !== undefined) checks[key as keyof Decision](`"${key}"`, value);
  }
  return returned as Decision<string>;
}
