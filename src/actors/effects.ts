import type * as vscode from 'vscode';
import { runTool, type ToolEnd, type ToolRun } from '../tools/runTool';

/** All that a turn does to the world outside. A replay puts a record in its place. */
export interface Effects {
  send(
    model: vscode.LanguageModelChat,
    ...request: Required<Parameters<vscode.LanguageModelChat['sendRequest']>>
  ): PromiseLike<Pick<vscode.LanguageModelChatResponse, 'stream'>>;
  runTool(run: ToolRun, callId: string): Promise<ToolEnd>;
}

export const REAL_EFFECTS: Effects = {
  send: (model, messages, options, token) => model.sendRequest(messages, options, token),
  runTool,
};
