import { isAdHocTool, type Tool } from './tool';
import { registeredTools } from './traits';

/** Marks a tool that runs a participant's handler. As a symbol, `{ ...tool }` keeps it. */
export const RUNS_HANDLER = Symbol.for('chat-turn-machine.runsHandler');

/**
 * Whether an entry of `vscode.lm.tools` runs one of this extension's own handlers. When VS Code calls
 * a handler as a participant, its turn cannot tell which handler it is in, so it offers none of them.
 */
export const isOwnParticipantTool = (tool: Tool): boolean =>
  !isAdHocTool(tool) && RUNS_HANDLER in (registeredTools.get(tool.name) ?? {});
