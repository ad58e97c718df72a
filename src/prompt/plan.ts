import type { ITracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { Dialect } from '../providers/dialect';
import type { Thinking } from '../providers/hostParts';
import type { ToldRound } from '../record/history';
import type { PromptElementAndProps } from './participant';

/** What stays the same through a turn. */
export interface PromptSource {
  request: Pick<vscode.ChatRequest, 'prompt' | 'command' | 'references'>;
  history: vscode.ChatContext['history'];
  prompt?: string | PromptElementAndProps;
  instructions?: string | false;
  token: vscode.CancellationToken;
  createTracer(): ITracer | undefined;
  /** The index of `history` at which the last request of the turn before began it. */
  historyStart?: number;
}

/** A round of this turn. One that has not changed is the same object in the next plan. */
export interface ThisRound extends ToldRound {
  /** Reasoning goes back only to the model that wrote it. */
  thinking?: { model: vscode.LanguageModelChat; parts: readonly Thinking[] };
}

/** What a closing message asks of the model. */
export type Ask =
  /** A limit is reached, so no more tools. */
  | { for: 'answer' }
  /** The last round's text broke off. */
  | { for: 'rest' }
  | { for: 'tool'; name: string };

/** What can change from one request to the next. */
export interface RequestPlan {
  model: vscode.LanguageModelChat;
  window: number;
  tools: readonly vscode.LanguageModelChatTool[];
  rounds: readonly ThisRound[];
  /** The name under which a tool is sent. */
  toolName(name: string): string;
  dialect: Dialect;
  /** The sets of tools that the user referenced, by the names that are sent. */
  toolSets?: readonly (readonly string[])[];
  ask?: Ask;
  /** Stands for the entries of the history before `end`, which are then never sent. */
  summary?: { text: string; end: number };
  /** The name of the tool that reads what was cut, if it is on offer. */
  readMore?: string;
}
