import type { Transition } from '../../machines/transitions';
import type { CallEnd, RecordedCall, RecordedDecision } from '../record/format';
import type { ToolOutput } from '../record/toolOutput';
import type { Fault } from './TurnState';

type ByCallId<T> = Readonly<Record<string, T>>;

/** A custom state's decision as plain data. */
export interface Decided extends Pick<
  RecordedDecision,
  'state' | 'feedback' | 'model' | 'tools' | 'goto' | 'data'
> {
  reject?: ByCallId<string>;
  /** Input as JSON. */
  edit?: ByCallId<string>;
  answer?: ByCallId<ToolOutput>;
  rewrite?: ByCallId<ToolOutput>;
  /** The message. */
  end?: string;
}

/** What can happen in a turn. A `call` is an index among the calls of the open round. */
export type TurnEvent =
  | { type: 'entered'; transition: Transition }
  | { type: 'noted'; note: string }
  /** The next requests are to force these tools, and no others. */
  | { type: 'forcing'; tools: readonly string[] }
  | { type: 'requested'; references: readonly unknown[] }
  /** A piece of the model's text. */
  | { type: 'wrote'; text: string }
  | { type: 'responded'; calls: readonly Pick<RecordedCall, 'id' | 'name' | 'input'>[] }
  | { type: 'faulted'; fault: Fault }
  /** The verdict on each pending call, by its id. */
  | { type: 'vetted'; verdicts: ByCallId<{ refusal?: CallEnd }> }
  /** Tools are about to run, and these states must see their results before anything else does. */
  | { type: 'invoking'; unseenBy: readonly string[] }
  | { type: 'callStarted'; call: number; at: number; adHoc: boolean }
  | { type: 'callEnded'; call: number; at: number; end: CallEnd }
  | { type: 'decided'; decision: Decided; at: number }
  | { type: 'passedBy'; state: string }
  /** The open round is over. Calls with no result get this status. */
  | { type: 'closed'; unfinished: 'skipped' | 'cancelled'; at: number };
