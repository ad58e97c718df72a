import vscode = require('vscode');
import type { ActorOutput } from '../../machines/context';
import type { Thinking } from '../model/hostParts';
import { addThinking } from '../model/thinking';
import { toJson } from '../text/json';
import { modelFault } from './faults';
import type { Turn } from './Turn';
import { vetCalls } from './vetCalls';

/** The `stream` state: passes the model's text on as it comes, and collects its calls. */
export async function stream(turn: Turn): Promise<ActorOutput> {
  const { model, forced } = turn.rendered!;
  const parts: vscode.LanguageModelToolCallPart[] = [];
  const thinking: Thinking[] = [];

  for await (const part of partsOf(turn)) {
    // Some providers ignore the token.
    turn.signal.throwIfAborted();
    if (part instanceof vscode.LanguageModelToolCallPart) parts.push(part);
    else if (!(part instanceof vscode.LanguageModelTextPart)) addThinking(thinking, part);
    else if (part.value) turn.append({ type: 'wrote', text: part.value });
  }

  const calls = parts.map(({ callId, name, input }) => ({
    id: turn.live.ids.claim(String(callId)),
    name: turn.toolset.ownName(String(name)),
    input: toJson(input ?? {}),
  }));
  turn.append({ type: 'responded', calls });
  if (thinking.length) turn.live.thinking.set(turn.state.open!.step, { model, parts: thinking });
  if (forced) turn.append({ type: 'forcing', tools: turn.state.toForce.slice(1) });
  await vetCalls(turn);
  return { calls: calls.length };
}

/** The response, whose errors, unlike those of its reader, are the model's. */
async function* partsOf(turn: Turn): AsyncGenerator<unknown> {
  try {
    yield* turn.response!;
  } catch (error) {
    throw modelFault(turn, error);
  }
}
