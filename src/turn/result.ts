import type * as vscode from 'vscode';
import { DEFAULT_LIMITS } from '../../machines/context';
import type { TurnRecord } from '../record/format';
import { toOriginal, type ToolCallsMetadata } from '../record/original';
import { shrinkRecord } from '../record/shrink';
import { withoutImages } from '../record/toolOutput';
import type { CallEnd, LiveCall } from '../record/TurnLog';
import { messageOf } from '../text/errors';
import { errorDetailsOf } from './failure';
import type { Turn } from './Turn';

/** Every later turn of the chat pays for the size of the metadata: about 0.3 s for 1 MB. */
const DEFAULT_MAX_RECORD_BYTES = 512 * 1024;

/** The result of a turn that has reached a final state. It throws if the turn is to reject. */
export function finish(turn: Turn, outcome: TurnRecord['outcome']): vscode.ChatResult {
  const { options, rounds, log } = turn;
  const failure = outcome === 'failed' ? turn.failure : undefined;
  rounds.close(outcome === 'cancelled' ? 'cancelled' : 'skipped');
  if (outcome === 'roundLimit') explainLimit(turn);

  const endOf = ({ end }: LiveCall): CallEnd =>
    turn.takesImages ? end! : withoutImages(end!, 'it could not be used');
  const whole = log.toRecord(
    { outcome, ...(failure && { error: messageOf(failure.error) }) },
    endOf,
  );
  turn.trace?.finish(whole);
  if (failure && rejects(turn)) throw failure.error;

  const turnRecord = shrinkRecord(whole, options.maxRecordBytes ?? DEFAULT_MAX_RECORD_BYTES);
  let original: ToolCallsMetadata | undefined;
  const { rounds: liveRounds } = log;
  // Not enumerable, so VS Code doesn't store every payload a second time.
  const metadata = Object.defineProperty({ turnRecord }, 'toolCallsMetadata', {
    configurable: true,
    get: () => (original ??= toOriginal(liveRounds)),
    set: (value: ToolCallsMetadata) => (original = value),
  });
  return {
    metadata,
    ...(failure && { errorDetails: errorDetailsOf(failure.error, failure.fromModel) }),
  };
}

function rejects({ options: { errorMode = 'auto' }, log }: Turn): boolean {
  if (errorMode !== 'auto') return errorMode === 'throw';
  return !log.rounds.some(({ calls }) => calls.some((call) => call.startedAt !== undefined));
}

function explainLimit({ options: { maxRounds = DEFAULT_LIMITS.maxRounds }, output }: Turn): void {
  const limit = `${maxRounds} ${maxRounds === 1 ? 'round' : 'rounds'}`;
  try {
    output.paragraph(`*This turn reached its limit of ${limit}. Send another message to go on.*`);
  } catch {
    // A stream that has closed must not cost the record.
  }
}
