import pLimit = require('p-limit');
import type * as vscode from 'vscode';
import type { ActorOutput } from '../../../machines/context';
import { checkGrants, isAllowed } from '../state/grants';
import { getCall, getOpenCalls, type OpenCall } from '../state/TurnState';
import type { CallEnd } from '../../record/format';
import { isAdHocTool, type Tool } from '../../tools/tool';
import { FINAL_ANSWER } from '../../tools/Toolset';
import { withApproval } from '../../tools/approval';
import { findImplementation, getCallTraits, type CallTraits } from '../../tools/traits';
import { checkApproval, type ApprovalDeps } from './approval';
import type { Exchange } from '../services/Exchange';
import type { TurnModels } from '../services/TurnModels';
import type { LiveRounds } from '../services/LiveRounds';
import type { BudgetMeter } from '../services/BudgetMeter';
import type { TurnPrompt } from '../../prompt/TurnPrompt';
import type { ToolEnd, ToolRun } from '../../tools/runTool';

export interface InvokeToolsDeps extends ApprovalDeps {
  exchange: Exchange;
  models: TurnModels;
  live: LiveRounds;
  meter: BudgetMeter;
  prompt: TurnPrompt;
  signal: AbortSignal;
  token: vscode.CancellationToken;
  request: Pick<vscode.ChatRequest, 'toolInvocationToken'>;
  options: ApprovalDeps['options'] & {
    toolConcurrency?: number;
    toolTimeoutMs?: number;
    responseStreamOptions?: { stream: vscode.ChatResponseStream };
  };
  runTool(run: ToolRun, callId: string): Promise<ToolEnd>;
}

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

/** The `invokeTools` state: runs the pending calls. No tool runs anywhere else. */
export async function invokeTools(turn: InvokeToolsDeps): Promise<ActorOutput> {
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
  const tokenizationOptions: vscode.LanguageModelToolTokenizationOptions = {
    tokenBudget: Math.max(1, Math.floor((await roomForResults(turn)) / jobs.length)),
    countTokens: async (text) => count(text),
  };

  const limit = pLimit(options.toolConcurrency ?? Infinity);
  const finish = async (job: Job): Promise<void> => {
    if (signal.aborted) return;
    const { index, call, traits } = job;
    const end = traits ? await runCall(turn, job, traits, tokenizationOptions) : call.refusal!;
    if (!signal.aborted) {
      turn.store.dispatch({ type: 'callEnded', call: index, end, at: Date.now() });
    }
  };
  for (const batch of toBatches(jobs)) await Promise.all(batch.map((job) => limit(finish, job)));
  return { spent: !!meter.spent };
}

/** The calls of a batch run side by side, and the batches in order. A sequential call is alone. */
function toBatches(jobs: readonly Job[]): Job[][] {
  const batches: Job[][] = [[]];
  for (const job of jobs) {
    const { call, traits } = job;
    const isApproved = call.needsApproval || checkGrants(call).length > 0;
    if (traits && (traits.sequential ?? isApproved)) batches.push([job], []);
    else batches.at(-1)!.push(job);
  }
  return batches;
}

/** The tokens that the results of the open round can share. A resumed turn may lack a prompt. */
async function roomForResults({
  exchange: { rendered },
  store: { state },
  models,
}: InvokeToolsDeps): Promise<number> {
  if (!rendered) return models.window / 2;
  const nextTools = rendered.forced ? rendered.offered : undefined;
  return rendered.prompt.roomForResults(state.open!.text, getOpenCalls(state), nextTools);
}

async function runCall(
  turn: InvokeToolsDeps,
  { index, call: { id, name, input } }: Job,
  traits: CallTraits,
  tokenizationOptions: vscode.LanguageModelToolTokenizationOptions,
): Promise<CallEnd> {
  const { store, meter, signal, options } = turn;
  const isAnswer = name === FINAL_ANSWER && turn.tools.current.isBuiltIn(name);
  const isOverBudget = (): boolean => !isAnswer && meter.isOutOf('calls');
  // Nobody is asked about a call that cannot run, and a refused call costs nothing.
  const refusal = isOverBudget() ? OVER_BUDGET : await checkApproval(turn, index, traits);
  if (refusal || isOverBudget()) return refusal ?? OVER_BUDGET;
  if (!isAnswer) meter.charge('calls', 1);

  const isApproved = isAllowed(getCall(store.state.open!, index));
  const offered: Tool = turn.tools.current.get(name)!;
  // Through VS Code, a registered tool of ours that the user has allowed would ask them again.
  const tool = (isApproved && traits.needsApproval && findImplementation(offered)) || offered;
  const shownBy = isAnswer ? 'nobody' : isAdHocTool(tool) ? 'us' : 'host';
  const { title, progress } = traits;
  store.dispatch({ type: 'callStarted', call: index, at: Date.now(), shownBy, title, progress });

  let isRunning = true;
  const invocation = {
    input: JSON.parse(input) as object,
    toolInvocationToken: turn.request.toolInvocationToken,
    tokenizationOptions,
    ...(isAdHocTool(tool) && {
      callId: id,
      response: options.responseStreamOptions?.stream,
      report(text: string): void {
        if (isRunning && !signal.aborted) store.dispatch({ type: 'progress', text: String(text) });
      },
    }),
  };
  const run = {
    tool,
    options: isApproved ? withApproval(tool, invocation) : invocation,
    timeoutMs: options.toolTimeoutMs,
    token: turn.token,
  };
  const { returned, status, result, images } = await turn.runTool(run, id);
  isRunning = false;
  if (returned) turn.live.returned.set(id, { text: result, value: returned });
  return { status, result, ...(images && { images }) };
}
