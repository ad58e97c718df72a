import type * as vscode from 'vscode';
import type { AppliedRepair } from './repairs/RepairDefinition';
import { TruncationDetector } from './response/TruncationDetector';

/** Servers are restarted and upgraded, so a repair is forgotten. One refused request renews it. */
export const REPAIR_LIFETIME_MS = 60 * 60_000;
const MAX_MODELS = 100;

interface ModelFacts {
  repairs: Map<string, { applied: AppliedRepair; at: number }>;
  truncation: TruncationDetector;
}

/** What all chats share about the models that were used last. It holds nothing of any request. */
export class RepairMemory {
  private readonly models = new Map<string, ModelFacts>();
  /** The vendors that have taken a request, so that VS Code no longer waits for the user's consent. */
  readonly consented = new Set<string>();

  recall(model: vscode.LanguageModelChat): AppliedRepair[] {
    // Copilot's Auto picks a real model by the text of the last message, and fails without any.
    const isAuto = model.vendor === 'copilot' && model.id === 'auto';
    const learned = [...this.getFacts(model).repairs.values()]
      .filter(({ at }) => Date.now() - at < REPAIR_LIFETIME_MS)
      .map(({ applied }) => applied);
    return isAuto ? [{ repair: 'closing', reason: '' }, ...learned] : learned;
  }

  remember(model: vscode.LanguageModelChat, applied: AppliedRepair): void {
    this.getFacts(model).repairs.set(applied.repair, { applied, at: Date.now() });
  }

  getFacts({ vendor, id, version, maxInputTokens }: vscode.LanguageModelChat): ModelFacts {
    const { models } = this;
    // When the user changes a model's settings, its id may stay though it is another model.
    const key = [vendor, id, version, maxInputTokens].join('\n');
    const facts = models.get(key) ?? { repairs: new Map(), truncation: new TruncationDetector() };
    models.delete(key);
    models.set(key, facts);
    if (models.size > MAX_MODELS) models.delete(models.keys().next().value!);
    return facts;
  }

  clear(): void {
    this.models.clear();
    this.consented.clear();
  }
}

export const PROCESS_REPAIRS = new RepairMemory();
