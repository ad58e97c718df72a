import type { ITracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { Thinking } from '../providers/hostParts';
import type { TurnRecord } from '../record/format';
import type { ToldRound } from '../record/history';
import type { CallIds } from './CallIds';
import type { PromptElementAndProps } from './participant';
import type { RequestTraits } from './SectionRenderer';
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
  /** Present if the turn goes on from a record, which says what was attached when it began. */
  resumed?: Pick<TurnRecord, 'attachments'>;
}

/** A round of this turn. One that has not changed is the same object in the next request. */
export interface CurrentTurnRound extends ToldRound {
  /** Reasoning goes back only to the model that wrote it. */
  thinking?: { model: vscode.LanguageModelChat; parts: readonly Thinking[] };
}

/** What can change from one request to the next. */
export interface RequestInput extends RequestTraits {
  rounds: readonly CurrentTurnRound[];
  ask?: Ask;
  /** Stands for the entries of the history before `end`, which are then never sent. */
  summary?: { text: string; end: number };
}
