import type * as vscode from 'vscode';
import type { ToolRun } from '../tools/runTool';
import { isAdHocTool, type Tool } from '../tools/tool';
import type { Turn } from './Turn';

/** The turn that another runs inside, and the call that started it, unless a custom state did. */
export interface Outer {
  turn: Turn;
  callId?: string;
}

const byToken = new WeakMap<vscode.CancellationToken, Outer>();

/** The turn whose tool was given this token. A turn that is started with it runs inside that one. */
export const outerOf = (token: vscode.CancellationToken): Outer | undefined => byToken.get(token);

/** The tool, made to leave word of its turn with the token that it gets. */
export function nesting(tool: Tool, outer: Outer): Tool {
  if (!isAdHocTool(tool)) return tool;
  const invoke = (options: ToolRun['options'], token: vscode.CancellationToken) => {
    byToken.set(token, outer);
    return tool.invoke(options, token);
  };
  return { name: tool.name, description: tool.description, invoke };
}
