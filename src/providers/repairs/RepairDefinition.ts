import type * as vscode from 'vscode';
import type { ErrorPattern } from '../errorPatterns';
import type { ErrorText } from '../errorText';
import type { ModelRequest } from '../messages';

/** How long what was learned about a model holds. After that, one refused request renews it. */
export const REPAIR_LIFETIME_MS = 60 * 60_000;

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

export type Overhead = Record<'perRequest' | 'perCall', number>;

/** A request that a provider refused. */
export interface Refusal {
  error: ErrorText;
  /** As it was sent, and as it was before any repair. */
  request: ModelRequest;
  original: ModelRequest;
  /** This repair's settings when the model last took a request. */
  settled?: RepairSettings;
  /** The settings that have been tried since, each with the error that led to them. */
  attempts: readonly (RepairSettings & { error: ErrorText })[];
  countTokens(): Promise<number>;
}

/** A way to change requests for a provider that refuses them as they are. */
export interface RepairDefinition {
  /** As stored in a fault's `repair`. */
  name: string;
  /** For the record's note and the trace page. It follows "Requests to the model". */
  description: string;
  /** The errors that it may cure. */
  errors: readonly ErrorPattern[];
  /** Changes a finished request. It returns the same object if there is nothing to change. */
  apply(request: ModelRequest, settings: RepairSettings): ModelRequest;
  /** The most tokens that `apply` adds. The prompt leaves room for them. */
  overhead?: Partial<Overhead>;
  /** What the user is told when it is first applied. Most repairs need no word. */
  warning?(model: vscode.LanguageModelChat): string;
  /**
   * The settings to try next, or `undefined` to give up. Without this, a repair is tried once, and
   * only if it changes the refused request.
   */
  chooseSettings?(refusal: Refusal): Promise<RepairSettings | undefined>;
  /** What holds for every chat with the model, once it has worked. Default: the whole repair. */
  forAllChats?(error: ErrorText): RepairSettings | undefined;
  /** Whether it holds for a later turn of the same chat. Default: only by `forAllChats`. */
  holdsInChat?(error: ErrorText, ageMs: number): boolean;
}
