import { isResponseTurn, type HistoryEntry } from '../record/history';
import { peekRecordField } from '../record/read';
import { isObject } from '../util/json';
import { createResponseTurn } from './exchange';

/**
 * History in which no request can answer a pause. Each that was not resumed loses its checkpoint, and
 * so reads as a turn that ended. This holds whatever a handler does with its request or its history.
 */
export function withoutOpenPauses(history: readonly HistoryEntry[]): HistoryEntry[] {
  return history.map((entry, index) => {
    const next = history[index + 2];
    const wasResumed = next && isResponseTurn(next) && peekRecordField(next.result, 'resumed');
    if (!isResponseTurn(entry) || wasResumed) return entry;
    const result = removePause(entry.result) as typeof entry.result;
    return result === entry.result ? entry : createResponseTurn(entry.response, result, entry);
  });
}

/** The same value if it holds no pause. A handler may have put the result inside one of its own. */
function removePause(value: unknown, depth = 6): unknown {
  if (!isObject(value) || Object.getPrototypeOf(value) !== Object.prototype || !depth) return value;
  const { paused, ...rest } = value;
  if (isObject(paused) && 'checkpoint' in paused) return rest;
  const entries = Object.entries(value).map(([key, item]) => [key, removePause(item, depth - 1)]);
  const isSame = entries.every(([key, item]) => Object.is(item, value[key as string]));
  return isSame ? value : Object.fromEntries(entries);
}
