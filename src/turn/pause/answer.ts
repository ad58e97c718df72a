// Whether a request goes on with the turn with which its history ends.
import type * as vscode from 'vscode';
import { getResult, readTurnBefore } from '../../record/earlierTurns';
import type { TurnRecord } from '../../record/format';
import type { HistoryEntry } from '../../record/history';
import { getTurnRecord, peekRecordField } from '../../record/read';
import { isBlank } from '../../util/markdown';
import { findHost, type TurnHost } from '../TurnHost';
import { fromPaused, fromUnpaused, type Restored } from './checkpoint';
import { getPauseTime, matchChoice, matchLink } from '../../states/choices';
import { ASKS_IN_DIALOG } from './dialog';

type Request = Pick<vscode.ChatRequest, 'prompt'> & Partial<vscode.ChatRequest>;

/** A request that goes on with an earlier turn. */
export interface Answer extends Restored {
  /** The turn's pieces so far, joined. */
  earlier: TurnRecord;
  /** The request that began the turn, and its index in the history. */
  asked: vscode.ChatRequestTurn;
  start: number;
  choice: string;
  /** It is a link of an earlier pause, or a host's Continue or Retry. Neither answers a question. */
  isOldLink?: boolean;
  isGoOn?: boolean;
  /** The ledger knows of a run of a waiting call that the turn did not know of when it paused. */
  hasNewRuns?: boolean;
}

/** On what `getPausedRequest` returns, the request that came. */
const SENT = Symbol('the request that was sent');

export const getSentRequest = <R extends object>(request: R): R =>
  (request as { [SENT]?: R })[SENT] ?? request;

/** `undefined` for a new question. A `problem` says why the turn that it may be for cannot go on. */
export function findAnswer(
  request: Request,
  history: readonly HistoryEntry[],
  { goOn }: TurnHost = findHost(request, history) ?? {},
): Answer | { problem: string } | undefined {
  const result = getResult(history.at(-1));
  const isPaused = !!peekRecordField(result, 'paused');
  if (ASKS_IN_DIALOG in request || !(isPaused || goOn)) return undefined;
  const record = getTurnRecord(result);
  if (!record) return isPaused ? { problem: 'its record is damaged' } : undefined;

  const {
    start,
    request: asked,
    joined: earlier = record,
  } = readTurnBefore(history, history.length);
  const restored = record.paused ? fromPaused(earlier) : fromUnpaused(earlier, goOn!);
  const { prompt, command } = request;
  const question = restored?.question ?? record.paused!;
  const picked = goOn ?? matchChoice(question, prompt, getPauseTime(record));
  const isOldLink = picked === undefined && isLinkIn(history, prompt);
  const isAnswer = picked !== undefined || (question.text && !isBlank(prompt));
  if (!isOldLink && (!isAnswer || (command && command !== asked?.command))) return undefined;

  if (!asked || earlier.transitions[0]?.from !== null || earlier.resumed) {
    return { problem: 'its start is not in the history' };
  }
  if (!restored) return { problem: 'its checkpoint is damaged' };
  const choice = picked ?? prompt.trim();
  return { ...restored, earlier, asked, start, choice, isOldLink, isGoOn: !!goOn };
}

/** Whether a prompt is what a link of any pause in the history sends. */
export const isLinkIn = (history: readonly HistoryEntry[], prompt: string): boolean =>
  prompt.trimEnd().endsWith(')') &&
  history.map(getResult).some((result) => {
    const record = peekRecordField(result, 'paused') ? getTurnRecord(result) : undefined;
    return record?.paused && matchLink(record.paused.choices, prompt, getPauseTime(record));
  });

/** A link that was already answered is no question, so no model is told of it. */
export function withoutAnsweredLinks(history: readonly HistoryEntry[]): readonly HistoryEntry[] {
  const isNotice = history.map(getResult).map((result) => {
    const transitions = peekRecordField(result, 'transitions') as { to?: unknown }[] | undefined;
    return transitions?.[0]?.to === '$resume' && !peekRecordField(result, 'resumed');
  });
  if (!isNotice.includes(true)) return history;
  return history.filter((_, index) => !isNotice[index] && !isNotice[index + 1]);
}

/** The request that came, with the question, command and attachments of the paused turn. */
export function restoreRequest<R extends object>(sent: R, asked: vscode.ChatRequestTurn): R {
  const { prompt, command } = asked;
  const [references, toolReferences] = [asked.references ?? [], asked.toolReferences ?? []];
  const fields = Object.entries({ prompt, command, references, toolReferences });
  // VS Code's request has getters that throw without a proposed API, so it is not spread.
  return Object.create(
    sent,
    Object.fromEntries(fields.map(([key, value]) => [key, { value, enumerable: true }])),
  ) as R;
}

/**
 * The request with which a paused turn began, if this one answers that turn's question. A typed
 * "Allow" has no command, so a handler that branches on the command or the prompt should branch on
 * this. Either of the two requests may then be passed to `sendChatParticipantRequest`.
 *
 * @returns `undefined` if no turn waits, or if this request is a new question.
 * @example
 * const { command } = getPausedRequest(request, context) ?? request;
 */
export function getPausedRequest(
  request: vscode.ChatRequest,
  context: vscode.ChatContext,
): vscode.ChatRequest | undefined {
  const sent = getSentRequest(request);
  const answer = findAnswer(sent, context.history);
  if (!answer || 'problem' in answer) return undefined;
  return Object.assign(restoreRequest(sent, answer.asked), { [SENT]: sent });
}
