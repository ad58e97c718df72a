// Which of `lm.tools` the view can use.
import type * as vscode from 'vscode';
import { chatApi } from '../util/chatApi';
import { CHAT_ONLY_TOOLS } from './chatOnlyTools';

/** A handler's own tool may have such a name. It has an `invoke`, or a description of its own. */
export function isUsableTool(tool: { name: string; description?: string }): boolean {
  if (!CHAT_ONLY_TOOLS.has(tool.name) || 'invoke' in tool) return true;
  const registered = chatApi.lm.tools.find(({ name }) => name === tool.name);
  return !registered || registered.description !== tool.description;
}

export const listUsableTools = (): vscode.LanguageModelToolInformation[] =>
  chatApi.lm.tools.filter(isUsableTool);

/** The tools that a question names with `#`. */
export function findToolReferences(prompt: string): string[] {
  const words = new Set(prompt.match(/(?<=(^|\s)#)[\w-]+(?!\.?\w)/g));
  const names = words.size ? listUsableTools().map(({ name }) => name) : [];
  return [...words].filter((word) => names.includes(word));
}
