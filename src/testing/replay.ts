import vscode = require('vscode');
import type { TurnRecord } from '../record/format';
import { requireRecord } from '../record/read';
import { checkArguments } from '../turn/checkOptions';
import type { Effects } from '../actors/effects';
import type { OptionsFor } from '../turn/options';
import { runChart } from '../turn/runChart';
import { createRequest, type SendOptions } from './conversation';
import { firstDifference, type ReplayDifference } from './difference';
import { createScriptedModel } from './scriptedModel';

/** What a record doesn't hold, for states and prompts that depend on it. */
interface ReplayInput extends Omit<SendOptions, 'onText'> {
  /** The user's question. */
  prompt?: string;
  history?: vscode.ChatContext['history'];
}

/** What {@link replayTurn} found. */
export interface Replay {
  /** `undefined` if the turn went the same way. */
  difference: ReplayDifference | undefined;
  /** The record of the replayed turn. */
  record: TurnRecord;
}

/**
 * Runs a stored turn through your present options and states. The model's replies and the tools'
 * results come from the record: no model is asked and no tool runs.
 *
 * @example
 * const { difference } = await replayTurn(record, { tools, states });
 * assert.equal(difference?.message, undefined);
 */
export async function replayTurn<Props>(
  record: TurnRecord,
  options: OptionsFor<Props> = {},
  input: ReplayInput = {},
): Promise<Replay> {
  const { transitions } = requireRecord(record, 'replayTurn');
  const { prompt = 'A replayed question.', history = [] } = input;
  const request = createRequest(prompt, { model: createScriptedModel([]), ...input });
  const source = new vscode.CancellationTokenSource();
  const checked = checkArguments(request, options, source.token);

  let step = -1;
  const cancelAt = transitions.findIndex(({ to }) => to === 'cancelled') - 1;
  const { record: replayed } = await runChart(
    {
      request,
      history,
      options: {
        ...checked,
        errorMode: 'result',
        extensionMode: undefined,
        maxRecordBytes: Infinity,
      },
      effects: recordedEffects(record),
    },
    source.token,
    {
      provide: { delays: { retryDelay: 0 } },
      observer({ type }) {
        if (type === 'entered' && ++step === cancelAt) queueMicrotask(() => source.cancel());
      },
    },
  );
  return { difference: firstDifference(record, replayed), record: replayed };
}

function recordedEffects({ transitions, rounds, error }: TurnRecord): Effects {
  const requests = [...transitions.keys()].filter((step) => transitions[step]!.to === 'request');
  const calls = new Map(rounds.flatMap((round) => round.calls).map((call) => [call.id, call]));
  const failAsRecorded = (step: number): void => {
    const next = transitions[step + 1]?.to;
    if (next === 'backoff') throw new Error('Server error, as recorded.');
    if (next === 'failed') throw new Error(error);
  };

  async function* response(step: number): AsyncGenerator<unknown> {
    const round = rounds.find((candidate) => candidate.step === step);
    if (round?.text) yield new vscode.LanguageModelTextPart(round.text);
    for (const { id, name, input, originalInput = input } of round?.calls ?? []) {
      yield new vscode.LanguageModelToolCallPart(id, name, JSON.parse(originalInput) as object);
    }
    failAsRecorded(step);
  }

  return {
    async send() {
      const step = requests.shift();
      if (step === undefined) throw new Error('The record holds no reply to this request.');
      failAsRecorded(step);
      return { stream: response(step + 1) };
    },
    async runTool(_run, id) {
      const call = calls.get(id);
      if (call?.duration !== undefined) return call;
      return { status: 'error', result: 'The record holds no result: this call did not run.' };
    },
  };
}
