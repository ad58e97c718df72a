import type * as vscode from 'vscode';
import type { CallEnd, LiveCall } from '../record/TurnLog';
import { checkInput } from '../tools/checkInput';
import { isAdHocTool } from '../tools/tool';
import type { Turn } from './Turn';

/** The `invokeTools` state: runs the pending calls side by side. No tool runs anywhere else. */
export async function invokeTools(turn: Turn): Promise<void> {
  const { rounds, options, signal } = turn;
  const waiting = rounds.pendingCalls;
  if (!waiting.length) return;
  for (const { name, rewritesResults } of options.states ?? []) {
    if (rewritesResults) rounds.unseenBy.add(name);
  }

  const { prompt, forced } = turn.sent!;
  const nextTools = forced ? turn.toolset.definitions : undefined;
  const room = await prompt.roomForResults(
    turn.log.rounds.at(-1)!.text,
    rounds.openCalls,
    nextTools,
  );
  const tokenizationOptions: vscode.LanguageModelToolTokenizationOptions = {
    tokenBudget: Math.max(1, Math.floor(room / waiting.length)),
    countTokens: async (text) => prompt.count(text),
  };

  const work = async (): Promise<void> => {
    for (let call; !signal.aborted && (call = waiting.shift());) {
      const end = await runCall(turn, call, tokenizationOptions);
      if (!signal.aborted) rounds.endCall(call, end);
    }
  };
  const workers = Math.min(options.toolConcurrency ?? Infinity, waiting.length);
  await Promise.all(Array.from({ length: workers }, work));
}

async function runCall(
  turn: Turn,
  call: LiveCall,
  tokenizationOptions: vscode.LanguageModelToolTokenizationOptions,
): Promise<CallEnd> {
  const offered = turn.toolset.get(call.name);
  if (!offered) {
    const names = turn.toolset.definitions.map(({ name }) => name).join(', ') || 'none';
    const result = `The tool ${call.name} is not available. Available tools: ${names}.`;
    return { status: 'unavailable', result };
  }

  const { tool, definition } = offered;
  const input = JSON.parse(call.input) as object;
  const invalid = checkInput(input, definition.inputSchema);
  if (invalid) return { status: 'invalid', result: invalid.message };

  // VS Code shows the calls of registered tools itself.
  if (isAdHocTool(tool)) turn.output.progress(`Running ${tool.name}…`);
  call.startedAt = Date.now();
  const { toolInvocationToken } = turn.request;
  const options = { input, toolInvocationToken, tokenizationOptions };
  return turn.effects.runTool(
    { tool, options, timeoutMs: turn.options.toolTimeoutMs, token: turn.token },
    call,
  );
}
