import type * as vscode from 'vscode';
import type { Prompt } from '../../prompt/Prompt';

/** A request that is ready to send. */
export interface RenderedRequest {
  model: vscode.LanguageModelChat;
  prompt: Prompt;
  tools: readonly vscode.LanguageModelChatTool[];
  /** Its one tool must be called. */
  forced: boolean;
  /** All the tools on offer, also if it holds a single one. */
  offered: readonly vscode.LanguageModelChatTool[];
}

/**
 * The latest request and its response, which one state hands to the next. They hold text, so they
 * don't travel through the chart, whose events inspectors copy.
 */
export interface Exchange {
  /** Set by `render` and `rerender`. */
  rendered?: RenderedRequest;
  /** Set by `request`. */
  response?: { stream?: AsyncIterable<unknown>; source: vscode.CancellationTokenSource };
  /** What was thrown for the latest fault. */
  thrown?: unknown;
}
