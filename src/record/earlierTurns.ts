import type * as vscode from 'vscode';
import type { TurnRecord } from './format';
import {
  isRequestTurn,
  isResponseTurn,
  getRecordRounds,
  getResponseRounds,
  type HistoryEntry,
} from './history';
import { joinRecords } from './joinRecords';
import { getTurnRecord, peekRecordField } from './read';
import type { PromptRound } from './rounds';

/** A question and all that followed it, also if that was paused and resumed. */
export interface EarlierTurn {
  /** The index of its first entry. */
  start: number;
  request?: vscode.ChatRequestTurn;
  rounds: PromptRound[];
  /** What its record says of the request's attachments. */
  attachments?: TurnRecord['attachments'];
  /** Its pieces as one record, if it has several. */
  joined?: TurnRecord;
}

export const getResult = (entry: HistoryEntry | undefined): vscode.ChatResult | undefined =>
  (entry as Partial<vscode.ChatResponseTurn> | undefined)?.result;

function findTurnStart(entries: readonly HistoryEntry[], end: number): number {
  let start = end - 1;
  while (start > 0 && !isRequestTurn(entries[start]!)) start--;
  return start;
}

/** The turn of a history that ends just before the index `end`. */
export function readTurnBefore(entries: readonly HistoryEntry[], end: number): EarlierTurn {
  let start = findTurnStart(entries, end);
  const last = getResult(entries[end - 1]);
  const pieces: TurnRecord[] = [];
  for (let piece = peekRecordField(last, 'resumed') ? getTurnRecord(last) : undefined; piece;) {
    pieces.unshift(piece);
    const choice: string | undefined = piece.resumed?.choice;
    piece = piece.resumed && getTurnRecord(getResult(entries[start - 1]));
    if (!piece || !(piece.paused || choice === 'Continue' || choice === 'Retry')) break;
    start = findTurnStart(entries, start);
  }

  const own = entries.slice(start, end);
  const request = own.find(isRequestTurn);
  if (pieces.length < 2) {
    const rounds = own.filter(isResponseTurn).flatMap(getResponseRounds);
    const record = peekRecordField(last, 'attachments') ? getTurnRecord(last) : undefined;
    return { start, request, rounds, attachments: record?.attachments };
  }
  const joined = pieces.reduce(joinRecords);
  return {
    start,
    request,
    rounds: getRecordRounds(joined),
    attachments: joined.attachments,
    joined,
  };
}

/** What a turn takes over from the records of earlier ones. Indices are those of the history. */
export interface CarriedState {
  historyStart?: number;
  summary?: { text: string; end: number };
  found: readonly string[];
}

/** Records count entries back from their own turn, since an author may pass a part of a history. */
export function readCarriedState(entries: readonly HistoryEntry[]): CarriedState {
  const latest = <Field extends keyof TurnRecord>(field: Field) => {
    for (let end = entries.length; end > 0; end--) {
      const result = getResult(entries[end - 1]);
      const value = peekRecordField(result, field) ? getTurnRecord(result)?.[field] : undefined;
      if (value) return { value, end };
    }
    return undefined;
  };
  const back = (end: number, amount: number): number => {
    const { start } = readTurnBefore(entries, end);
    return Math.min(start, Math.max(0, start - Math.floor(amount)));
  };

  const [summary, fitted] = [latest('summary'), latest('history')];
  // A later turn with a record and no such field had room for all of the history.
  const isLatest =
    fitted && !entries.slice(fitted.end).some((one) => peekRecordField(getResult(one), 'usage'));
  return {
    historyStart: isLatest ? back(fitted.end, fitted.value.sent) : undefined,
    summary: summary && { text: summary.value.text, end: back(summary.end, summary.value.except) },
    found: latest('found')?.value ?? [],
  };
}
