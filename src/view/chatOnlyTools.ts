// The tools that need VS Code's own chat. With no invocation token they throw, or answer without doing
// their work, and no field says so. `test/e2e/copilot/viewTools.check.ts` tries some of each kind, and
// fails when Copilot gains a tool that is in neither this list nor its own.
export const CHAT_ONLY_TOOLS = new Set([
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
  'renderMermaidDiagram',
  'runSubagent',
  'setup_tools_createNewWorkspace',
  'task_complete',
  'vscode_askQuestions',
  'vscode_editFile_internal',
  'vscode_get_confirmation',
  'vscode_get_confirmation_with_options',
  'vscode_get_modified_files_confirmation',
  'vscode_get_terminal_confirmation',
  'vscode_reportCustomizationMigration',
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
  // It names tools that only Copilot's own loop can then load
  'tool_search',
]);
