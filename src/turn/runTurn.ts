import vscode = require('vscode');
import { selectModel } from '../providers/selectModel';
import type { TurnRecord } from '../record/format';
import type { StandardSchema } from '../tools/standardSchema';
import { FINAL_ANSWER } from '../tools/Toolset';
import { ARRAY, check, OBJECT, STRING } from '../util/rules';
import { checkArguments } from './checkOptions';
import { createPlainRequest } from './createPlainRequest';
import { findParent, presumeParent, type Parent } from './findParent';
import type { OptionsFor } from './options';
import { createOutput } from './output';
import { REAL_EFFECTS } from './realEffects';
import { getLastText, toStored } from './result';
import { runChart } from './runChart';
import { runChildTurn } from './runChildTurn';
import { findHost } from './TurnHost';

/** The options of {@link runTurn}: those of `sendChatParticipantRequest`, and what a chat would give. */
export interface RunTurnOptions<Output = undefined, Props = object> extends Omit<
  OptionsFor<Props>,
  'errorMode'
> {
  /** Default: inside a tool, the model of that tool's turn, and otherwise what `selectModel` picks. */
  model?: vscode.LanguageModelChat;
  question: string;
  /**
   * A Standard Schema, such as zod's, from which the type of `output` is inferred. Or JSON
   * Schema. The model ends by calling the tool `final_answer`, which needs no approval. Output
   * that is wrong or missing is sent back twice, and then the turn rejects, as it does if a JSON
   * Schema cannot be checked in full. A required field that is missing gets its `default`. To
   * send valid output back, use a state before `done` that reads `turn.results`.
   */
  output?:
    | StandardSchema<Output>
    | {
        [keyword: string]: unknown;
        /** @hidden */
        '~standard'?: undefined;
      };
  /** Values such as a `Uri`, a `Location` or a string, or whole `ChatPromptReference`s. */
  attachments?: readonly unknown[];
  /** Earlier turns of a chat. */
  history?: vscode.ChatContext['history'];
  /**
   * Stops the turn. With the token that a tool was given, this turn is a sub-agent of that tool's.
   * If the tool's turn has approval or redaction, that is so whatever the token.
   */
  token?: vscode.CancellationToken;
}

/** What {@link runTurn} resolves with. */
export interface RunTurnResult<Output = undefined> {
  /** The text of the model's last response. */
  text: string;
  /** Checked against the option `output`. */
  output: Output;
  record: TurnRecord;
}

/** Why {@link runTurn} rejected: the turn failed, was cancelled, or gave no valid output. */
export class TurnError extends Error {
  override readonly name = 'TurnError';

  constructor(
    message: string,
    /** What the turn did until then. Its `outcome` tells a failure from a cancel. */
    readonly record: TurnRecord,
    cause?: unknown,
  ) {
    super(message, { cause });
  }
}

/**
 * Runs one turn with no chat: for a command, a code action or a tool.
 *
 * @example
 * const schema = z.object({ title: z.string() });
 * const { output } = await runTurn({ question: 'Name this change.', output: schema });
 */
export async function runTurn<Output = unknown, Props = object>(
  options: RunTurnOptions<Output, Props>,
): Promise<RunTurnResult<Output>> {
  check('"options"', options, OBJECT);
  return runChatlessTurn(options, { parent: findParent(options.token) ?? presumeParent() });
}

interface Caller {
  parent?: Parent;
  /** The name of the agent that this turn is. */
  agent?: string;
  /** Lets VS Code confirm this turn's registered tools in the chat that called the agent. */
  toolInvocationToken?: vscode.ChatParticipantToolToken;
}

export async function runChatlessTurn<Output, Props>(
  {
    question,
    output: schema,
    attachments,
    history,
    token: given,
    ...rest
  }: RunTurnOptions<Output, Props>,
  { parent, agent, ...caller }: Caller,
): Promise<RunTurnResult<Output>> {
  check('The option "question"', question, STRING);
  for (const [name, list] of Object.entries({ attachments, history })) {
    check(`The option "${name}"`, list ?? [], ARRAY);
  }
  const token = given ?? new vscode.CancellationTokenSource().token;
  const needs = schema || rest.tools?.length ? (['tools'] as const) : [];
  const model = rest.model ?? parent?.turn.models.current ?? (await selectModel({ needs }));
  const outer = parent?.hasReturned ? undefined : parent?.turn.request;
  const toolInvocationToken = caller.toolInvocationToken ?? outer?.toolInvocationToken;
  const request = createPlainRequest(question, model, attachments, toolInvocationToken);
  const options = checkArguments(request, { ...rest, model }, token);

  const output = schema ? createOutput<Output>(schema) : undefined;
  if (output && options.tools?.some(({ name }) => name === FINAL_ANSWER)) {
    throw new TypeError(`With the option "output", no tool may be named "${FINAL_ANSWER}".`);
  }
  if (output) options.states = [...(options.states ?? []), ...output.states];
  const input = {
    request,
    history: history ?? [],
    options,
    effects: REAL_EFFECTS,
    host: findHost(given, rest.responseStreamOptions?.stream),
    finalAnswer: output?.tool,
    agent,
  };
  const finished = await (parent ? runChildTurn(parent, input, token) : runChart(input, token));

  const { outcome, error } = finished.record;
  const record = toStored(finished);
  if (outcome === 'failed') throw new TurnError(error!, record, finished.turn.live.thrown);
  if (outcome === 'cancelled') {
    throw new TurnError(vscode.l10n.t('The turn was cancelled.'), record);
  }
  const read = (await output?.read(finished.record)) ?? { value: undefined as Output };
  if ('problem' in read) {
    const why = record.limit ? ` before its limit (${record.limit})` : '';
    throw new TurnError(`The turn gave no valid output${why}. ${read.problem}`, record);
  }
  return { text: getLastText(finished.record), output: read.value, record };
}
