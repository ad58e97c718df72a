import pLimit = require('p-limit');
import type * as vscode from 'vscode';
import type { ActorOutput } from '../../../machines/context';
import type { CallEnd } from '../../record/format';
import { toRunStatus } from '../../record/runs';
import { ledger } from '../../tools/ApprovalLedger';
import { toShownCall } from '../../tools/showCall';
import { isAdHocTool, type Tool } from '../../tools/tool';
import { FINAL_ANSWER } from '../../tools/Toolset';
import { findImplementation, getCallTraits, type CallTraits } from '../../tools/traits';
import { admitCall, needsAsking, startInLedger } from '../approval';
import { checkGrants, isAllowed } from '../state/calls';
import { getOpenCalls, type OpenCall } from '../state/TurnState';
import type { Turn } from '../Turn';

const OVER_BUDGET: CallEnd = {
  status: 'skipped',
  result: "The call was not run, as this turn's budget of calls is used up.",
};

/** A call that has no result yet. One that cannot run has no traits. */
interface Job {
  index: number;
  call: OpenCall;
  traits?: CallTraits;
}

/** The `invokeTools` state: runs the pending calls, up to one that `../approval.ts` must ask about. */
export async function invokeTools(turn: Turn): Promise<ActorOutput> {
  const { options, signal, meter } = turn;
  const jobs: Job[] = [];
  for (const [index, call] of getOpenCalls(turn.store.state).entries()) {
    if (call.end) continue;
    const tool = !call.refusal && turn.tools.current.get(call.name);
    const traits = tool ? await getCallTraits(tool, JSON.parse(call.input) as object) : undefined;
    jobs.push({ index, call, traits });
  }
  if (!jobs.length) return { spent: !!meter.spent };
  const rewriters = (options.states ?? []).filter((state) => state.rewritesResults);
  if (rewriters.length) {
    turn.store.dispatch({ type: 'invoking', unseenBy: rewriters.map(({ name }) => name) });
  }

  const count = turn.prompt.countFor(turn.models.current);
  const started = getOpenCalls(turn.store.state).filter((call) => call.startedAt !== undefined);
  const share = (await roomForResults(turn)) / (jobs.length + started.length);
  const tokenizationOptions: vscode.LanguageModelToolTokenizationOptions = {
    tokenBudget: Math.max(1, Math.floor(share)),
    countTokens: async (text) => count(text),
  };

  const limit = options.toolConcurrency && pLimit(options.toolConcurrency);
  const finish = async (job: Job): Promise<void> => {
    if (signal.aborted) return;
    const { index, call, traits } = job;
    const end = traits ? await runCall(turn, job, traits, tokenizationOptions) : call.refusal!;
    if (signal.aborted) return;
    turn.store.dispatch({ type: 'callEnded', call: index, end, at: Date.now() });
    await turn.save?.();
  };
  for (const batch of toBatches(jobs)) {
    for (const { index, call, traits } of batch) {
      // Nobody is asked about a call that cannot run.
      if (!traits || isOverBudget(turn, call) || !needsAsking(turn, call, traits)) continue;
      turn.live.question = { index, traits };
      return { ask: true };
    }
    await Promise.all(batch.map((job) => (limit ? limit(finish, job) : finish(job))));
  }
  return { spent: !!meter.spent };
}

/** The calls of a batch run side by side, and the batches in order. A sequential call is alone. */
function toBatches(jobs: readonly Job[]): Job[][] {
  const batches: Job[][] = [[]];
  for (const job of jobs) {
    const { call, traits } = job;
    const isGuarded = call.needsApproval || checkGrants(call).length > 0;
    if (traits && (traits.sequential ?? isGuarded)) batches.push([job], []);
    else batches.at(-1)!.push(job);
  }
  return batches;
}

/** The tokens that the results of the open round can share. A resumed turn may lack a prompt. */
async function roomForResults({
  live: { rendered },
  store: { state },
  models,
}: Turn): Promise<number> {
  if (!rendered) return models.window / 2;
  const nextTools = rendered.forced ? rendered.offered : undefined;
  return rendered.prompt.roomForResults(state.open!.text, getOpenCalls(state), nextTools);
}

const isAnswer = ({ tools }: Turn, { name }: OpenCall): boolean =>
  name === FINAL_ANSWER && tools.current.isBuiltIn(name);

const isOverBudget = (turn: Turn, call: OpenCall): boolean =>
  !isAnswer(turn, call) && turn.meter.isOutOf('calls');

/** No tool runs anywhere else. */
async function runCall(
  turn: Turn,
  { index, call }: Job,
  traits: CallTraits,
  tokenizationOptions: vscode.LanguageModelToolTokenizationOptions,
): Promise<CallEnd> {
  const { store, signal, options } = turn;
  const { id, name, runKey } = call;
  let refusal = isOverBudget(turn, call) ? OVER_BUDGET : admitCall(turn, call, traits);
  if (!refusal && !isAnswer(turn, call)) turn.meter.charge('calls', 1);
  if (!refusal && runKey) refusal = await startInLedger(turn, { ...call, runKey });
  if (refusal) return refusal;

  const offered: Tool = turn.tools.current.get(name)!;
  // Through VS Code, a registered tool of ours that the user has allowed would ask them again.
  const tool = (isAllowed(call) && traits.needsApproval && findImplementation(offered)) || offered;
  const input = JSON.parse(call.input) as object;
  const shownBy = isAnswer(turn, call) ? 'nobody' : isAdHocTool(tool) ? 'us' : 'vscode';
  const { title, progress } = traits;
  const shown = turn.input.host?.showsCalls && toShownCall({ name, input }, traits);
  const { description } = (shown && (await shown.catch(() => undefined))) || {};
  const details = { title, progress, description };
  store.dispatch({ type: 'callStarted', call: index, at: Date.now(), shownBy, ...details });
  if (turn.save) await turn.save().then(() => signal.throwIfAborted());

  let isRunning = true;
  const report = (text: string): void => {
    if (!isRunning || signal.aborted) return;
    store.dispatch({ type: 'progress', call: index, text: String(text) });
  };
  const response = options.responseStreamOptions?.stream;
  const invocation = {
    input,
    toolInvocationToken: turn.request.toolInvocationToken,
    tokenizationOptions,
    ...(isAdHocTool(tool) && { callId: id, response, report }),
  };
  const run = {
    tool,
    // With this mark, a tool from `defineTool` doesn't ask again. It stores nothing, so a replay has
    // no stand-in for it in `effects.ledger`.
    options: isAllowed(call) ? ledger.allow(tool, invocation) : invocation,
    timeoutMs: options.toolTimeoutMs,
    token: turn.token,
  };
  const { effects } = turn.input;
  const { returned, status, result, images } = await effects.runTool(run, id, turn);
  isRunning = false;
  // The ledger knows at once. Its store is not worth holding back the result for.
  if (runKey) void effects.ledger.end({ ...call, runKey }, toRunStatus(status), turn.ledgerStore);
  if (returned) turn.live.returned.set(id, { text: result, value: returned });
  return { status, result, ...(images && { images }) };
}
