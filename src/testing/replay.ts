import vscode = require('vscode');
import type { TurnRecord } from '../record/format';
import { requireRecord } from '../record/read';
import { checkArguments } from '../turn/checkOptions';
import type { CustomState, TurnCall } from '../states/defineState';
import { toStored } from '../turn/result';
import { resumeIfChosen } from '../turn/pause/resume';
import type { OptionsFor } from '../turn/options';
import { runChart } from '../turn/runChart';
import { createRequest, type SendOptions } from './conversation';
import { firstDifference, wasRewritten, type ReplayDifference } from './difference';
import { recordedEffects } from './recordedEffects';
import { createScriptedModel } from './scriptedModel';

/** What a record doesn't hold, for states and prompts that depend on it. */
interface ReplayInput extends Omit<SendOptions, 'onText'> {
  /** The user's question. */
  prompt?: string;
  /** Earlier turns. A record that goes on from a pause needs those that end with the pause. */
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
 * Runs a stored turn through your present options and states. The model's replies, the tools'
 * results and any Stop come from the record: no model is asked, and no tool or sub-agent runs.
 *
 * It compares the flow: the states entered, the kinds of decision, and the statuses of calls.
 * It doesn't compare texts, so a changed prompt makes no difference. A record that has shrunk
 * replays with its shortened inputs and results.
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
  const { transitions, resumed, limit } = requireRecord(record, 'replayTurn');
  const { prompt = 'A replayed question.', history = [] } = input;
  const model = createScriptedModel([]);
  const request = createRequest(resumed?.choice ?? prompt, { model, ...input });
  const source = new vscode.CancellationTokenSource();
  const checked = checkArguments(request, options, source.token);
  const turn = resumeIfChosen({
    request,
    history,
    options: {
      ...checked,
      states: checked.states?.map((state) => rewritingAsRecorded(state, record)),
      // The record holds the text as it was transformed, and a replay takes no time.
      transformText: undefined,
      budget: { ...checked.budget, ms: undefined },
      extensionMode: undefined,
      tracer: undefined,
      maxRecordBytes: Infinity,
    },
    effects: recordedEffects(record),
    canPause: true,
  });
  if (resumed && !turn.resumed) {
    throw new TypeError(
      'replayTurn: this record goes on from a pause. Pass the history that ends with that pause, and the state that made it.',
    );
  }

  let step = -1;
  const isStopped = limit === 'ms' || transitions.at(-1)?.to === 'cancelled';
  const finished = await runChart(turn, source.token, {
    provide: { delays: { retryDelay: 0 } },
    stopBy: limit === 'ms' ? 'timeUp' : 'cancel',
    observer({ type }) {
      if (type === 'entered' && ++step === transitions.length - 2 && isStopped) {
        queueMicrotask(() => source.cancel());
      }
    },
  });
  const replayed = toStored(finished);
  return { difference: firstDifference(record, replayed), record: replayed };
}

/** A state that is entered only for a secret would not be for the redacted text that is stored. */
function rewritingAsRecorded(state: CustomState, record: TurnRecord): CustomState {
  const { name, when, rewritesResults } = state;
  if (!when || !rewritesResults) return state;
  // A turn that ended in the state has withheld the results that led there.
  const endedIn = record.transitions.at(-1)?.from === name;
  const lastCalls = record.rounds.findLast(({ calls }) => calls.length)?.calls ?? [];
  const ledThere = ({ id }: TurnCall): boolean =>
    wasRewritten(record, name, id) || (endedIn && lastCalls.some((call) => call.id === id));
  return { ...state, when: (turn) => when(turn) || turn.results.some(ledThere) };
}
