// The one file that knows version 1 of the record, of its checkpoint, and of the calls that ran.
import { hash } from '../util/hash';
import { isObject } from '../util/json';
import { isContext, type StoreSource } from '../util/store/Store';
import type { RecordedCall, TurnRecord } from './format';
import { WAITING } from './runs';
import { mapInnerTurns } from './shrink';

/** A record of version 1 in the newest version. Any other value, or a damaged one, stays as it is. */
export function upgradeRecord(value: unknown): unknown {
  if (!isObject(value) || value.version !== 1) return value;
  try {
    const record = mapInnerTurns(value as never, (inner) => upgradeRecord(inner) as TurnRecord);
    const transitions = record.transitions.map((one) => ({
      ...one,
      ...(one.guard === 'pauses' && { to: '$paused' }),
      ...(one.guard === 'rescues' && { guard: 'goto' }),
    }));
    return { ...record, ...(record.paused && markPause(record)), version: 2, transitions };
  } catch {
    return value;
  }
}

/** A paused turn was `ended`, and its waiting calls, in the round before its question, `skipped`. */
function markPause({ rounds, paused }: TurnRecord): Pick<TurnRecord, 'outcome' | 'rounds'> {
  const json = paused!.checkpoint;
  const waits = ({ id, status }: RecordedCall): boolean =>
    status === 'skipped' && json.includes(`{"id":${JSON.stringify(id)},`);
  return {
    outcome: 'paused',
    rounds: rounds.map((round, index) =>
      index === rounds.length - 2
        ? { ...round, calls: round.calls.map((one) => (waits(one) ? { ...one, ...WAITING } : one)) }
        : round,
    ),
  };
}

/** A checkpoint's digest must stay what it was before the upgrade. */
export const toDigestedStatus = (status: string): string =>
  status === 'waiting' ? 'skipped' : status;

interface WaitingCall {
  id: string;
  input: string;
  runKey?: string;
  grants?: Readonly<Record<string, number | null>>;
  allowedBy?: string[];
  passedOverBy?: string[];
}

/** The first checkpoints had lists of states in place of `grants`, and no `runKey`. */
export function upgradeWaitingCall<Call extends WaitingCall>(call: Call, record: TurnRecord): Call {
  if (call.runKey) return call;
  const { allowedBy = [], passedOverBy = [], ...rest } = call;
  const grants = Object.fromEntries([
    ...passedOverBy.map((state) => [state, null]),
    ...allowedBy.map((state) => [state, hash(call.input)]),
  ]) as WaitingCall['grants'];
  const [digest] = record.paused!.checkpoint.split(' ', 1);
  const runKey = `${digest} ${record.transitions.at(-1)!.at} ${call.id} `;
  return { grants, ...rest, runKey } as Call;
}

/** Whether the list of allowed calls that ran, which the approval ledger replaced, has a call. */
export function isInReleasedList(runKey: string, source: StoreSource): boolean {
  const mementos = isContext(source) ? [source.workspaceState, source.globalState] : [source];
  return mementos
    .flatMap((memento) => memento?.get<unknown>('chat-turn-machine.allowedCallsThatRan'))
    .some((key) => typeof key === 'string' && key.startsWith(runKey));
}
