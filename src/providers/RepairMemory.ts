import type * as vscode from 'vscode';
import { REPAIR_LIFETIME_MS, type AppliedRepair } from './repairs/RepairDefinition';
import { TruncationDetector } from './response/TruncationDetector';

const MAX_MODELS = 100;

interface Known {
  repairs: Map<string, { applied: AppliedRepair; at: number }>;
  truncation: TruncationDetector;
}

/**
 * What all chats share about the models that were used last. It holds only facts about a model,
 * never about a request, and forgets a repair after a while: servers are restarted and upgraded.
 */
export class RepairMemory {
  private readonly models = new Map<string, Known>();
  /** The vendors that have taken a request, so that VS Code no longer waits for the user's consent. */
  readonly consented = new Set<string>();

  recall(model: vscode.LanguageModelChat): AppliedRepair[] {
    return [...(this.models.get(modelKey(model))?.repairs.values() ?? [])]
      .filter(({ at }) => Date.now() - at < REPAIR_LIFETIME_MS)
      .map(({ applied }) => applied);
  }

  remember(model: vscode.LanguageModelChat, applied: AppliedRepair): void {
    this.touch(model).repairs.set(applied.repair, { applied, at: Date.now() });
  }

  getTruncationDetector(model: vscode.LanguageModelChat): TruncationDetector {
    return this.touch(model).truncation;
  }

  clear(): void {
    this.models.clear();
    this.consented.clear();
  }

  private touch(model: vscode.LanguageModelChat): Known {
    const { models } = this;
    const key = modelKey(model);
    const known = models.get(key) ?? { repairs: new Map(), truncation: new TruncationDetector() };
    models.delete(key);
    models.set(key, known);
    if (models.size > MAX_MODELS) models.delete(models.keys().next().value!);
    return known;
  }
}

/** A model whose settings the user has changed may be another in all but its id. */
const modelKey = ({ vendor, id, version, maxInputTokens }: vscode.LanguageModelChat): string =>
  [vendor, id, version, maxInputTokens].join('\n');

export const PROCESS_REPAIRS = new RepairMemory();
