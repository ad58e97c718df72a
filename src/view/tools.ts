// Which of `lm.tools` the view can use. No field says which need VS Code's own chat, so they are
// listed here. With no invocation token they throw, or answer without doing their work.
// `test/e2e/copilot/viewTools.check.ts` fails when VS Code gains a tool that nobody has sorted.
import type * as vscode from 'vscode';
import { chatApi } from '../util/chatApi';

const NEED_CHAT = new Set([
  // VS Code's terminal and tasks
  'run_in_terminal',
  'get_terminal_output',
  'send_to_terminal',
  'kill_terminal',
  'run_task',
  'create_and_run_task',
  // What VS Code's chat draws, or does to itself
  'inline_chat_exit',
  'manage_todo_list',
  'runSubagent',
  'setup_tools_createNewWorkspace',
  'task_complete',
  'vscode_askQuestions',
  'vscode_editFile_internal',
  'vscode_get_confirmation',
  'vscode_get_confirmation_with_options',
  'vscode_get_modified_files_confirmation',
  'vscode_get_terminal_confirmation',
  'vscode_reviewPlan',
  // Copilot's edits, which it writes to its own response stream
  'copilot_applyPatch',
  'copilot_createFile',
  'copilot_createNewJupyterNotebook',
  'copilot_editFiles',
  'copilot_editNotebook',
  'copilot_insertEdit',
  'copilot_multiReplaceString',
  'copilot_replaceString',
  // Copilot's agents
  'copilot_switchAgent',
  'execution_subagent',
  'explore_subagent',
  'search_subagent',
]);

/** A handler's own tool may have such a name. It has an `invoke`, or a description of its own. */
export function isUsableTool(tool: { name: string; description?: string }): boolean {
  if (!NEED_CHAT.has(tool.name) || 'invoke' in tool) return true;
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
