// What a turn and its host tell each other, where the host is a conversation of this library.
import type * as vscode from 'vscode';
import type { CallStatus, RecordedCall, TurnRecord } from '../record/format';
import type { Tool } from '../tools/tool';
import type { CallDescription } from '../tools/traits';
import type { Store } from '../util/store/Store';

/**
 * A call as it may be shown and stored at this moment. It holds only what redaction let through, so
 * the `input` of a sub-agent's call is empty while states may rewrite what that agent returns.
 */
export interface CallCard extends Pick<
  RecordedCall,
  'name' | 'input' | 'images' | 'duration' | 'earlierRuns'
> {
  /** Unique in the turn and its sub-agents, and the same after a pause. */
  id: string;
  /** The card of the call that started this one's sub-agent. */
  parentId?: string;
  title?: string;
  status: CallStatus | 'running';
  description?: CallDescription;
  /** The tool's latest line of progress, while it runs. */
  progress?: string;
  /** Absent until the call has ended, and while a state has yet to redact it. */
  result?: string;
  /** The choices of the turn's pause are about this call. Others may wait beside it. */
  isAsked?: true;
}

/** A turn that is running in a host. */
export interface HostedTurn {
  /** What to store if it gets no further. The outcome is `interrupted`. It costs a whole copy. */
  getRecord(): TurnRecord;
}

/** The host of one call of a handler. None of its methods may throw or reject. */
export interface TurnHost {
  /** Where the approval ledger outlasts a reload. */
  store?: Store;
  /** It shows each card, so the turn writes neither progress lines nor approvals as text. */
  showsCalls?: boolean;
  /**
   * The request repeats the last question of the history, whose turn is to go on from its finished
   * calls. `Continue` keeps the text after those calls, and `Retry` drops it.
   */
  goOn?: 'Continue' | 'Retry';
  offersTool?(tool: Tool): boolean;
  /** Called for each turn that the handler starts with `sendChatParticipantRequest`. */
  onTurn?(turn: HostedTurn): void;
  /** Awaited before a call starts and after it ends, at any depth of sub-agents. */
  save?(): Promise<void>;
  /** A new card, or the whole of one that has changed. It comes in order with the stream's parts. */
  onCall?(card: CallCard): void;
  /**
   * Asks about a call while the turn runs, in place of a dialog. The card is whole, also where that
   * of `onCall` is not. It gives one of the choices, or `undefined` once the token has fired.
   */
  confirm?(
    card: CallCard,
    choices: string[],
    token: vscode.CancellationToken,
  ): Promise<string | undefined>;
  /** A piece of the model's reasoning. It is never called if the turn has `transformText`. */
  onReasoning?(text: string): void;
}

const hosts = new WeakMap<object, TurnHost>();

/** Lets turns find their host by any of the handler's arguments, since it may replace some. */
export function attachHost(host: TurnHost, ...args: Parameters<vscode.ChatRequestHandler>): void {
  const [request, context, stream, token] = args;
  for (const key of [request, context.history, stream, token]) hosts.set(key, host);
}

export const findHost = (...keys: (object | undefined)[]): TurnHost | undefined =>
  keys.map((key) => key && hosts.get(key)).find(Boolean);
