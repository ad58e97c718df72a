import type * as vscode from 'vscode';
import { chatApi } from '../util/chatApi';
import { hash } from '../util/hash';
import { isDataPart, type DataPart } from './hostParts';

export type Message = vscode.LanguageModelChatMessage;

/** What is sent to a model. */
export interface ModelRequest {
  messages: Message[];
  tools: readonly vscode.LanguageModelChatTool[];
  /** Its one tool must be called. */
  forced: boolean;
}

export const isUser = ({ role }: Message): boolean =>
  role === chatApi.LanguageModelChatMessageRole.User;
export const isText = (part: unknown) => part instanceof chatApi.LanguageModelTextPart;
export const isCall = (part: unknown) => part instanceof chatApi.LanguageModelToolCallPart;
export const isResult = (part: unknown) => part instanceof chatApi.LanguageModelToolResultPart;
export const isThinking = (part: unknown): boolean =>
  !isText(part) && !isCall(part) && !isResult(part) && !isDataPart(part);

export const withContent = ({ role, name }: Message, content: unknown[]): Message =>
  new chatApi.LanguageModelChatMessage(role, content as Message['content'], name);

export const appendUserText = (request: ModelRequest, text: string): ModelRequest => ({
  ...request,
  messages: [...request.messages, chatApi.LanguageModelChatMessage.User(text)],
});

/** Replaces each part by what `map` returns for it. It returns the same request if none changed. */
export function mapParts(request: ModelRequest, map: (part: unknown) => unknown): ModelRequest {
  const messages = request.messages.map((message) => {
    const content = message.content.flatMap(map);
    return isSameList(content, message.content) ? message : withContent(message, content);
  });
  return isSameList(messages, request.messages) ? request : { ...request, messages };
}

const isSameList = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((item, i) => item === b[i]);

/** The images and PDFs of a request, oldest first. */
export const listFiles = ({ messages }: { messages: readonly Message[] }): DataPart[] =>
  messages
    .flatMap(({ content }): unknown[] => content)
    .flatMap((part) => (isResult(part) ? part.content : [part]))
    .filter(isDataPart);

export const isImage = ({ mimeType }: DataPart): boolean => mimeType.startsWith('image/');

/** Puts a note that gives the reason in place of each chosen image or PDF. */
export function replaceFiles(
  request: ModelRequest,
  isChosen: (file: DataPart) => boolean,
  reason: string,
): ModelRequest {
  const replace = (part: unknown): unknown => {
    if (isResult(part)) {
      const content = part.content.map(replace);
      if (isSameList(content, part.content)) return part;
      return new chatApi.LanguageModelToolResultPart(part.callId, content);
    }
    if (!isDataPart(part) || !isChosen(part)) return part;
    const what = isImage(part) ? 'An image' : 'A PDF';
    return new chatApi.LanguageModelTextPart(`[${what} was left out: ${reason}.]`);
  };
  return mapParts(request, replace);
}

/**
 * Writes calls and their results as plain text, since a request with no tools may hold neither.
 *
 * @param isChosen Which of the assistant's messages to convert. Default: all.
 */
export function callsAsText(
  messages: readonly Message[],
  isChosen: (message: Message) => boolean = () => true,
): Message[] {
  const names = new Map<string, string>();
  return messages.map((message) => {
    const { content } = message;
    const calls = content.filter(isCall);
    if (calls.length && isChosen(message)) {
      for (const { callId, name } of calls) names.set(callId, name);
      const text = [
        ...content.filter(isText).map(({ value }) => value),
        ...calls.map(
          ({ name, input }) => `[I called the tool ${name} with ${JSON.stringify(input)}]`,
        ),
      ].join('\n');
      return withContent(message, [new chatApi.LanguageModelTextPart(text)]);
    }
    const [result] = content.filter(isResult);
    if (!result || !names.has(result.callId)) return message;
    const heading = `[The result of the tool ${names.get(result.callId)}]\n`;
    return withContent(message, [new chatApi.LanguageModelTextPart(heading), ...result.content]);
  });
}

/** A call's id as nine letters and digits, which is all that Mistral takes. */
export const shortCallId = (id: string): string =>
  /^[a-z\d]{9}$/i.test(id) ? id : hash(id).toString(36).padStart(9, '0').slice(-9);
