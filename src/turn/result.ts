import vscode = require('vscode');
import type { TurnRecord } from '../record/format';
import { joinRecords, diffRecords } from '../record/joinRecords';
import { toOriginal, type ToolCallsMetadata } from '../record/original';
import { listRuns } from '../record/runs';
import { shrinkRecord } from '../record/shrink';
import { isAdHocTool, type Tool } from '../tools/tool';
import { cutMiddle } from '../util/cut';
import { getErrorMessage } from '../util/errors';
import { escapeMarkdown } from '../util/markdown';
import { toPaused, type Progress } from './pause/checkpoint';
import { inCalls } from './state/rounds';
import { toRecord } from './state/toRecord';
import type { Fault } from './state/TurnState';
import type { FinishedTurn, Turn } from './Turn';

/** Every later turn of the chat pays for the size of the metadata: about 0.3 s for 1 MB. */
const DEFAULT_MAX_RECORD_BYTES = 512 * 1024;

/** What the handler returns for a turn. It throws if the turn is to reject. */
export function toChatResult(finished: FinishedTurn): vscode.ChatResult {
  const { turn, record } = finished;
  const { errorMode = 'auto' } = turn.options;
  const fault = record.outcome === 'failed' ? turn.store.state.fault : undefined;
  const runs = fault ? tellRuns(record) : '';
  if (fault && (errorMode === 'auto' ? !runs : errorMode === 'throw')) {
    if (runs) turn.store.dispatchEvenIfStopped({ type: 'warned', message: runs });
    throw turn.live.thrown ?? new Error(fault.message);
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
  return {
    metadata,
    ...(fault && { errorDetails: toErrorDetails(fault, turn.live.thrown, runs) }),
  };
}

/** What a turn stores: only what no earlier piece of it has, within the limit, and any checkpoint. */
export function toStored({ turn, record, progress }: FinishedTurn): TurnRecord {
  const { maxRecordBytes = DEFAULT_MAX_RECORD_BYTES, states = [] } = turn.options;
  const { resumed } = turn.input;
  const piece = resumed ? diffRecords(resumed.earlier, record, resumed.choice) : record;
  const stored = shrinkRecord(piece, maxRecordBytes);
  if (record.outcome !== 'paused') return stored;

  const index = states.findIndex(({ name }) => name === turn.store.state.paused!.state);
  const passed = states.slice(0, index).map(({ name }) => name);
  const place = { before: states[index]!.before, states: passed, ...describeChosen(turn) };
  const joined = resumed ? joinRecords(resumed.earlier, stored) : stored;
  return { ...stored, paused: toPaused(turn.store.state, { ...progress, ...place }, joined) };
}

/** The record of a turn that still runs, with those of its sub-agents, if it gets no further. */
export function toInterrupted({ store, live }: Turn): TurnRecord {
  const state = inCalls(store.state, (call) =>
    call.end || call.record ? call : { ...call, record: live.children.get(call.id)?.() },
  );
  return toRecord(state, 'interrupted');
}

/** How to find again the model and the tools that states have chosen. A name alone may be another's. */
function describeChosen({ store, models, tools, options }: Turn): Progress {
  const { decisions } = store.state;
  const { vendor, id } = models.current;
  const findSource = (tool: Tool): 'options' | 'host' | 'state' =>
    options.tools?.includes(tool) ? 'options' : isAdHocTool(tool) ? 'state' : 'host';
  return {
    model: decisions.some((one) => one.model) ? { vendor, id } : undefined,
    tools: decisions.some((one) => one.tools)
      ? tools.current.tools.map((tool) => [tool.name, findSource(tool)])
      : undefined,
  };
}

/** The text of the model's last response. */
export const getLastText = ({ rounds }: TurnRecord): string =>
  rounds.findLast(({ model }) => model !== undefined)?.text ?? '';

/** Tells the user which calls ran before a turn failed. It is empty if none did. */
function tellRuns(record: TurnRecord): string {
  const [ok, error, unknown] = Object.values(listRuns(record)).map((one) => [...one].join(', '));
  return [
    ok && vscode.l10n.t('Before that, these calls ran: {0}.', ok),
    error && vscode.l10n.t('These calls ran and failed: {0}.', error),
    unknown && vscode.l10n.t('These calls may have run: {0}.', unknown),
  ]
    .filter(Boolean)
    .join(' ');
}

/** What the user is told. VS Code shows the message as markdown. */
function toErrorDetails(
  { kind, advice, message }: Fault,
  thrown: unknown,
  runs: string,
): vscode.ChatErrorDetails {
  const cause = escapeMarkdown(cutMiddle(message, 600, ' '));
  // An error whose own message is the advice has an English cause that is only for the record.
  const explained = advice === getErrorMessage(thrown) ? advice : `${advice} (${cause})`;
  return {
    message: (advice ? explained : cause) + (runs && `\n\n${escapeMarkdown(runs)}`),
    ...(kind === 'filtered' && { responseIsFiltered: true }),
  };
}
