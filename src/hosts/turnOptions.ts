// What this library's own hosts can ask of a `Chat`, beyond what an author can.
import type * as vscode from 'vscode';
import type { CallCard, TurnHost } from '../turn/TurnHost';
import type { ConversationOptions, SendOptions } from './conversationTypes';
import type { Exchange } from './exchange';
import type { Scope } from './storage/keys';

export interface ChatOptions extends Omit<ConversationOptions, 'model'> {
  /** `false` is for a handler that needs no model. */
  model?: ConversationOptions['model'] | false;
  scope?: Scope;
  /** The store is this library's own, in memory, so the approval ledger must not trust it. */
  isTemporary?: boolean;
  toolInvocationToken?: vscode.ChatParticipantToolToken;
  /**
   * It stands for VS Code's Chat view, in tests. All neighbouring markdown is merged, the handler gets
   * the model itself, and with no store its turns find no host.
   */
  playsVsCode?: boolean;
}

export interface TurnOptions extends SendOptions {
  /**
   * The id of the newest exchange that the user has seen. Default: the newest that this object has
   * run, or read on opening or in `refresh`. No question can answer a later pause.
   */
  seen?: string;
  /** A model wrote the question, so it answers no pause, and the turn asks a person in dialogs. */
  isFromModel?: boolean;
  /** The turn's place in the queue has come, and `exchanges` is current. */
  onStart?(turn: StartedTurn): void;
  /** The answer has ended and is saved. Follow-ups are still to come. */
  onAnswer?(exchange: Exchange): void;
  /** The model of a handler that doesn't use this library has asked for a call. */
  onModelCall?(name: string): void;
  host?: Omit<TurnHost, 'store' | 'goOn' | 'save'>;
}

export interface StartedTurn extends Pick<Exchange, 'id' | 'request' | 'goesOn'> {
  /** Adds or changes the card of a call that the handler made without this library. */
  addCall(card: CallCard): void;
}
