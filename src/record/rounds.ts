import type * as vscode from 'vscode';
import type { RecordedCall } from './format';

/** A call with its result, as it goes into a prompt. */
export interface PromptCall extends Pick<
  RecordedCall,
  'id' | 'name' | 'input' | 'result' | 'images'
> {
  /** A result of this turn as the tool returned it: prompt-tsx parts carry priorities. */
  returned?: vscode.LanguageModelToolResult;
}

/** A round as it goes into a prompt: the response, its results, and any feedback after them. */
export interface PromptRound {
  text: string;
  calls: readonly PromptCall[];
  feedback?: readonly string[];
}
