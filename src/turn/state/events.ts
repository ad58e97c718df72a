import type { Transition } from '../../../machines/transitions';
import type {
  CallEnd,
  RecordedCall,
  RecordedDecision,
  TurnRecord,
  Usage,
} from '../../record/format';
import type { ToolOutput } from '../../record/toolOutput';
import type { ShownCall } from '../../tools/showCall';
import type { Fault, OpenCall } from './TurnState';

type ByCallId<T> = Readonly<Record<string, T>>;

type Plain =
  | 'state'
  | 'allow'
  | 'feedback'
  | 'model'
  | 'tools'
  | 'require'
  | 'goto'
  | 'data'
  | 'note'
  | 'pause'
  | 'text';

/** A custom state's decision as plain data. */
export interface Decided extends Pick<RecordedDecision, Plain> {
  reject?: ByCallId<string>;
  /** Input as JSON. */
  edit?: ByCallId<string>;
  answer?: ByCallId<ToolOutput>;
  rewrite?: ByCallId<ToolOutput>;
  summary?: TurnRecord['summary'];
  /** The calls that the pause asks about, if it is an approval. */
  about?: readonly ShownCall[];
  /** The ledger's keys of the calls that are to wait. */
  runKeys?: ByCallId<string>;
  /** Markdown for the user alone. */
  say?: string;
  /** The message with which the turn ends, or with `pause` waits for the next request. */
  end?: string;
}

/** What a check of a pending call found: the input that will run, or why it will not. */
export type Validation = Pick<OpenCall, 'input' | 'refusal' | 'needsApproval' | 'earlierRuns'>;

/** What can happen in a turn. A `call` is an index among the calls of the open round. */
export type StateEvent =
  | { type: 'entered'; transition: Transition }
  | { type: 'noted'; note: string }
  /** Plain text for the user alone. */
  | { type: 'warned'; message: string }
  /** A prompt is about to be rendered, which closes the open round unless its text is to go on. */
  | { type: 'rendering'; at: number }
  | { type: 'cut' }
  | { type: 'attached'; attachments: TurnRecord['attachments'] }
  /** The first of the tools to force has been forced, or cannot be. */
  | { type: 'forced' }
  | {
      type: 'requested';
      model: string;
      vendor: string;
      tokens: number;
      history: TurnRecord['history'];
      references: readonly unknown[];
    }
  /** A piece of the model's text. */
  | { type: 'wrote'; text: string }
  | {
      type: 'responded';
      calls: readonly Pick<RecordedCall, 'id' | 'name' | 'input'>[];
      usage: Usage;
    }
  | { type: 'faulted'; fault: Fault; model: string; vendor: string }
  /** `by` is the custom state whose decision changed the calls or the tools. */
  | { type: 'validated'; calls: ByCallId<Validation>; by?: string }
  | { type: 'found'; tools: readonly string[] }
  /** Tools are about to run, and these states must see their results before anything else does. */
  | { type: 'invoking'; unseenBy: readonly string[] }
  /** The user allowed a call that no state had asked about. */
  | { type: 'confirmed'; call: number }
  | ({
      type: 'callStarted';
      call: number;
      at: number;
      /** VS Code shows the calls of registered tools itself. */
      shownBy: 'us' | 'vscode' | 'nobody';
      /** The tool's own line for this call. */
      progress?: string;
    } & Pick<ShownCall, 'title' | 'description'>)
  /** A running tool's report, as plain text. */
  | { type: 'progress'; call: number; text: string }
  | { type: 'callEnded'; call: number; at: number; end: CallEnd }
  /** A turn inside this one has ended: a call's if there is an id, and else a custom state's. */
  | { type: 'nested'; callId?: string; record: TurnRecord }
  | { type: 'decided'; decision: Decided; at: number }
  | { type: 'skipped'; state: string }
  | ({ type: 'finished'; at: number } & Pick<TurnRecord, 'outcome' | 'limit'>);
