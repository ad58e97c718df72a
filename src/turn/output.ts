// Typed output: a tool through which the model gives it, and two states that insist on it.
import vscode = require('vscode');
import type { TurnRecord } from '../record/format';
import type { CustomState, TurnCall, TurnView } from '../states/defineState';
import { isObject } from '../util/json';
import { defineTool } from '../tools/defineTool';
import { describeSchema, type StandardSchema } from '../tools/standardSchema';
import type { Tool } from '../tools/tool';
import { FINAL_ANSWER } from '../tools/Toolset';
import { STRICT, validateToolInput } from '../tools/schema/validateToolInput';

/** How often wrong or missing output is sent back. */
const MAX_SENT_BACK = 2;
const ACCEPTED = 'The answer was accepted.';
const MISSING = `Give your answer by calling ${FINAL_ANSWER}.`;

export interface Output<T> {
  tool: Tool;
  states: CustomState[];
  /** The output of a finished turn, checked against the schema whatever states did to the call. */
  read(record: TurnRecord): Promise<{ value: T } | { problem: string }>;
}

export function createOutput<T>(schema: object): Output<T> {
  const { inputSchema, jsonSchema, wrapped } = toInputSchema(schema);
  let value: unknown;
  const tool = defineTool<{ value?: unknown }>({
    name: FINAL_ANSWER,
    description:
      'Gives your final answer, and ends your work. Call it once you know enough, in place of answering in text.',
    inputSchema: inputSchema as never,
    jsonSchema,
    invoke: ({ input }) => ((value = wrapped ? input.value : input), ACCEPTED),
  });
  Object.assign(tool, { [STRICT]: true });

  async function read({ rounds }: TurnRecord): Promise<{ value: T } | { problem: string }> {
    const calls = rounds
      .flatMap((round) => round.calls)
      .filter(({ name }) => name === FINAL_ANSWER);
    // If the model responded again after an accepted answer, a state has sent that answer back.
    const latest = rounds.findLast(({ model }) => model !== undefined)?.calls ?? [];
    const call = calls.findLast((one) => isAccepted(one) && latest.includes(one)) ?? calls.at(-1);
    if (call && isAccepted(call) && !latest.includes(call)) {
      return { problem: 'Its last output was sent back.' };
    }
    if (!call) return { problem: `The model never called ${FINAL_ANSWER}.` };
    const { input, problem = isAccepted(call) ? undefined : call.result } = await validateToolInput(
      tool,
      call.input,
    );
    if (problem !== undefined) return { problem };
    const options = { input: JSON.parse(input) as object, toolInvocationToken: undefined };
    await tool.invoke(options, new vscode.CancellationTokenSource().token);
    return { value: value as T };
  }
  return { tool, states: STATES, read };
}

const isAccepted = ({ status }: Pick<TurnCall, 'status'>): boolean =>
  status === 'ok' || status === 'answered';
const getAnswerCalls = (calls: readonly TurnCall[]): TurnCall[] =>
  calls.filter(({ name }) => name === FINAL_ANSWER);

/** The responses that should have given the output, and did not. */
const countMisses = ({ rounds }: TurnView): number =>
  rounds.filter(
    ({ calls }) =>
      !calls.length || (getAnswerCalls(calls).length && !getAnswerCalls(calls).some(isAccepted)),
  ).length;

const GIVE_UP = { end: '', note: 'The model gave no valid output.' };

/** An author's state cannot start with `$`, so these names never clash with one. */
const STATES: CustomState[] = [
  {
    name: '$checkOutput',
    before: 'rerender',
    redirects: ['done'],
    // It runs once a round. Otherwise it would undo a state that sends the answer back from `done`.
    when: ({ results, rounds, decisions }) =>
      getAnswerCalls(results).length > 0 &&
      !decisions.some(({ state, data }) => state === '$checkOutput' && data === `${rounds.length}`),
    run({ turn }) {
      if (getAnswerCalls(turn.results).some(isAccepted)) {
        return { goto: 'done', data: turn.rounds.length };
      }
      return countMisses(turn) > MAX_SENT_BACK ? GIVE_UP : undefined;
    },
  },
  {
    name: '$requireOutput',
    before: 'done',
    redirects: ['rerender'],
    when: ({ results }) => !getAnswerCalls(results).some(isAccepted),
    run({ turn }) {
      // After a limit no tool runs, but the last request was made for this call.
      const given = getAnswerCalls(turn.rounds.at(-1)?.calls ?? []).findLast(
        ({ status, problem }) => status === 'pending' && !problem,
      );
      if (given) return { answer: { [given.id]: ACCEPTED } };
      if (countMisses(turn) > MAX_SENT_BACK) return GIVE_UP;
      return { goto: 'rerender', feedback: MISSING, require: FINAL_ANSWER };
    },
  },
];

/** A tool's input is an object, so any other kind of output goes into a field of one. */
function toInputSchema(schema: object): {
  inputSchema: object;
  jsonSchema: object;
  wrapped: boolean;
} {
  const described = describeSchema(schema, 'The option "output"');
  const { type, properties } = described as Record<string, unknown>;
  if (type === 'object' || (!type && properties)) {
    return { inputSchema: schema, jsonSchema: described, wrapped: false };
  }

  const moved = JSON.stringify({ ...described, $schema: undefined, $id: undefined });
  const value: unknown = JSON.parse(moved.replaceAll('"$ref":"#', '"$ref":"#/properties/value'));
  const jsonSchema = { type: 'object', properties: { value }, required: ['value'] };
  const standard = (schema as Partial<StandardSchema<unknown>>)['~standard'];
  if (!standard) return { inputSchema: jsonSchema, jsonSchema, wrapped: true };
  const validate = async (input: unknown) => {
    const parsed = await standard.validate(isObject(input) ? input.value : undefined);
    if (!parsed.issues) return { value: { value: parsed.value } };
    return {
      issues: parsed.issues.map(({ message, path = [] }) => ({
        message,
        path: ['value', ...path],
      })),
    };
  };
  return { inputSchema: { '~standard': { validate } }, jsonSchema, wrapped: true };
}
