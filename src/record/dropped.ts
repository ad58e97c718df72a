// A turn that paused and never went on has calls that still wait. Later records say how they ended.
import { getResult, readTurnBefore } from './earlierTurns';
import {
  nonEmpty,
  omitUndefined,
  type DroppedCall,
  type RecordedCall,
  type TurnRecord,
} from './format';
import type { HistoryEntry } from './history';
import { getTurnRecord, peekRecordField } from './read';
import { toSkipped, withEarlierRuns } from './runs';
import { mapCalls } from './shrink';

/** A paused turn that the chat has left behind. Its entries are those from `start` up to `end`. */
interface DroppedTurn {
  start: number;
  end: number;
  /** What a `DroppedCall` names it by. */
  pause: string;
  record: TurnRecord;
}

export function findDroppedTurns(history: readonly HistoryEntry[]): DroppedTurn[] {
  const peek = (index: number, field: keyof TurnRecord): unknown =>
    peekRecordField(getResult(history[index]), field);
  return history.flatMap((entry, index) => {
    const isDropped = peek(index, 'paused') && !peek(index + 2, 'resumed');
    const last = isDropped ? getTurnRecord(getResult(entry)) : undefined;
    if (!last?.paused) return [];
    const { start, joined: record = last } = readTurnBefore(history, index + 1);
    return { start, end: index + 1, pause: last.paused.checkpoint.split(' ', 1)[0]!, record };
  });
}

export const listDroppedCalls = (history: readonly HistoryEntry[]): DroppedCall[] =>
  history
    .map(getResult)
    .filter((result) => peekRecordField(result, 'dropped'))
    .flatMap((result) => getTurnRecord(result)?.dropped ?? []);

/**
 * A history in which each call that was left waiting has ended, as far as that is known.
 *
 * @param found What the running turn knows, and no record does yet.
 */
export function withDroppedCalls(
  history: readonly HistoryEntry[],
  found: readonly DroppedCall[] = [],
): readonly HistoryEntry[] {
  const turns = findDroppedTurns(history);
  if (!turns.length) return history;
  const dropped = [...listDroppedCalls(history), ...found];
  return history.map((entry, index) => {
    const pause = turns.find(({ start, end }) => start <= index && index < end)?.pause;
    const result = getResult(entry);
    const record = pause && getTurnRecord(result);
    if (!record) return entry;
    const turnRecord = mapCalls(record, (call) => {
      const runs = dropped.find((one) => one.pause === pause && one.id === call.id)?.runs;
      return runs && call.status === 'waiting' ? endWaitingCall(call, runs) : call;
    });
    const value = { ...result, metadata: { ...result!.metadata, turnRecord } };
    return Object.create(entry, { result: { value } }) as HistoryEntry;
  });
}

function endWaitingCall(call: RecordedCall, runs: DroppedCall['runs']): RecordedCall {
  const earlierRuns = nonEmpty(runs);
  const { status, result } = toSkipped({ earlierRuns });
  const told = earlierRuns ? withEarlierRuns(result, earlierRuns) : result;
  return omitUndefined({ ...call, status, result: told, earlierRuns });
}
