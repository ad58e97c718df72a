import vscode = require('vscode');
import type { StepOutput } from '../../machines/context';
import { newerParts, type Thinking } from '../model/hostParts';
import type { LiveRound } from '../record/TurnLog';
import { asRetryable } from './failure';
import type { Turn } from './Turn';

/** The `stream` state: passes the model's text on as it comes, and collects its calls. */
export async function stream(turn: Turn): Promise<StepOutput> {
  const { log, output, sent } = turn;
  const calls: vscode.LanguageModelToolCallPart[] = [];
  let round: LiveRound | undefined;
  let thinking: Thinking | undefined;

  try {
    for await (const part of sent!.stream) {
      // Some providers ignore the token.
      turn.signal.throwIfAborted();
      if (part instanceof vscode.LanguageModelToolCallPart) {
        calls.push(part);
      } else if (part instanceof vscode.LanguageModelTextPart) {
        if (!part.value) continue;
        (round ??= log.addRound()).text += part.value;
        output.text(part);
      } else {
        thinking = addThinking(thinking, part);
      }
    }
  } catch (error) {
    // Once text is shown, a retry would show it twice.
    throw round ? error : asRetryable(error);
  }
  turn.signal.throwIfAborted();

  round ??= log.addRound();
  round.calls = calls.map((call) => log.newCall(call, turn.toolset.ownName(String(call.name))));
  turn.rounds.begin(round, thinking && { model: sent!.model, parts: [thinking] });
  if (sent!.forced) turn.toolsToForce.shift();
  turn.prepared = undefined;
  return { calls: calls.length };
}

/** Copilot keeps only the first thinking part of a message, so the pieces are joined into one. */
function addThinking(soFar: Thinking | undefined, part: unknown): Thinking | undefined {
  const Part = newerParts.LanguageModelThinkingPart;
  if (!Part || !(part instanceof Part)) return soFar;
  return {
    value: (soFar?.value ?? '') + [part.value].flat().join(''),
    id: part.id || soFar?.id,
    metadata: part.metadata ? { ...soFar?.metadata, ...part.metadata } : soFar?.metadata,
  };
}
