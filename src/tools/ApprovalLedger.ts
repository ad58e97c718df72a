import type { RunStatus } from '../record/format';
import { withTimeout } from '../util/cancellation';
import { parseJson } from '../util/json';
import type { Store } from '../util/store/Store';
import { confirmInDialog, fingerprint, toShownCall, type ShownCall } from './showCall';
import type { Tool } from './tool';
import { getCallTraits, getTraits } from './traits';

/** An enumerable symbol, so that a wrapper's `{ ...options }` keeps it, and no input can hold it. */
const CONSENT = Symbol.for('chat-turn-machine.approval');

/** A person has allowed one run of this tool, with exactly this input. */
interface Consent {
  tool: Tool;
  /** As JSON. */
  input: string;
  isUsed: boolean;
}

/** A call that has waited in a pause. */
export interface WaitingCall {
  /** Its id in its turn. */
  id: string;
  /** Unique among all chats. */
  runKey: string;
  /** The runs that its turn knows of. */
  earlierRuns?: readonly RunStatus[];
}

/** A forgotten call counts as one that may have run, so forgetting is safe. */
const MAX_CALLS = 500;
const STORE_TIMEOUT = { ms: 5000 };

/**
 * Knows what a person has allowed, and what has run on it.
 *
 *     asked ─▶ allowed ─▶ started ─▶ ended
 *     open     allow      start      end
 *
 * VS Code's Retry sends the same "Allow" with the same history, so only the ledger can tell it from
 * the first. It is kept in memory, and in a store if there is one. Of a call that it has no entry
 * for, such as one from before a reload with no store, it says that it may have run.
 */
export class ApprovalLedger {
  private readonly entries = new Map<string, { runs: RunStatus[]; isStored?: boolean }>();
  private readonly pruned = new WeakSet<Store>();
  /**
   * The calls that VS Code was told to confirm, with the fingerprint of what it showed. It reports no
   * refusal, so nobody knows which was allowed if it has shown one call in two ways.
   */
  private readonly confirmations = new Map<number, { shown?: number; count: number }>();

  /** The options of a call that a person has allowed. */
  allow<Options extends { input: object }>(tool: Tool, options: Options): Options {
    const consent: Consent = { tool, input: JSON.stringify(options.input), isUsed: false };
    return { ...options, [CONSENT]: consent };
  }

  /**
   * Resolves if the call may run, and asks in a dialog if nobody has allowed it. Every `invoke` of a
   * tool from `defineTool` starts here, so no wrapper and no entry point can leave the question out.
   */
  async admit(tool: Tool, options: { input: object }): Promise<void> {
    if (!getTraits(tool)?.needsApproval || useConsent(tool, options)) return;
    const traits = await getCallTraits(tool, options.input);
    const describe = () => toShownCall({ name: tool.name, input: options.input }, traits);
    for (let shown; traits.needsApproval;) {
      const call = await describe();
      // The workspace may change while a person reads, and Allow is for what they read.
      if (fingerprint(call) === shown) return;
      shown = fingerprint(call);
      if (await confirmInDialog(call)) continue;
      // The name is that of VS Code's own error for a confirmation that was refused.
      throw Object.assign(new Error('The user did not allow this call.'), { name: 'Canceled' });
    }
  }

  /** VS Code is about to ask about a registered tool's call, and will invoke it only if allowed. */
  expectConfirmation(call: ShownCall): void {
    const key = toCallKey(call);
    const { shown, count } = this.confirmations.get(key) ?? { shown: fingerprint(call), count: 0 };
    const isSame = shown === fingerprint(call);
    this.confirmations.set(key, { shown: isSame ? shown : undefined, count: count + 1 });
    forgetOldest(this.confirmations);
  }

  /** Whether VS Code has confirmed the call as it would be shown now. */
  takeConfirmation(call: ShownCall): boolean {
    const expected = this.confirmations.get(toCallKey(call));
    const isConfirmed = expected?.shown === fingerprint(call);
    if (!isConfirmed || !--expected.count) this.forgetConfirmations(call);
    return isConfirmed;
  }

  forgetConfirmations(call: ShownCall): void {
    this.confirmations.delete(toCallKey(call));
  }

  /** The call begins to wait in a pause. */
  async open(call: WaitingCall, store?: Store): Promise<void> {
    if (this.entries.has(call.runKey)) return;
    this.remember(call.runKey, [...(call.earlierRuns ?? [])]);
    await this.save(call, store);
    if (store && !this.pruned.has(store)) prune(store).catch(() => {});
    if (store) this.pruned.add(store);
  }

