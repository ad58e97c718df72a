import vscode = require('vscode');
import type { ActorInput, ActorOutput } from '../../../machines/context';
import { isBadImage } from '../../state/toRecord';
import { brokenText, type TurnState } from '../../state/TurnState';
import type { Thinking } from '../../providers/hostParts';
import { addThinking } from '../../providers/thinking';
import { usageIn } from '../../providers/usage';
import type { Usage } from '../../record/format';
import { toJson } from '../../text/json';
import { isBlank } from '../../text/markdown';
import { estimateTokens } from '../../text/tokens';
import { FIND_TOOLS } from '../../tools/Toolset';
import { Faulted, modelFault, type FaultDeps } from './faults';
import { textPath, type TextPathDeps } from './textPath';
import type { TurnTools } from '../services/TurnTools';
import type { LiveRounds } from '../services/LiveRounds';
import { vetCalls } from './vetCalls';
import { DEFAULT_STALL_MS, watchStream } from './watchStream';

export interface StreamDeps extends FaultDeps {
  tools: TurnTools;
  live: LiveRounds;
  options: TextPathDeps['options'] & { stallTimeoutMs?: number };
}

export const EMPTY_RESPONSE = 'The response was empty.';

interface Response {
  /** As the model wrote it. */
  text: string;
  calls: { callId: string; name: string; input: string }[];
  thinking: Thinking[];
  usage?: Usage;
}

/** The `stream` state: passes the model's text on as it comes, and collects its calls. */
export async function stream(turn: StreamDeps, { canRetry }: ActorInput): Promise<ActorOutput> {
  const { model, forced, offered } = turn.exchange.rendered!;
  const response = await read(turn);
  const usage = usageOf(turn, response);
  // Only now, since an error may merely quote the words of a fault.
  const repairs = turn.models.faults.filter((one) => one.repair && !isBadImage(one));
  if (repairs.length) turn.models.repairs.remember(model, repairs);

  const isEmpty =
    !response.calls.length && isBlank(response.text) && isBlank(brokenText(turn.store.state));
  if (isEmpty && canRetry && !wasEmptyBefore(turn.store.state)) {
    const fault = {
      origin: 'model',
      kind: 'other',
      message: EMPTY_RESPONSE,
      retry: true,
      usage,
    } as const;
    throw new Faulted(new Error(EMPTY_RESPONSE), fault);
  }

  const calls = response.calls.map(({ callId, name, input }) => ({
    id: turn.live.ids.claim(callId),
    name: turn.tools.current.ownName(name),
    input,
  }));
  turn.store.dispatch({ type: 'responded', calls, usage });
  if (isEmpty) turn.store.dispatch({ type: 'silent' });
  if (forced) turn.store.dispatch({ type: 'forced' });
  const { thinking: parts } = response;
  if (parts.length) turn.live.thinking.set(turn.store.state.open!.step, { model, parts });

  if (turn.tools.current.has(FIND_TOOLS) && offered.some(({ name }) => name === FIND_TOOLS)) {
    const isOffered = (name: string) =>
      offered.some((tool) => tool.name === turn.tools.current.sentName(name));
    const called = new Set(calls.map(({ name }) => name));
    const guessed = [...called].filter((name) => !isOffered(name) && turn.tools.current.get(name));
    if (guessed.length)
      turn.tools.offerFound(guessed.filter((name) => !turn.tools.current.has(name)));
  }
  await vetCalls(turn);
  return { calls: calls.length };
}

async function read(turn: StreamDeps): Promise<Response> {
  const response: Response = { text: '', calls: [], thinking: [] };
  const path = textPath(turn);
  const { stallTimeoutMs = DEFAULT_STALL_MS } = turn.options;
  let broke: { error: unknown } | undefined;
  try {
    broke = await watchStream(
      turn.exchange.response!.stream,
      stallTimeoutMs,
      turn.signal,
      (part) => {
        if (part instanceof vscode.LanguageModelTextPart) {
          response.text += part.value ?? '';
          if (part.value) path.add(part.value);
        } else if (part instanceof vscode.LanguageModelToolCallPart) {
          const { callId, name, input } = part;
          response.calls.push({
            callId: String(callId),
            name: String(name),
            input: toJson(input ?? {}),
          });
        } else {
          response.usage = usageIn(part) ?? response.usage;
          addThinking(response.thinking, part);
        }
      },
    );
  } catch (error) {
    await path.end(true);
    throw error;
  }
  await path.end(!!broke);
  if (!broke) return response;

  // A request that gave nothing at all is taken to have cost nothing.
  const began =
    response.usage || response.text || response.calls.length || response.thinking.length;
  const { cause, fault } = await modelFault(turn, broke.error);
  throw new Faulted(cause, { ...fault, usage: began ? usageOf(turn, response) : undefined });
}

function usageOf(turn: StreamDeps, { usage, text, calls, thinking }: Response): Usage {
  if (usage) return usage;
  const texts = [
    text,
    ...calls.map(({ name, input }) => name + input),
    ...thinking.map(({ value }) => value),
  ];
  return {
    input: turn.store.state.sent!.tokens,
    output: estimateTokens(texts.join('')),
    estimated: true,
  };
}

/** Whether the present request has been asked again for that reason already. */
function wasEmptyBefore({ faults, rounds }: TurnState): boolean {
  const since = rounds.at(-1)?.step ?? -1;
  const lastWhole = faults.findLastIndex(({ step }) => step <= since);
  return faults.slice(lastWhole + 1).some(({ message }) => message === EMPTY_RESPONSE);
}
