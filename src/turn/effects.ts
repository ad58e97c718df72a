import type * as vscode from 'vscode';
import type { CallEnd, LiveCall } from '../record/TurnLog';
import { runTool, type ToolRun } from '../tools/runTool';

/** All that a turn does to the world outside. A replay puts a record in its place. */
export interface Effects {
  send(
    model: vscode.LanguageModelChat,
    ...request: Required<Parameters<vscode.LanguageModelChat['sendRequest']>>
  ): PromiseLike<Pick<vscode.LanguageModelChatResponse, 'stream'>>;
  runTool(run: ToolRun, call: LiveCall): Promise<CallEnd>;
  /** Milliseconds before a retry. The first retry is attempt 1. */
  retryDelay(attempt: number): number;
}

export const REAL_EFFECTS: Effects = {
  send: (model, messages, options, token) => model.sendRequest(messages, options, token),
  runTool,
  retryDelay: (attempt) => Math.min(500 * 2 ** (attempt - 1), 8000),
};
