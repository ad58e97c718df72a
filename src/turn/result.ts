import type * as vscode from 'vscode';
import { toPaused } from './pause/checkpoint';
import type { Fault } from './state/TurnState';
import type { TurnRecord } from '../record/format';
import { joinRecords, diffRecords } from '../record/joinRecords';
import { toOriginal, type ToolCallsMetadata } from '../record/original';
import { shrinkRecord } from '../record/shrink';
import { cutMiddle } from '../util/cut';
import { getErrorMessage } from '../util/errors';
import { escapeMarkdown } from '../util/markdown';
import { chosenIn } from './resume';
import type { FinishedTurn } from './runChart';

/** Every later turn of the chat pays for the size of the metadata: about 0.3 s for 1 MB. */
const DEFAULT_MAX_RECORD_BYTES = 512 * 1024;

/** What the handler returns for a turn. It throws if the turn is to reject. */
export function toChatResult(finished: FinishedTurn): vscode.ChatResult {
  const { turn, record } = finished;
  const { errorMode = 'auto' } = turn.options;
  const fault = record.outcome === 'failed' ? turn.store.state.fault : undefined;
  const ranTools = record.rounds.some(({ calls }) => calls.some((call) => 'duration' in call));
  if (fault && (errorMode === 'auto' ? !ranTools : errorMode === 'throw')) {
    throw turn.exchange.thrown ?? new Error(fault.message);
  }

  const rounds = turn.live.getPromptRounds(turn.store.state);
  let original: ToolCallsMetadata | undefined;
  const turnRecord = toStored(finished);
  // Not enumerable, so VS Code doesn't store every payload a second time.
  const metadata = Object.defineProperty({ turnRecord }, 'toolCallsMetadata', {
    configurable: true,
    get: () => (original ??= toOriginal(rounds)),
    set: (value: ToolCallsMetadata) => (original = value),
  });
  return { metadata, ...(fault && { errorDetails: toErrorDetails(fault, turn.exchange.thrown) }) };
}

/** What a turn stores: only what no earlier piece of it has, within the limit, and any checkpoint. */
export function toStored({ turn, record, progress }: FinishedTurn): TurnRecord {
  const { maxRecordBytes = DEFAULT_MAX_RECORD_BYTES, states = [] } = turn.options;
  const { resumed } = turn.input;
  const piece = resumed ? diffRecords(resumed.earlier, record, resumed.choice) : record;
  const stored = shrinkRecord(piece, maxRecordBytes);
  const pause = record.outcome === 'ended' && turn.store.state.paused;
  if (!pause) return stored;

  const index = states.findIndex(({ name }) => name === pause.state);
  const passed = states.slice(0, index).map(({ name }) => name);
  const place = { before: states[index]!.before, states: passed, ...chosenIn(turn) };
  const joined = resumed ? joinRecords(resumed.earlier, stored) : stored;
  return { ...stored, paused: toPaused(turn.store.state, { ...progress, ...place }, joined) };
}

/** The text of the model's last response. */
export const getLastText = ({ rounds }: TurnRecord): string =>
  rounds.findLast(({ model }) => model !== undefined)?.text ?? '';

/** What the user is told. VS Code shows the message as markdown. */
function toErrorDetails(
  { kind, advice, message }: Fault,
  thrown: unknown,
): vscode.ChatErrorDetails {
  const cause = escapeMarkdown(cutMiddle(message, 600, ' '));
  // An error whose own message is the advice has an English cause that is only for the record.
  const explained = advice === getErrorMessage(thrown) ? advice : `${advice} (${cause})`;
  return {
    message: advice ? explained : cause,
    ...(kind === 'filtered' && { responseIsFiltered: true }),
  };
}
