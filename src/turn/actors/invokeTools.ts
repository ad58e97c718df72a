import type * as vscode from 'vscode';
import type { ActorOutput } from '../../../machines/context';
import { openCalls, type OpenCall } from '../../state/TurnState';
import type { CallEnd } from '../../record/format';
import { isAdHocTool } from '../../tools/tool';
import { FINAL_ANSWER } from '../../tools/Toolset';
import { lacksApproval, type ApprovalDeps } from './approval';
import type { LiveRounds } from '../services/LiveRounds';
import type { Meter } from '../services/Meter';
import type { TurnPrompt } from '../../prompt/TurnPrompt';
import type { ToolEnd, ToolRun } from '../../tools/runTool';

export interface InvokeToolsDeps extends ApprovalDeps {
  live: LiveRounds;
  meter: Meter;
  prompt: TurnPrompt;
  signal: AbortSignal;
  token: vscode.CancellationToken;
  request: Pick<vscode.ChatRequest, 'toolInvocationToken'>;
  options: ApprovalDeps['options'] & { toolConcurrency?: number; toolTimeoutMs?: number };
  runTool(run: ToolRun, callId: string): Promise<ToolEnd>;
}

const OVER_BUDGET: CallEnd = {
  status: 'skipped',
  result: "The call was not run, as this turn's budget of calls is used up.",
};

/** The `invokeTools` state: runs the pending calls side by side. No tool runs anywhere else. */
export async function invokeTools(turn: InvokeToolsDeps): Promise<ActorOutput> {
  const { options, signal, meter } = turn;
  const calls = openCalls(turn.store.state);
  const waiting = [...calls.keys()].filter((index) => !calls[index]!.end);
  if (!waiting.length) return { spent: !!meter.spent };
  const refusals = calls.map((call) => call.end ?? call.refusal ?? lacksApproval(turn, call));
  const rewriters = (options.states ?? []).filter((state) => state.rewritesResults);
  if (rewriters.length) {
    turn.store.dispatch({ type: 'invoking', unseenBy: rewriters.map(({ name }) => name) });
  }

  const count = turn.prompt.countFor(turn.models.current);
  const tokenizationOptions: vscode.LanguageModelToolTokenizationOptions = {
    tokenBudget: Math.max(1, Math.floor((await roomForResults(turn)) / waiting.length)),
    countTokens: async (text) => count(text),
  };

  const queue = waiting.values();
  const work = async (): Promise<void> => {
    for (const index of queue) {
      if (signal.aborted) return;
      const end =
        refusals[index] ?? (await runCall(turn, calls[index]!, index, tokenizationOptions));
      if (!signal.aborted)
        turn.store.dispatch({ type: 'callEnded', call: index, end, at: Date.now() });
    }
  };
  const workers = Math.min(options.toolConcurrency ?? Infinity, waiting.length);
  await Promise.all(Array.from({ length: workers }, work));
  return { spent: !!meter.spent };
}

/** The tokens that the results of the open round can share. A resumed turn may lack a prompt. */
async function roomForResults({
  exchange: { rendered },
  store: { state },
  models,
}: InvokeToolsDeps): Promise<number> {
  if (!rendered) return models.window / 2;
  const nextTools = rendered.forced ? rendered.offered : undefined;
  return rendered.prompt.roomForResults(state.open!.text, openCalls(state), nextTools);
}

async function runCall(
  turn: InvokeToolsDeps,
  { id, name, input }: OpenCall,
  index: number,
  tokenizationOptions: vscode.LanguageModelToolTokenizationOptions,
): Promise<CallEnd> {
  const tool = turn.tools.current.get(name)!;
  const isAnswer = name === FINAL_ANSWER && turn.tools.current.has(name);
  if (!isAnswer) {
    if (turn.meter.isOutOf('calls')) return OVER_BUDGET;
    turn.meter.charge('calls', 1);
  }
  const shownBy = isAnswer ? 'nobody' : isAdHocTool(tool) ? 'us' : 'host';
  turn.store.dispatch({ type: 'callStarted', call: index, at: Date.now(), shownBy });
  const { toolInvocationToken } = turn.request;
  const run = {
    tool,
    options: { input: JSON.parse(input) as object, toolInvocationToken, tokenizationOptions },
    timeoutMs: turn.options.toolTimeoutMs,
    token: turn.token,
  };
  const { returned, status, result, images } = await turn.runTool(run, id);
  if (returned) turn.live.returned.set(id, { text: result, value: returned });
  return { status, result, ...(images && { images }) };
}
