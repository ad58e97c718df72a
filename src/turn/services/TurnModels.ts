import type * as vscode from 'vscode';
import { getInputLimit } from '../../providers/capabilities';
import { readError } from '../../providers/errorText';
import type { RepairMemory } from '../../providers/RepairMemory';
import { getRepair, listKnownRepairs, repairOverhead } from '../../providers/repairs';
import type { AppliedRepair } from '../../providers/repairs/RepairDefinition';
import { getUsableWindow } from '../../providers/window';
import type { RecordedFault } from '../../record/format';
import { getTurnRecord, peekRecordField } from '../../record/read';
import type { TurnStore } from '../state/TurnStore';

interface WindowLimits {
  maxInputTokens?: number;
  /** The context size that the user picked for a model. */
  pickedWindow(model: vscode.LanguageModelChat): number | undefined;
}

type RepairedFault = RecordedFault & AppliedRepair;

/** An older repair that is still needed costs one refused request, and is then recent again. */
const MAX_ENTRIES_READ = 200;

/** The model that a turn is using, and what is known about it. */
export class TurnModels {
  private readonly fromChat: RepairedFault[];

  constructor(
    private model: vscode.LanguageModelChat,
    private readonly store: Pick<TurnStore, 'state'>,
    history: vscode.ChatContext['history'],
    readonly memory: RepairMemory,
    readonly limits: WindowLimits,
  ) {
    this.fromChat = history.slice(-MAX_ENTRIES_READ).flatMap(readLastingRepairs);
  }

  get current(): vscode.LanguageModelChat {
    return this.model;
  }

  use(model: vscode.LanguageModelChat): void {
    this.model = model;
  }

  /** The repairs in force for the current model: known, and learned by any chat, this one, this turn. */
  get applied(): AppliedRepair[] {
    return this.listRepairs(this.model, this.store.state.faults);
  }

  /** The tokens that the repairs add to a request, and to each call in it. */
  get overhead(): ReturnType<typeof repairOverhead> {
    return repairOverhead(this.applied);
  }

  /** The tokens that a request may have. */
  get window(): number {
    return this.getWindow(this.model, []);
  }

  /** The same for a side question to any model, which also goes by what earlier ones have shown. */
  getWindow(model: vscode.LanguageModelChat, asides = this.store.state.asides): number {
    const { limits } = this;
    const faults = [this.store.state, ...asides.map(({ record }) => record)];
    const learned = this.listRepairs(
      model,
      faults.flatMap((one) => one.faults ?? []),
    ).map(({ window }) => window);
    const cap = model === this.model ? limits.maxInputTokens : undefined;
    return getUsableWindow(
      model,
      cap,
      getInputLimit(model, limits.pickedWindow(model)),
      ...learned,
    );
  }

  /** Passes on to other chats what these faults have shown about the model itself. */
  share(faults: readonly RecordedFault[]): void {
    for (const { repair, message } of selectRepairs(this.model, faults)) {
      const { forAllChats = () => ({}) } = getRepair(repair) ?? {};
      const settings = forAllChats(readError(message));
      if (settings) this.memory.remember(this.model, { repair, ...settings });
    }
  }

  private listRepairs(
    model: vscode.LanguageModelChat,
    faults: readonly RecordedFault[],
  ): AppliedRepair[] {
    return [
      ...listKnownRepairs(model),
      ...this.memory.recall(model),
      ...selectRepairs(model, [...this.fromChat, ...faults]),
    ];
  }
}

/** A model's faults that led to a repair. Two vendors may have the same id. */
const selectRepairs = (
  { id, vendor }: vscode.LanguageModelChat,
  faults: readonly RecordedFault[],
): RepairedFault[] =>
  faults.filter(
    (one): one is RepairedFault =>
      !!one.repair && one.model === String(id) && one.vendor === String(vendor),
  );

/** The repairs of an earlier turn that worked, and are about this chat's content. */
function readLastingRepairs(entry: vscode.ChatContext['history'][number]): RepairedFault[] {
  const { result } = (entry ?? {}) as Partial<vscode.ChatResponseTurn>;
  const record = peekRecordField(result, 'faults') ? getTurnRecord(result) : undefined;
  if (!record?.faults) return [];
  const age = Date.now() - (record.transitions.at(-1)?.at ?? 0);
  return record.faults.filter(
    (fault): fault is RepairedFault =>
      (fault.window ?? 1) >= 1 &&
      !!getRepair(fault.repair)?.holdsInChat?.(readError(fault.message), age) &&
      record.rounds.some(({ step, model }) => step > fault.step && model === fault.model),
  );
}
