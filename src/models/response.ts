import type * as vscode from 'vscode';
import { newerParts } from '../providers/hostParts';
import { isText } from '../providers/messages';
import { chatApi } from '../util/chatApi';
import { parseObject } from '../util/json';
import type { ByProvider, FinishReason, StreamEvent, Usage } from './specification';

/** What `sendRequest` resolves to. As in VS Code, only one of `stream` and `text` can be read. */
export const createResponse = (
  stream: AsyncIterable<unknown>,
): vscode.LanguageModelChatResponse => ({ stream, text: readText(stream) });

async function* readText(parts: AsyncIterable<unknown>): AsyncGenerator<string> {
  for await (const part of parts) if (isText(part)) yield part.value;
}

interface Reading {
  /** The request set an output limit of its own, so reaching that is a normal end. */
  hasOwnLimit: boolean;
  onCall(id: string, metadata: ByProvider | undefined): void;
}

/** Converts the events of a response to VS Code's parts. It throws if the response is not whole. */
export async function* convertEvents(
  events: AsyncIterable<StreamEvent>,
  { hasOwnLimit, onCall }: Reading,
): AsyncGenerator<unknown> {
  const { LanguageModelThinkingPart: ThinkingPart } = newerParts;
  let finish: FinishReason = { unified: 'other' };
  let [hasText, hasCalls] = [false, false];
  for await (const event of events) {
    switch (event.type) {
      case 'text-delta':
        hasText ||= event.delta.trim() !== '';
        if (event.delta) yield new chatApi.LanguageModelTextPart(event.delta);
        break;
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const { delta = '', id, providerMetadata } = event;
        const metadata = providerMetadata && { providerMetadata };
        if (ThinkingPart) yield new ThinkingPart(delta, id, metadata);
        break;
      }
      // A sign of life, so that a long call from a slow model is not taken for a stall.
      case 'tool-input-delta':
        if (ThinkingPart) yield new ThinkingPart('');
        break;
      case 'tool-call': {
        const { toolCallId, toolName, input } = event;
        if (event.providerExecuted) break;
        hasCalls = true;
        onCall(toolCallId, event.providerMetadata);
        yield new chatApi.LanguageModelToolCallPart(toolCallId, toolName, parseObject(input));
        break;
      }
      case 'raw':
        finish.raw = findRawReason(event.rawValue) ?? finish.raw;
        break;
      case 'finish': {
        const { finishReason: reason } = event;
        finish = typeof reason === 'string' ? { ...finish, unified: reason } : reason;
        const usage = convertUsage(event);
        if (usage) yield usage;
        break;
      }
      case 'error':
        throw event.error;
    }
  }
  // The turn has its own answers to a call that was cut off, and to an empty response.
  checkFinish(finish, hasOwnLimit || hasCalls || !hasText);
}

/** Servers have words of their own for a normal end, such as `eos` and `end_turn`. */
const NORMAL_END = /(?<![a-z])(eos|stop|end|complete|finish|done|tool|function)/i;

/** The errors have Copilot's words for the same faults, where it has any. */
function checkFinish({ unified, raw = '' }: FinishReason, mayReachLimit: boolean): void {
  if (unified === 'stop' || unified === 'tool-calls') return;
  if (unified === 'content-filter') throw new Error('Response got filtered.');
  if (raw.includes('context_window')) throw new Error(`The response stopped: ${raw}.`);
  if (unified === 'length') {
    if (!mayReachLimit) throw new Error('Response too long.');
  } else if (unified === 'error' || !NORMAL_END.test(raw)) {
    throw new Error(`The response broke off: ${raw || 'no reason was given'}.`);
  }
}

interface RawChunk {
  choices?: { finish_reason?: string }[];
  candidates?: { finishReason?: string }[];
  delta?: { stop_reason?: string };
}

function findRawReason(value: unknown): string | undefined {
  const { choices, candidates, delta } = (value ?? {}) as RawChunk;
  return choices?.[0]?.finish_reason ?? candidates?.[0]?.finishReason ?? delta?.stop_reason;
}

function convertUsage(event: { usage?: Usage; providerMetadata?: ByProvider }): unknown {
  const { inputTokens, outputTokens, cachedInputTokens } = event.usage ?? {};
  const output = typeof outputTokens === 'object' ? outputTokens?.total : outputTokens;
  if (inputTokens === undefined || output === undefined) return undefined;
  if (typeof inputTokens === 'object') {
    const { total: input, cacheRead: cached } = inputTokens;
    return input === undefined ? undefined : createUsagePart({ input, output, cached });
  }
  // In version 2, Anthropic's count leaves out what was read from its cache, or written to it.
  const anthropic = event.providerMetadata?.anthropic;
  const omitted = anthropic
    ? (cachedInputTokens ?? 0) + Number(anthropic.cacheCreationInputTokens ?? 0)
    : 0;
  return createUsagePart({ input: inputTokens + omitted, output, cached: cachedInputTokens });
}

/** The last part of a response, as Copilot sends it. Nothing on a host that has no data parts. */
export function createUsagePart(usage: {
  input: number;
  output: number;
  cached?: number;
}): unknown {
  const { input, output, cached } = usage;
  const json = JSON.stringify({
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    ...(cached !== undefined && { prompt_tokens_details: { cached_tokens: cached } }),
  });
  const { LanguageModelDataPart: DataPart } = newerParts;
  return DataPart && new DataPart(new TextEncoder().encode(json), 'usage');
}
