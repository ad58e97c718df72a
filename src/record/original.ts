import type * as vscode from 'vscode';
import { chatApi } from '../util/chatApi';
import { isObject, parseObject, toJson } from '../util/json';
import type { PromptCall, PromptRound } from './rounds';
import { UNFINISHED } from './runs';
import { readToolOutput } from './toolOutput';

/** A response that held tool calls, as `@vscode/chat-extension-utils` stores it. */
export interface ToolCallRound {
  response: string;
  toolCalls: vscode.LanguageModelToolCallPart[];
}

/** A turn's calls and results, as `@vscode/chat-extension-utils` stores them. */
export interface ToolCallsMetadata {
  toolCallRounds: ToolCallRound[];
  toolCallResults: Record<string, vscode.LanguageModelToolResult>;
}

/** The metadata of a result, as `@vscode/chat-extension-utils` stores it. */
export interface TsxToolUserMetadata {
  toolCallsMetadata: ToolCallsMetadata;
}

/**
 * Whether metadata has `toolCallsMetadata`. That is so for a result just returned, and for history
 * that `@vscode/chat-extension-utils` stored. For this library's history, use `getTurnRecord`.
 */
export function isTsxToolUserMetadata(obj: unknown): obj is TsxToolUserMetadata {
  return (
    isObject(obj) &&
    isObject(obj.toolCallsMetadata) &&
    Array.isArray(obj.toolCallsMetadata.toolCallRounds)
  );
}

/** The rounds of a turn that the original stored, or `undefined` if this is not one. */
export function readOriginal(metadata: unknown, visibleText: string): PromptRound[] | undefined {
  if (!isTsxToolUserMetadata(metadata)) return undefined;
  const { toolCallRounds, toolCallResults: results } = metadata.toolCallsMetadata;
  if (!toolCallRounds.every(isRound)) return undefined;

  const rounds = toolCallRounds.map(({ response, toolCalls }): PromptRound => ({
    text: response,
    calls: toolCalls.map(({ callId, name, input }) => ({
      id: callId,
      name,
      input: toJson(input ?? {}),
      ...(isObject(results) && Object.hasOwn(results, callId)
        ? readToolOutput(results[callId])
        : { result: UNFINISHED }),
    })),
  }));
  if (rounds.at(-1)?.calls.length === 0) return rounds;

  // The answer is not stored, so it is what the user saw after the text of the rounds.
  let answer = visibleText;
  for (const { text } of rounds) if (answer.startsWith(text)) answer = answer.slice(text.length);
  return [...rounds, { text: answer, calls: [] }];
}

function isRound(round: unknown): boolean {
  return (
    isObject(round) &&
    typeof round.response === 'string' &&
    Array.isArray(round.toolCalls) &&
    round.toolCalls.every(
      (call) => isObject(call) && typeof call.callId === 'string' && typeof call.name === 'string',
    )
  );
}

/** A finished turn in the original's shape. */
export function toOriginal(all: readonly PromptRound[]): ToolCallsMetadata {
  const rounds = all.filter((round) => round.calls.length);
  return {
    toolCallRounds: rounds.map(({ text, calls }) => ({
      response: text,
      toolCalls: calls.map(
        ({ id, name, input }) =>
          new chatApi.LanguageModelToolCallPart(id, name, parseObject(input)),
      ),
    })),
    toolCallResults: Object.fromEntries(
      rounds.flatMap(({ calls }) => calls.map((call) => [call.id, toToolResult(call)])),
    ),
  };
}

export const textResult = (text: string): vscode.LanguageModelToolResult =>
  new chatApi.LanguageModelToolResult([new chatApi.LanguageModelTextPart(text)]);

export const toToolResult = ({
  returned,
  result,
}: Pick<PromptCall, 'returned' | 'result'>): vscode.LanguageModelToolResult =>
  returned ?? textResult(result);
