// Makes the input of a turn from a request that may go on with an earlier one.
import vscode = require('vscode');
import { findDroppedTurns, listDroppedCalls, withDroppedCalls } from '../../record/dropped';
import { nonEmpty, type DroppedCall, type RunStatus } from '../../record/format';
import { isInReleasedList } from '../../record/upgrade';
import { APPROVAL_STORE } from '../../states/defineState';
import { describeEarlierRuns } from '../../tools/showCall';
import { untilCancelled } from '../../util/cancellation';
import { spendGrants } from '../state/calls';
import { inCalls } from '../state/rounds';
import { getPendingCalls, type OpenCall } from '../state/TurnState';
import { findLedgerStore, type TurnInput } from '../Turn';
import { findAnswer, getSentRequest, isLinkIn, restoreRequest, type Answer } from './answer';
import { fromPaused } from './checkpoint';
import { ASKS_IN_DIALOG } from './dialog';

/**
 * The input of the earlier turn, if the request goes on with it. Otherwise the request is a new
 * question. When in doubt it is too, and so nothing that waited runs.
 */
export function resumeIfChosen(input: TurnInput): TurnInput {
  if (ASKS_IN_DIALOG in input.request) return { ...input, canPause: false };
  const request = getSentRequest(input.request);
  const answer = findAnswer(request, input.history, input.host);
  if (!answer) return { ...input, request, isAnswered: isLinkIn(input.history, request.prompt) };
  const problem = 'problem' in answer ? answer.problem : findChangedState(answer, input);
  if (problem || 'problem' in answer) {
    const note = `The paused turn did not go on, as ${problem}. This request was taken as a new question.`;
    const warning =
      'problem' in answer
        ? vscode.l10n.t('The earlier request cannot go on, as what was saved of it is damaged.')
        : vscode.l10n.t('The earlier request cannot go on, as the extension has changed since.');
    return { ...input, request, notes: [note], warnings: [warning] };
  }

  const { asked, start } = answer;
  const isNew = ({ id }: vscode.ChatPromptReference): boolean =>
    !answer.isGoOn && !asked.references?.some((one) => one.id === id);
  return {
    ...input,
    request: restoreRequest(request, asked),
    history: input.history.slice(0, start),
    resumed: answer,
    notes: request.references?.some(isNew) ? ['What was attached to the choice was not sent.'] : [],
  };
}

/** What keeps a paused turn from going on, if the states are not those that it paused with. */
function findChangedState(
  { earlier, state, progress }: Answer,
  { options: { states = [] } }: TurnInput,
): string | undefined {
  if (!earlier.paused) return undefined;
  const name = earlier.paused.state;
  const index = states.findIndex((one) => one.name === name && one.before === progress.before);
  if (index < 0) return `the state "${name}" is gone`;
  const unasked = states
    .slice(0, index)
    .find((one) => one.before === 'invokeTools' && !progress.states?.includes(one.name));
  if (!unasked || !getPendingCalls(state).length) return undefined;
  return `the state "${unasked.name}" has not seen its calls`;
}

export const hasWaitingCalls = ({ resumed, history }: TurnInput): boolean =>
  !!resumed?.state.open || findDroppedTurns(history).length > 0;

/**
 * Asks the ledger what became of each call that has waited, in this turn or in one that was dropped.
 * That comes before the first state, so that even a turn which is stopped at once tells the truth.
 */
export async function withRunsFromLedger(
  input: TurnInput,
  token: vscode.CancellationToken,
): Promise<TurnInput> {
  const { history, resumed } = input;
  const known = [...listDroppedCalls(history), ...(resumed?.earlier.dropped ?? [])];
  const dropped: DroppedCall[] = [];
  const warnings = [...(input.warnings ?? [])];
  for (const { pause, record, end } of findDroppedTurns(history)) {
    if (known.some((one) => one.pause === pause)) continue;
    const kept = fromPaused(record)?.state.open?.calls;
    const waiting = record.rounds.flatMap(({ calls }) => calls).filter(isWaiting);
    const calls = waiting.map((call) => kept?.find(({ id }) => id === call.id) ?? call);
    const runs = await readRuns(input, calls, token);
    dropped.push(...calls.map(({ id }, index) => ({ pause, id, runs: runs[index]! })));
    // An "Allow" whose response was lost may lie between.
    if (end >= history.length - 2) warnings.push(...describeDropped(calls, runs));
  }
  const settled = withDroppedCalls(history, [...known, ...dropped]);
  const next = { ...input, history: settled, dropped: nonEmpty(dropped), warnings };
  if (!resumed) return next;

  const pending = getPendingCalls(resumed.state);
  const runs = await readRuns(input, pending, token);
  let hasNewRuns = false;
  const state = inCalls(resumed.state, (call) => {
    const earlierRuns = runs[pending.indexOf(call)] ?? [];
    if (earlierRuns.length <= (call.earlierRuns?.length ?? 0)) return call;
    hasNewRuns = true;
    return { ...spendGrants(call), earlierRuns };
  });
  return { ...next, resumed: { ...resumed, state, hasNewRuns } };
}

const isWaiting = ({ status }: { status: string }): boolean => status === 'waiting';

/** How long a turn that is stopped still waits for the ledger's store. */
const GRACE_MS = 200;

function readRuns(
  input: TurnInput,
  calls: readonly OpenCall[],
  token: vscode.CancellationToken,
): Promise<RunStatus[][]> {
  const source = input.options.states?.map((state) => state[APPROVAL_STORE]).find(Boolean);
  const read = async (call: OpenCall): Promise<RunStatus[]> => {
    const { runKey, earlierRuns = [] } = call;
    const reading = runKey
      ? input.effects.ledger.read({ ...call, runKey }, findLedgerStore(input))
      : undefined;
    const runs = (await untilCancelled(reading, token, GRACE_MS)) ?? [...earlierRuns, 'unknown'];
    const hasRun = runKey && source && `${runs}` === 'unknown' && isInReleasedList(runKey, source);
    return hasRun ? ['ok'] : runs;
  };
  return Promise.all(calls.map(read));
}

function describeDropped(calls: readonly OpenCall[], runs: readonly RunStatus[][]): string[] {
  const notRun = new Set(calls.filter((_, index) => !runs[index]!.length).map(({ name }) => name));
  const ran = calls.flatMap(({ name }, index) =>
    runs[index]!.length ? describeEarlierRuns(runs[index]!, name) : [],
  );
  const names = [...notRun].join(', ');
  const notice = vscode.l10n.t('The earlier request was dropped, so this was not run: {0}.', names);
  return [...new Set(ran), ...(names ? [notice] : [])];
}
