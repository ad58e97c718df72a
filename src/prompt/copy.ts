import vscode = require('vscode');
import { isDataPart, newerParts, type Thinking } from '../providers/hostParts';
import type { Section } from './Section';

/** The messages of some sections, sharing nothing with them that can be edited, but for bytes. */
export function copyOf(sections: readonly Section[]): vscode.LanguageModelChatMessage[] {
  // This runs for every part of every request, and each of these can be a getter.
  const { LanguageModelChatMessage: Message, LanguageModelTextPart: Text } = vscode;
  const { LanguageModelToolCallPart: Call, LanguageModelToolResultPart: Result } = vscode;
  const copyPart = (part: unknown): unknown => {
    if (part instanceof Text) return new Text(part.value);
    if (part instanceof Call) return new Call(part.callId, part.name, copyJson(part.input));
    if (part instanceof Result) return new Result(part.callId, part.content.map(copyPart));
    if (isDataPart(part)) return new newerParts.LanguageModelDataPart!(part.data, part.mimeType);
    const { value, id, metadata } = part as Thinking;
    return new newerParts.LanguageModelThinkingPart!(value, id, metadata && { ...metadata });
  };

  const copies: vscode.LanguageModelChatMessage[] = [];
  for (const { messages } of sections) {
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
