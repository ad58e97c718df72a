import type * as vscode from 'vscode';
import { unlessThrown } from '../util/errors';
import { isObject } from '../util/json';
import type { RecordedDecision, RecordedRound, TurnRecord } from './format';
import { readOriginal } from './original';
import { getTurnRecord } from './read';
import type { PromptRound } from './rounds';

export type HistoryEntry = vscode.ChatContext['history'][number];

// Entries go by shape, not by class, as authors may make their own.
export const isRequestTurn = (entry: HistoryEntry): entry is vscode.ChatRequestTurn =>
  isObject(entry) && typeof entry.prompt === 'string';

export const isResponseTurn = (entry: HistoryEntry): entry is vscode.ChatResponseTurn =>
  isObject(entry) && Array.isArray(entry.response);

/** What an earlier response did: from its record, else the original's, else what the user saw. */
export function getResponseRounds(turn: vscode.ChatResponseTurn): PromptRound[] {
  const record = getTurnRecord(turn.result);
  if (record?.rounds.length) return getRecordRounds(record);
  const text = getVisibleText(turn);
  // The original stored results as they came, so there is no shape to check them against.
  return unlessThrown(() => readOriginal(turn.result?.metadata, text)) ?? [{ text, calls: [] }];
}

export function getRecordRounds({
  rounds,
  decisions = [],
  transitions,
}: TurnRecord): PromptRound[] {
  // Feedback that no request followed never reached the model.
  const lastRequest = transitions.findLastIndex(({ to }) => to === 'request');
  return attachFeedback(
    rounds,
    decisions.filter(({ step }) => step < lastRequest),
  );
}

/**
 * Attaches to each round the feedback that followed it. The running turn and
 * a stored one both reach the prompt this way. A round with no feedback is the very same object.
 */
export function attachFeedback(
  rounds: readonly RecordedRound[],
  decisions: readonly RecordedDecision[],
): PromptRound[] {
  const result: PromptRound[] = [];
  let next = 0;
  for (const { step, feedback } of decisions) {
    if (!feedback) continue;
    while (next < rounds.length && rounds[next]!.step < step) result.push(rounds[next++]!);
    const round = result.pop() ?? { text: '', calls: [] };
    result.push({ ...round, feedback: [...(round.feedback ?? []), feedback] });
  }
  return result.concat(rounds.slice(next));
}

export const traceLink = (url: string): string =>
  `[View the trace of this turn](<${url}>) (until this window is closed or reloaded)\n\n`;

/** Our link and the original's: both are written for the author, not for the model. */
const TRACE_LINK =
  /\[View the trace of this turn\]\(<[^>]*>\)( \(until [^)]*\))?\n*|\$\(info\) \[View prompt trace\]\([^)]*\)/g;

/** The markdown and anchors of a response. */
export function getVisibleText(turn: vscode.ChatResponseTurn): string {
  return turn.response.map(getPartText).join('').replace(TRACE_LINK, '');
}

function getPartText(part: unknown): string {
  if (!isObject(part)) return '';
  if (typeof part.value === 'string') return part.value;
  if (!isObject(part.value)) return '';
  if (typeof part.value.value === 'string') return part.value.value;

  const target = part.value.uri ?? part.value;
  if (!isObject(target) || typeof target.scheme !== 'string') return '';
  const path = String(target.scheme === 'file' ? (target.fsPath ?? target.path) : target);
  return typeof part.title === 'string' && part.title ? `[${part.title}](${path})` : path;
}

/** The JSON that a custom state kept most recently in an earlier turn. */
export function findEarlierData(
  history: readonly HistoryEntry[],
  state: string,
): string | undefined {
  for (const entry of history.toReversed()) {
    const record = isResponseTurn(entry) ? getTurnRecord(entry.result) : undefined;
    const data = record && findLatestData(record, state);
    if (data !== undefined) return data;
  }
  return undefined;
}

export const findLatestData = (
  { decisions }: { decisions?: readonly RecordedDecision[] },
  state: string,
): string | undefined =>
  decisions?.findLast((decision) => decision.state === state && decision.data !== undefined)?.data;
