import type * as vscode from 'vscode';
import type { Fault } from '../journal/TurnState';
import { toOriginal, type ToolCallsMetadata } from '../record/original';
import { shrinkRecord } from '../record/shrink';
import { cutMiddle } from '../text/cut';
import { escapeMarkdown } from '../text/markdown';
import type { FinishedTurn } from './runChart';

/** Every later turn of the chat pays for the size of the metadata: about 0.3 s for 1 MB. */
const DEFAULT_MAX_RECORD_BYTES = 512 * 1024;

/** What the handler returns for a turn. It throws if the turn is to reject. */
export function toChatResult({ turn, record }: FinishedTurn): vscode.ChatResult {
  const { errorMode = 'auto', maxRecordBytes = DEFAULT_MAX_RECORD_BYTES } = turn.options;
  const fault = record.outcome === 'failed' ? turn.state.fault : undefined;
  const ranTools = record.rounds.some(({ calls }) => calls.some((call) => 'duration' in call));
  if (fault && (errorMode === 'auto' ? !ranTools : errorMode === 'throw')) throw turn.thrown;

  const rounds = turn.live.told(turn.state);
  let original: ToolCallsMetadata | undefined;
  const turnRecord = shrinkRecord(record, maxRecordBytes);
  // Not enumerable, so VS Code doesn't store every payload a second time.
  const metadata = Object.defineProperty({ turnRecord }, 'toolCallsMetadata', {
    configurable: true,
    get: () => (original ??= toOriginal(rounds)),
    set: (value: ToolCallsMetadata) => (original = value),
  });
  return { metadata, ...(fault && { errorDetails: errorDetailsOf(fault) }) };
}

/** What the user is told. VS Code shows the message as markdown. */
function errorDetailsOf({ kind, advice, message }: Fault): vscode.ChatErrorDetails {
  const cause = escapeMarkdown(cutMiddle(message, 600, ' '));
  return {
    message: advice ? `${advice} (${cause})` : cause,
    ...(kind === 'filtered' && { responseIsFiltered: true }),
  };
}
