import vscode = require('vscode');
import { createUsagePart } from '../models/response';
import { RepairMemory } from '../providers/RepairMemory';
import type { RecordedFault, TurnRecord } from '../record/format';
import { FINAL_ANSWER } from '../tools/Toolset';
import { EMPTY_RESPONSE, FaultError } from '../turn/actors/faults';
import { REAL_EFFECTS } from '../turn/realEffects';
import { getLastText } from '../turn/result';
import type { Fault } from '../turn/state/TurnState';
import type { Effects, Turn } from '../turn/Turn';

type Recorded = Omit<RecordedFault, 'step' | 'model'> & Partial<Pick<Fault, 'origin'>>;

/** A model and tools that do what a record says that they did. */
export function recordedEffects(record: TurnRecord): Effects {
  const { transitions, rounds } = record;
  const requests = [...transitions.keys()].filter((step) => transitions[step]!.to === 'request');
  const calls = new Map(rounds.flatMap((round) => round.calls).map((call) => [call.id, call]));
  const sideQuestions = (record.asides ?? []).filter(
    ({ step }) => transitions[step]?.to !== 'invokeTools',
  );
  /** The text that the latest round has given so far. A resumed turn's first may have begun before. */
  let written = { step: -1, length: 0 };

  async function* response(step: number): AsyncGenerator<unknown> {
    const fault = findFault(record, step);
    const latest = rounds.findLast((round) => round.step <= step);
    const goesOn = latest && (latest.carried || written.step === latest.step);
    const round = (fault ? fault.written : latest?.step === step || goesOn) ? latest : undefined;
    if (round) {
      const text = round.text.slice(
        written.step === round.step ? written.length : 0,
        fault?.written,
      );
      written = { step: round.step, length: fault?.written ?? round.text.length };
      if (text) yield new vscode.LanguageModelTextPart(text);
    }
    for (const { id, name, input, originalInput = input } of (!fault && round?.calls) || []) {
      yield new vscode.LanguageModelToolCallPart(id, name, JSON.parse(originalInput) as object);
    }
    const usage = (fault ?? round)?.usage;
    if (usage) yield createUsagePart({ ...usage, cached: undefined });
    if (fault && fault.message !== EMPTY_RESPONSE) throw toError(fault);
  }

  return {
    repairs: new RepairMemory(),
    wasAllowed: (id) => calls.get(id)?.status !== 'declined',
    ledger: {
      async open() {},
      read: async ({ id, earlierRuns = [] }) => calls.get(id)?.earlierRuns ?? [...earlierRuns],
      start: async () => 'started',
      async end() {},
    },
    async send() {
      const step = requests.shift();
      if (step === undefined) throw new Error('The record holds no reply to this request.');
      const fault = findFault(record, step);
      if (fault) throw toError(fault);
      return { stream: response(step + 1) };
    },
    async runTool(run, id, turn) {
      const call = calls.get(id);
      // The calls beside it have started before a sub-agent spends anything.
      await Promise.resolve();
      if (call?.record) spend(turn, call.record, id);
      // Built-in tools touch nothing outside the turn, and later requests offer what one finds.
      if (turn.tools.current.isBuiltIn(run.tool.name)) await REAL_EFFECTS.runTool(run, id, turn);
      if (call?.duration !== undefined) return call;
      return { status: 'error', result: 'The record holds no result: this call did not run.' };
    },
    async ask(turn) {
      const sideQuestion = sideQuestions.shift()?.record;
      if (sideQuestion) spend(turn, sideQuestion);
      if (sideQuestion?.outcome !== 'answered') {
        throw new Error(sideQuestion?.error ?? 'The record holds no answer to this question.');
      }
      return getLastText(sideQuestion);
    },
  };
}

/** An inner turn is not replayed, but it takes from the budget what it took then. */
function spend(turn: Turn, record: TurnRecord, callId?: string): void {
  turn.meter.charge('tokens', (record.usage?.input ?? 0) + (record.usage?.output ?? 0));
  turn.meter.charge('calls', countCallsRun(record));
  turn.store.dispatch({ type: 'nested', callId, record });
}

/** A record with no `faults` tells of them only by where it went next. */
function findFault(
  { faults, transitions, rounds, error = '' }: TurnRecord,
  step: number,
): Recorded | undefined {
  const fault = faults?.find((one) => one.step === step);
  const next = transitions[step + 1]?.to;
  if (fault || (next !== 'backoff' && next !== 'failed')) return fault;
  if (next === 'backoff') {
    return { kind: 'outage', message: 'A passing fault, as recorded.', retry: true };
  }
  // No state before `failed` was given it, so it may have been the author's: `transformText`, say.
  return {
    origin: 'author',
    kind: 'other',
    message: error,
    written: rounds.find((round) => round.step === step)?.text.length,
  };
}

const toError = ({ origin = 'model', ...fault }: Recorded): FaultError =>
  new FaultError(new Error(fault.message), { ...fault, origin });

const countCallsRun = ({ rounds }: TurnRecord): number =>
  rounds
    .flatMap(({ calls }) => calls)
    .filter(({ name, duration }) => duration !== undefined && name !== FINAL_ANSWER)
    .reduce((sum, { record }) => sum + 1 + (record ? countCallsRun(record) : 0), 0);
