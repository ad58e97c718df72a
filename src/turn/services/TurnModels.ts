import type * as vscode from 'vscode';
import { withRepairs, type Quirks, type RepairMemory } from '../../providers/repairs';
import { windowOf } from '../../providers/window';
import type { RecordedFault } from '../../record/format';
import type { TurnStore } from '../../state/TurnStore';

interface WindowLimits {
  maxInputTokens?: number;
  /** The context size that the user picked for a model. */
  pickedWindow(model: vscode.LanguageModelChat): number | undefined;
}

/** The model that a turn is using, and what is known about it. */
export class TurnModels {
  constructor(
    private model: vscode.LanguageModelChat,
    private readonly store: Pick<TurnStore, 'state'>,
    readonly repairs: RepairMemory,
    readonly limits: WindowLimits,
  ) {}

  get current(): vscode.LanguageModelChat {
    return this.model;
  }

  use(model: vscode.LanguageModelChat): void {
    this.model = model;
  }

  /** What the current model has refused, in this turn or an earlier one. */
  get quirks(): Quirks {
    return withRepairs(this.repairs.recall(this.model), this.faults);
  }

  /** Those of the current model. Two vendors may have the same id. */
  get faults(): RecordedFault[] {
    const { id, vendor } = this.model;
    return this.store.state.faults.filter(
      (one) => one.model === String(id) && one.vendor === String(vendor),
    );
  }

  /** The tokens that a request may have. */
  get window(): number {
    const { model, limits } = this;
    return windowOf(model, limits.maxInputTokens, limits.pickedWindow(model), this.quirks.window);
  }
}
