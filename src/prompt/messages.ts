import { Raw } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import { getMessageText } from '../elements/renderRaw';
import { isDataPart, newerParts, type DataPart, type Thinking } from '../providers/hostParts';
import { orderResponseParts } from '../providers/response/thinking';
import {
  getTypeAtProvider,
  imageNote,
  imageType,
  MAX_IMAGE_BYTES,
  stripDataUrlPrefix,
} from '../record/image';
import { UNFINISHED } from '../record/runs';
import { fromBase64 } from '../util/bytes';
import { chatApi } from '../util/chatApi';
import { parseObject, wellFormedJson } from '../util/json';
import { isBlank } from '../util/markdown';

/** The names under which calls are sent, and the reasoning that goes with them. */
interface Conversion {
  toolName(name: string): string;
  /** An id that is unique in the request, for the nth call of these messages. */
  callId(id: string, nth: number): string;
  /** Goes into the first assistant message. */
  thinking?: readonly Thinking[];
}

type Message = vscode.LanguageModelChatMessage;
type Content = vscode.LanguageModelTextPart | DataPart;

/**
 * Converts prompt-tsx's messages to ones that every provider accepts. Its own conversion drops
 * system messages and images, and sends blank text beside calls.
 */
export function toChatMessages(raw: readonly Raw.ChatMessage[], how: Conversion): Message[] {
  const messages: Message[] = [];
  const add = (role: 'User' | 'Assistant', parts: unknown[], name?: string): void => {
    if (!parts.length) return;
    for (const part of parts) {
      if (isDataPart(part)) part.mimeType = getTypeAtProvider(part.data, part.mimeType);
    }
    const message = chatApi.LanguageModelChatMessage[role]('', name?.toWellFormed());
    message.content = parts as typeof message.content;
    messages.push(message);
  };

  let nth = 0;
  for (let i = 0; i < raw.length; i++) {
    const message = raw[i]!;
    // The system role needs a proposed API, and a result with no call can only be told as text.
    if (message.role !== Raw.ChatRole.Assistant) {
      add('User', convertContent(message), message.name);
      continue;
    }

    const results: Raw.ToolChatMessage[] = [];
    while (raw[i + 1]?.role === Raw.ChatRole.Tool) results.push(raw[++i] as Raw.ToolChatMessage);
    const calls = (message.toolCalls ?? []).map((call) => ({
      name: how.toolName(call.function.name),
      id: how.callId(call.id, nth++),
      input: parseObject(wellFormedJson(call.function.arguments)),
      result: takeResult(results, call.id),
    }));

    const parts = calls.map((c) => new chatApi.LanguageModelToolCallPart(c.id, c.name, c.input));
    const thinking = messages.length ? [] : how.thinking;
    const text = textParts(getMessageText(message));
    add('Assistant', orderResponseParts(thinking, text, parts), message.name);
    for (const { id, result } of calls) {
      add('User', [new chatApi.LanguageModelToolResultPart(id, result)]);
    }
    for (const orphan of results) add('User', convertContent(orphan));
  }
  return messages;
}

/** Pruning inside the participant's element can leave a call with no result. */
function takeResult(results: Raw.ToolChatMessage[], id: string): Content[] {
  const index = results.findIndex((result) => result.toolCallId === id);
  const content = index < 0 ? [] : convertContent(results.splice(index, 1)[0]!);
  return content.length ? content : textParts(UNFINISHED);
}

const textParts = (text: string): vscode.LanguageModelTextPart[] =>
  isBlank(text) ? [] : [new chatApi.LanguageModelTextPart(text.toWellFormed())];

function convertContent(message: Raw.ChatMessage): Content[] {
  return message.content.flatMap((part) => {
    if ('text' in part) return textParts(part.text);
    if ('imageUrl' in part) return dataParts(part.imageUrl.url);
    if (!('documentData' in part)) return [];
    return dataParts(part.documentData.data, part.documentData.mediaType);
  });
}

function dataParts(source: string, declaredType?: string): Content[] {
  const Part = newerParts.LanguageModelDataPart;
  if (!Part) return textParts(imageNote('this version of VS Code cannot send images'));
  const bytes = fromBase64(stripDataUrlPrefix(source));
  const mimeType = bytes && bytes.length <= MAX_IMAGE_BYTES && (declaredType ?? imageType(bytes));
  return mimeType ? [new Part(bytes, mimeType)] : textParts(imageNote('it could not be used'));
}

/** Deep copies of the messages of some sections. Only the bytes of images and PDFs are shared. */
export function copyMessages(lists: readonly { messages: readonly Message[] }[]): Message[] {
  // This runs for every part of every request, and each of these can be a getter.
  const { LanguageModelChatMessage: Message, LanguageModelTextPart: Text } = chatApi;
  const { LanguageModelToolCallPart: Call, LanguageModelToolResultPart: Result } = chatApi;
  const copyPart = (part: unknown): unknown => {
    if (part instanceof Text) return new Text(part.value);
    if (part instanceof Call) return new Call(part.callId, part.name, copyJson(part.input));
    if (part instanceof Result) return new Result(part.callId, part.content.map(copyPart));
    if (isDataPart(part)) return new newerParts.LanguageModelDataPart!(part.data, part.mimeType);
    const { value, id, metadata } = part as Thinking;
    return new newerParts.LanguageModelThinkingPart!(value, id, metadata && { ...metadata });
  };

  const copies: Message[] = [];
  for (const { messages } of lists) {
    for (const { role, content, name } of messages) {
      copies.push(new Message(role, content.map(copyPart) as typeof content, name));
    }
  }
  return copies;
}

/** Many times quicker than `structuredClone` for the few fields of a call's input. */
function copyJson<T extends object>(value: T): T {
  const copy = (Array.isArray(value) ? [...value] : { ...value }) as Record<string, unknown>;
  for (const key in copy) {
    const inner = copy[key];
    if (typeof inner === 'object' && inner) copy[key] = copyJson(inner);
  }
  return copy as T;
}
