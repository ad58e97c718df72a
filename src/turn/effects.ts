import type * as vscode from 'vscode';
import type { RepairMemory } from '../providers/repairs';
import type { AskOptions } from '../customStates/defineState';
import type { ToolEnd, ToolRun } from '../tools/runTool';
import type { Turn } from './Turn';

/** All that a turn does to the world outside. A replay puts a record in its place. */
export interface Effects {
  send(
    model: vscode.LanguageModelChat,
    ...request: Required<Parameters<vscode.LanguageModelChat['sendRequest']>>
  ): PromiseLike<Pick<vscode.LanguageModelChatResponse, 'stream'>>;
  runTool(run: ToolRun, callId: string, turn: Turn): Promise<ToolEnd>;
  /** Runs a custom state's question as a turn inside this one, and gives the answer. */
  ask(turn: Turn, question: string, options: AskOptions): Promise<string>;
  repairs: RepairMemory;
}