  /** All the runs that a call has had. It never rejects. */
  async read({ runKey, earlierRuns = [] }: WaitingCall, store?: Store): Promise<RunStatus[]> {
    const json = store && (await attempt(() => store.get(`approvals/${runKey}/runs`)));
    const stored = parseRuns(json);
    const held = this.entries.get(runKey)?.runs;
    // A store that gives no answer may know of a run in another window.
    const isUnsure = !stored && this.entries.get(runKey)?.isStored && !held!.length;
    const known = stored && stored.length > (held?.length ?? -1) ? stored : held;
    const isWhole = known && !isUnsure && known.length >= earlierRuns.length;
    const runs: RunStatus[] = isWhole ? known : [...earlierRuns, 'unknown'];
    this.remember(runKey, runs).isStored ||= !!stored;
    return runs;
  }

  /**
   * Notes a run before it starts. It is `taken` if another turn or window has used the same Allow.
   * It is `unsaved` if the store would go on saying that the call has not run.
   */
  async start(call: WaitingCall, store?: Store): Promise<'started' | 'taken' | 'unsaved'> {
    const { runKey, earlierRuns = [] } = call;
    if ((this.entries.get(runKey)?.runs.length ?? 0) > earlierRuns.length) return 'taken';
    const entry = this.remember(runKey, [...earlierRuns, 'unknown']);
    if (!store) return 'started';
    const isOurs = await attempt(() => store.claim(`approvals/${runKey}/${earlierRuns.length}`));
    if (isOurs === false) return 'taken';
    if ((await this.save(call, store)) || !entry.isStored) return 'started';
    const forget = () => store.delete(`approvals/${runKey}/runs`).then(() => true);
    if (await attempt(forget)) return 'started';
    entry.runs = [...earlierRuns];
    return 'unsaved';
  }

  async end(call: WaitingCall, status: RunStatus, store?: Store): Promise<void> {
    this.remember(call.runKey, [...(call.earlierRuns ?? []), status]);
    await this.save(call, store);
  }

  /** Forgets what a reload would. */
  clear(): void {
    this.entries.clear();
    this.confirmations.clear();
  }

  private remember(runKey: string, runs: RunStatus[]): { runs: RunStatus[]; isStored?: boolean } {
    const entry = Object.assign(this.entries.get(runKey) ?? {}, { runs });
    this.entries.set(runKey, entry);
    forgetOldest(this.entries);
    return entry;
  }

  private async save({ runKey }: WaitingCall, store?: Store): Promise<boolean | undefined> {
    const entry = this.entries.get(runKey)!;
    const write = async (): Promise<boolean> => {
      await store!.set(`approvals/${runKey}/runs`, JSON.stringify(entry.runs));
      return (entry.isStored = true);
    };
    return store && attempt(write);
  }
}

/** The ledger of this extension host. */
export const ledger = new ApprovalLedger();

/** Keys start with the time, so that they sort by age. */
export const createRunKey = (): string => `${Date.now().toString(36)}-${crypto.randomUUID()}`;

const toCallKey = ({ name, input }: ShownCall): number => fingerprint({ name, input });

function forgetOldest<Key>(map: Map<Key, unknown>): void {
  if (map.size > MAX_CALLS) map.delete(map.keys().next().value!);
}

function useConsent(tool: Tool, options: { input: object }): boolean {
  const consent = (options as { [CONSENT]?: Consent })[CONSENT];
  if (!consent || consent.isUsed || consent.input !== JSON.stringify(options.input)) return false;
  // A wrapper stands for the tool if it has its name, or is a copy of it under another name.
  consent.isUsed = consent.tool.name === tool.name || getTraits(consent.tool) === getTraits(tool);
  return consent.isUsed;
}

/** Gives `undefined` if a store rejects or hangs. */
const attempt = <T>(work: () => Promise<T>): Promise<T | undefined> =>
  withTimeout(work, STORE_TIMEOUT).catch(() => undefined);

function parseRuns(json = ''): RunStatus[] | undefined {
  const runs = parseJson(json);
  const isRun = (run: unknown): boolean => run === 'ok' || run === 'error' || run === 'unknown';
  return Array.isArray(runs) && runs.every(isRun) ? (runs as RunStatus[]) : undefined;
}

async function prune(store: Store): Promise<void> {
  const keys = (await store.list('approvals/')).sort().slice(0, -MAX_CALLS);
  for (const key of keys) await store.delete(key.replace(/runs$/, ''));
}
