import type * as vscode from 'vscode';
import { openCalls } from '../journal/TurnState';
import type { CallEnd } from '../record/format';
import { isAdHocTool } from '../tools/tool';
import type { Turn } from './Turn';

/** The `invokeTools` state: runs the pending calls side by side. No tool runs anywhere else. */
export async function invokeTools(turn: Turn): Promise<void> {
  const { options, signal } = turn;
  const calls = openCalls(turn.state);
  const waiting = [...calls.keys()].filter((index) => !calls[index]!.end);
  if (!waiting.length) return;
  const rewriters = (options.states ?? []).filter((state) => state.rewritesResults);
  turn.append({ type: 'invoking', unseenBy: rewriters.map(({ name }) => name) });

  const { prompt, forced } = turn.rendered!;
  const nextTools = forced ? turn.toolset.definitions : undefined;
  const room = await prompt.roomForResults(turn.state.open!.text, calls, nextTools);
  const tokenizationOptions: vscode.LanguageModelToolTokenizationOptions = {
    tokenBudget: Math.max(1, Math.floor(room / waiting.length)),
    countTokens: async (text) => prompt.count(text),
  };

  const queue = waiting.values();
  const work = async (): Promise<void> => {
    for (const call of queue) {
      if (signal.aborted) return;
      const end = calls[call]!.refusal ?? (await runCall(turn, call, tokenizationOptions));
      if (!signal.aborted) turn.append({ type: 'callEnded', call, end, at: Date.now() });
    }
  };
  const workers = Math.min(options.toolConcurrency ?? Infinity, waiting.length);
  await Promise.all(Array.from({ length: workers }, work));
}

async function runCall(
  turn: Turn,
  call: number,
  tokenizationOptions: vscode.LanguageModelToolTokenizationOptions,
): Promise<CallEnd> {
  const { id, name, input } = openCalls(turn.state)[call]!;
  const { tool } = turn.toolset.get(name)!;
  turn.append({ type: 'callStarted', call, at: Date.now(), adHoc: isAdHocTool(tool) });
  const { toolInvocationToken } = turn.request;
  const options = { input: JSON.parse(input) as object, toolInvocationToken, tokenizationOptions };
  const run = { tool, options, timeoutMs: turn.options.toolTimeoutMs, token: turn.token };
  const { returned, status, result, images } = await turn.effects.runTool(run, id);
  if (returned) turn.live.returned.set(id, { text: result, value: returned });
  return { status, result, ...(images && { images }) };
}
