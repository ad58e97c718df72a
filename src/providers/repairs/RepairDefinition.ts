// A repair changes requests for a provider that refuses them as they are.
import type * as vscode from 'vscode';
import type { ErrorPattern } from '../errorPatterns';
import type { ErrorText } from '../errorText';
import type { ModelRequest } from '../messages';

/** What a repair has worked out from a refusal. It is stored with the fault. */
export interface RepairSettings {
  window?: number;
  omitted?: string[];
}

/** A repair that is in force. */
export interface AppliedRepair extends RepairSettings {
  repair: string;
  /** Why, if not because a request was refused. It starts the record's note. Empty for no note. */
  reason?: string;
}

/** A request that a provider refused. */
export interface Refusal {
  error: ErrorText;
  /** As it was sent, and as it was before any repair. */
  request: ModelRequest;
  original: ModelRequest;
  /** This repair's settings when the model last accepted a request. */
  accepted?: RepairSettings;
  /** The settings that have been tried since, each with the error that led to them. */
  attempts: readonly (RepairSettings & { error: ErrorText })[];
  countTokens(): Promise<number>;
}

export interface RepairDefinition {
  /** For the record's note and the trace page. It follows "Requests to the model". */
  description: string;
  /** The errors that it may cure. */
  errors: readonly ErrorPattern[];
  /** Changes a finished request. It returns the same object if there is nothing to change. */
  apply(request: ModelRequest, settings: RepairSettings): ModelRequest;
  /** The most tokens that `apply` adds. The prompt leaves room for them. */
  overhead?: { perRequest?: number; perCall?: number };
  /** What the user is told when it is first applied. Most repairs need no warning. */
  warning?(model: vscode.LanguageModelChat): string;
  /**
   * The settings to try next, or `undefined` to give up. Without this, a repair is tried once, and
   * only if it changes the refused request.
   */
  chooseSettings?(refusal: Refusal): Promise<RepairSettings | undefined>;
  /** What holds for every chat with the model, once it has worked. Default: the whole repair. */
  forAllChats?(error: ErrorText): RepairSettings | undefined;
  /** Whether it holds for a later turn of the same chat. Default: only by `forAllChats`. */
  holdsInChat?(error: ErrorText, isRecent: boolean): boolean;
}
