import type { HTMLTracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { Prompt } from '../../prompt/Prompt';

/** A request that a turn sent in this process. No record holds one. */
export interface TracedRequest extends Pick<Prompt, 'sections' | 'missing' | 'window' | 'count'> {
  /** The id of the listed turn that sent it, itself or through a sub-agent. */
  turn: string;
  step: number;
  model: string;
  tools: readonly vscode.LanguageModelChatTool[];
  forced: boolean;
  /** The repairs that were applied to these sections' messages. `getRepair` describes each. */
  repairs: readonly string[];
  /** How many questions the history has. */
  earlierTurns: number;
  /** Reasoning may hold what `transformText` takes out of the text. */
  showsThinking: boolean;
  tracer?: HTMLTracer;
}
