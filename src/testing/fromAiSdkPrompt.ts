import vscode = require('vscode');
import { isDataPart, newerParts } from '../providers/hostParts';
import { isObject } from '../util/json';

/** A message of the AI SDK's `LanguageModelV2Prompt`, or of a later version's. */
interface Message {
  role: 'user' | 'assistant' | 'tool';
  content: Part[];
}

interface Part {
  type: 'text' | 'file' | 'reasoning' | 'tool-call' | 'tool-result';
  [field: string]: unknown;
}

/**
 * Converts VS Code's messages to an AI SDK prompt of the given version of the specification.
 *
 * @param callMetadata What the provider said of each call that it made, by the call's id.
 */
export function convertToPrompt(
  messages: readonly vscode.LanguageModelChatMessage[],
  specification: number,
  callMetadata: ReadonlyMap<string, object | undefined>,
): Message[] {
  const toolNames = new Map<string, string>();

  function convertPart(part: unknown): Part[] {
    const { LanguageModelThinkingPart: ThinkingPart } = newerParts;
    if (part instanceof vscode.LanguageModelTextPart) {
      return part.value ? [{ type: 'text', text: part.value }] : [];
    }
    if (part instanceof vscode.LanguageModelToolCallPart) {
      const { callId: toolCallId, name: toolName, input } = part;
      toolNames.set(toolCallId, toolName);
      const providerOptions = callMetadata.get(toolCallId);
      return [{ type: 'tool-call', toolCallId, toolName, input, providerOptions }];
    }
    if (part instanceof vscode.LanguageModelToolResultPart) {
      const parts = part.content.flatMap(convertPart);
      const value = parts.flatMap(({ text }) => text ?? []).join('\n');
      const [toolCallId, toolName] = [part.callId, toolNames.get(part.callId)];
      return [
        { type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } },
        ...parts.filter(({ type }) => type === 'file'),
      ];
    }
    if (ThinkingPart && part instanceof ThinkingPart) {
      const providerOptions = isObject(part.metadata) ? part.metadata.providerMetadata : undefined;
      return [{ type: 'reasoning', text: [part.value].flat().join(''), providerOptions }];
    }
    if (!isDataPart(part)) {
      throw new TypeError('A message holds a part that is not text, data, a call or a result.');
    }
    const { mimeType: mediaType, data } = part;
    // Such as `cache_control`: a word to one of VS Code's providers, and no content.
    if (!mediaType.includes('/')) return [];
    if (/^text\/|\bjson$/.test(mediaType)) {
      return [{ type: 'text', text: new TextDecoder().decode(data) }];
    }
    return [{ type: 'file', mediaType, data: specification < 4 ? data : { type: 'data', data } }];
  }

  const prompt: Message[] = [];
  // The results of one response must stand together, right after it, and before any image of theirs.
  let results: Message | undefined;
  for (const { role, content } of messages) {
    const isUser = role === vscode.LanguageModelChatMessageRole.User;
    const message: Message = { role: isUser ? 'user' : 'assistant', content: [] };
    if (!isUser) results = undefined;
    for (const part of content.flatMap(convertPart)) {
      if (part.type !== 'tool-result') message.content.push(part);
      else if (results) results.content.push(part);
      else prompt.push((results = { role: 'tool', content: [part] }));
    }
    if (message.content.length) prompt.push(message);
  }
  return prompt;
}
