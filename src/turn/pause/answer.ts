// Whether a request answers the pause with which its history ends.
import type * as vscode from 'vscode';
import { readTurnBefore } from '../../record/earlierTurns';
import type { TurnRecord } from '../../record/format';
import { isResponseTurn, type HistoryEntry } from '../../record/history';
import { getTurnRecord, peekRecordField } from '../../record/read';
import { isBlank } from '../../util/markdown';
import { fromPaused, type Restored } from './checkpoint';
import { matchChoice, matchLink } from './choices';
import { ASKS_IN_DIALOG } from './dialog';

type Request = Pick<vscode.ChatRequest, 'prompt'> & Partial<vscode.ChatRequest>;

/** A request that goes on with the paused turn. */
export interface Answer extends Restored {
  /** The turn's pieces so far, joined. */
  earlier: TurnRecord;
  /** The request that began the turn, and its index in the history. */
  asked: vscode.ChatRequestTurn;
  start: number;
  choice: string;
  /** It is a link of an earlier pause, so it decides nothing. */
  isOldLink: boolean;
}

/** A request that leaves the paused turn behind. */
export interface NoAnswer {
  earlier?: TurnRecord;
  /** Why the turn cannot go on, if the request may have been meant for it. */
  problem?: string;
}

/** On what `getPausedRequest` returns, the request that came. */
const SENT = Symbol('the request that was sent');

export const getSentRequest = <R extends object>(request: R): R =>
  (request as { [SENT]?: R })[SENT] ?? request;

const readPause = (entry: HistoryEntry | undefined): { record?: TurnRecord } | undefined =>
  entry && isResponseTurn(entry) && peekRecordField(entry.result, 'paused')
    ? { record: getTurnRecord(entry.result) }
    : undefined;

const getEntryTime = ({ transitions }: TurnRecord): number => transitions.at(-2)?.at ?? 0;

/** `undefined` if no turn waits. */
export function findAnswer(
  request: Request,
  history: readonly HistoryEntry[],
): Answer | NoAnswer | undefined {
  const waiting = readPause(history.at(-1));
  if (!waiting) return undefined;
  const { record } = waiting;
  if (!record?.paused) return { problem: 'its record is damaged' };

  const { prompt, command } = request;
  const turn = readTurnBefore(history, history.length);
  const { start, request: asked, joined: earlier = record } = turn;
  if (ASKS_IN_DIALOG in request) return { earlier };
  const restored = fromPaused(earlier);
  const question = restored?.question ?? record.paused;
  const picked = matchChoice(question, prompt, getEntryTime(record));
  const isOldLink = picked === undefined && isLinkIn(history, prompt);
  const isText = question.text && !isBlank(prompt);
  const isOtherCommand = command && command !== asked?.command;
  if (!isOldLink && (isOtherCommand || (picked === undefined && !isText))) return { earlier };

  if (!asked || earlier.transitions[0]?.from !== null || earlier.resumed) {
    return { earlier, problem: 'its start is not in the history' };
  }
  if (!restored) return { earlier, problem: 'its checkpoint is damaged' };
  return { ...restored, earlier, asked, start, choice: picked ?? prompt.trim(), isOldLink };
}

const isLinkIn = (history: readonly HistoryEntry[], prompt: string): boolean =>
  prompt.trimEnd().endsWith(')') &&
  history.slice(0, -1).some((entry) => {
    const record = readPause(entry)?.record;
    return record?.paused && matchLink(record.paused.choices, prompt, getEntryTime(record));
  });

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
  if (!answer || !('choice' in answer)) return undefined;
  return Object.assign(restoreRequest(sent, answer.asked), { [SENT]: sent });
}
