import type { ITracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { Thinking } from '../providers/hostParts';
import type { ToldRound } from '../record/history';
import type { CallIds } from './CallIds';
import type { PromptElementAndProps } from './participant';
import type { CounterOptions } from './TokenCounter';
import type { Ask } from './wording';

/** What stays the same through a turn. */
export interface PromptSource extends CounterOptions {
  request: Pick<vscode.ChatRequest, 'prompt' | 'command' | 'references'>;
  history: vscode.ChatContext['history'];
  prompt?: string | PromptElementAndProps;
  instructions?: string | false;
  ids: CallIds;
  createTracer(): ITracer | undefined;
  /** The index of `history` at which the last request of the turn before began it. */
  historyStart?: number;
}

/** A round of this turn. One that has not changed is the same object in the next request. */
export interface CurrentTurnRound extends ToldRound {
  /** Reasoning goes back only to the model that wrote it. */
  thinking?: { model: vscode.LanguageModelChat; parts: readonly Thinking[] };
}

/** What can change from one request to the next. */
export interface RequestInput {
  model: vscode.LanguageModelChat;
  window: number;
  tools: readonly vscode.LanguageModelChatTool[];
  rounds: readonly CurrentTurnRound[];
  /** The name under which a tool is sent. */
  toolName(name: string): string;
  /** The tokens that repairs will add to each call of the finished request. */
  extraCallTokens?: number;
  /** The sets of tools that the user referenced, by the names that are sent. */
  toolSets?: readonly (readonly string[])[];
  ask?: Ask;
  /** Stands for the entries of the history before `end`, which are then never sent. */
  summary?: { text: string; end: number };
  /** The name of the tool that reads what was cut, if it is on offer. */
  readMore?: string;
}
