import type * as vscode from 'vscode';
import type { TurnRecord } from '../record/format';

/** The options of {@link createConversation}. */
export interface ConversationOptions {
  /**
   * The handler's `request.model`, or a function that chooses it before each turn.
   * Default: `selectModel()`.
   */
  model?: vscode.LanguageModelChat | (() => PromiseLike<vscode.LanguageModelChat>);
  /** The id in each turn of history, for a handler that looks for its own. Default: `participant`. */
  participant?: string;
  /** Default: `getFollowups`. If it throws, the reply has no follow-ups. */
  followupProvider?: vscode.ChatFollowupProvider | undefined;
  /** Turns to start with. A conversation that is found in `store` takes their place. */
  history?: vscode.ChatContext['history'];
  /**
   * Where to keep the conversation across reloads. It needs `id`. The extension's context keeps it in
   * files, apart for each workspace, and two windows can share it. A `Memento` suits one window, and
   * keeps no images. Each turn is saved as it happens, and none is deleted.
   */
  store?: vscode.ExtensionContext | vscode.Memento;
  /** Names the conversation in `store`. */
  id?: string;
}

/** What the user sends along with a question. */
export interface SendOptions {
  /** A slash command, without the slash. */
  command?: string;
  /** Values to attach, such as a `Uri` or a `Location`, or whole `ChatPromptReference`s. */
  attachments?: readonly unknown[];
  /** The names of tools referenced with `#`. An array among them is a set of tools. */
  toolReferences?: readonly (string | readonly string[])[];
  /** The model picked for this turn. Default: the conversation's. */
  model?: vscode.LanguageModelChat;
  /** Presses Stop for this turn. If it has not started, `send` rejects with a `CancellationError`. */
  token?: vscode.CancellationToken;
  /** Gets the markdown as it is written. */
  onText?: (text: string) => void;
  /** Gets each part as it is written: markdown, progress, references, anchors, buttons and trees. */
  onPart?: (part: vscode.ChatResponsePart) => void;
}

/** A turn of a {@link Conversation}, as the user saw it. */
export interface ConversationTurn {
  /** All the markdown. */
  text: string;
  /** What the handler passed to `stream.reference`. */
  references: (vscode.Uri | vscode.Location)[];
  /** The links that the handler wrote with `stream.anchor`. They are not in `text`. */
  anchors?: vscode.ChatResponseAnchorPart[];
  /** The lines of progress, which history doesn't keep. */
  progress: string[];
  /** The command of each button. */
  buttons?: vscode.Command[];
  /** To click one, send its `prompt`. */
  followups?: vscode.ChatFollowup[];
  /** What the handler returned, as later turns find it. If it was late after Stop, only the record so far. */
  result: vscode.ChatResult;
  /** The record in `result`, if the handler uses this library. */
  record: TurnRecord | undefined;
}

/** A chat with one participant. */
export interface Conversation {
  /** What the next turn gets as `context.history`, made of VS Code's own classes. */
  readonly history: (vscode.ChatRequestTurn | vscode.ChatResponseTurn)[];
  /**
   * Resolves once `history` has the turns that are stored in files. It never rejects, and `send` waits
   * for it by itself.
   */
  readonly ready: Promise<void>;
  /**
   * Runs a turn, after any that were sent before it, so the handler must not await it. If the handler
   * throws, it rejects, and history has the message in `errorDetails`. With no model it rejects, and
   * history is unchanged.
   *
   * To answer a pause, send the choice. So pass on only what a person has typed or picked: for a
   * caller that is a model, use `defineParticipantTool`. It rejects, and sends nothing, if another
   * window has answered that pause.
   */
  send(prompt: string, options?: SendOptions): Promise<Required<ConversationTurn>>;
  /**
   * Goes on with the last turn if a reload interrupted it or it was stopped, and otherwise resolves
   * with `undefined`. No call that ran, or may have run, is run again unasked. A handler that doesn't
   * use this library is asked "Continue".
   */
  continue(
    options?: Pick<SendOptions, 'model' | 'token' | 'onText' | 'onPart'>,
  ): Promise<Required<ConversationTurn> | undefined>;
  /** Presses Stop for the turn that is running. As in VS Code, it has one second to return. */
  cancel(): void;
}
