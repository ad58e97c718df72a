import type * as vscode from 'vscode';
import { readError } from '../../providers/errorText';
import { REPAIR_LIFETIME_MS, type RepairMemory } from '../../providers/RepairMemory';
import { getRepair } from '../../providers/repairs';
import type { AppliedRepair } from '../../providers/repairs/RepairDefinition';
import { getInputLimit, getUsableWindow } from '../../providers/window';
import type { RecordedFault } from '../../record/format';
import { getTurnRecord, peekRecordField } from '../../record/read';
import type { ChatHandlerOptions } from '../options';
import type { TurnStore } from '../state/TurnStore';

type Model = vscode.LanguageModelChat;
type RepairedFault = RecordedFault & AppliedRepair;

/** The part of a turn's input that is read here. */
interface Input {
  request: vscode.ChatRequest;
  history: vscode.ChatContext['history'];
  options: ChatHandlerOptions;
  parent?: Pick<TurnModels, 'pickedWindow'>;
}

/** An older repair that is still needed costs one refused request, and is then recent again. */
const MAX_ENTRIES_READ = 200;

/** The model that a turn is using, with its window and the repairs that it needs. */
export class TurnModels {
  current: Model;
  private readonly earlierFaults: RepairedFault[];

  constructor(
    private readonly input: Input,
    private readonly store: TurnStore,
    readonly memory: RepairMemory,
  ) {
    this.current = input.options.model ?? input.request.model;
    this.earlierFaults = input.history.slice(-MAX_ENTRIES_READ).flatMap(readLastingRepairs);
  }

  /** The repairs in force, whether another chat, an earlier turn or this turn learned them. */
  get repairs(): AppliedRepair[] {
    return this.listRepairs(this.current, this.store.state.faults);
  }

  /** The tokens that a request may have. */
  get window(): number {
    return this.getWindow(this.current, []);
  }

  /** The window for a custom state's question. Earlier questions may have found it to be smaller. */
  getWindow(model: Model, asides = this.store.state.asides): number {
    const records = [this.store.state, ...asides.map(({ record }) => record)];
    const faults = records.flatMap((one) => one.faults ?? []);
    const limits = [
      getInputLimit(model, this.pickedWindow(model)),
      model === this.current ? this.input.options.maxInputTokens : undefined,
      ...this.listRepairs(model, faults).map(({ window }) => window),
    ];
    return getUsableWindow(Math.min(...limits.map((limit) => limit ?? Infinity)));
  }

  /** The context size that the user picked for a model. Only a participant's request has one. */
  readonly pickedWindow = (model: Model): number | undefined => {
    const { request, parent } = this.input;
    const { modelConfiguration } = request as { modelConfiguration?: { contextSize?: unknown } };
    const size = Number(modelConfiguration?.contextSize);
    const isPicked = model.id === request.model?.id && model.vendor === request.model?.vendor;
    return isPicked && size > 0 ? size : parent?.pickedWindow(model);
  };

  /** Passes on to other chats what these faults have shown about the model itself. */
  shareRepairs(faults: readonly RecordedFault[]): void {
    for (const { repair, message } of selectRepairs(this.current, faults)) {
      const { forAllChats = () => ({}) } = getRepair(repair) ?? {};
      const settings = forAllChats(readError(message));
      if (settings) this.memory.remember(this.current, { repair, ...settings });
    }
  }

  private listRepairs(model: Model, faults: readonly RecordedFault[]): AppliedRepair[] {
    const inChat = selectRepairs(model, [...this.earlierFaults, ...faults]);
    return [...this.memory.recall(model), ...inChat];
  }
}

/** A model's faults that led to a repair. Two vendors may have the same id. */
const selectRepairs = ({ id, vendor }: Model, faults: readonly RecordedFault[]): RepairedFault[] =>
  faults.filter(
    (one): one is RepairedFault =>
      !!one.repair && one.model === String(id) && one.vendor === String(vendor),
  );

/** The repairs of an earlier turn that worked, and are about this chat's content. */
function readLastingRepairs(entry: vscode.ChatContext['history'][number]): RepairedFault[] {
  const { result } = (entry ?? {}) as Partial<vscode.ChatResponseTurn>;
  const record = peekRecordField(result, 'faults') ? getTurnRecord(result) : undefined;
  if (!record?.faults) return [];
  const isRecent = Date.now() - (record.transitions.at(-1)?.at ?? 0) < REPAIR_LIFETIME_MS;
  return record.faults.filter(
    (fault): fault is RepairedFault =>
      (fault.window ?? 1) >= 1 &&
      !!getRepair(fault.repair)?.holdsInChat?.(readError(fault.message), isRecent) &&
      record.rounds.some(({ step, model }) => step > fault.step && model === fault.model),
  );
}
