import type * as vscode from 'vscode';

/** The options of {@link registerChatView}. */
export interface ChatViewOptions {
  /** Answers each question, as it would for a chat participant. It need not use this library. */
  handler: vscode.ChatRequestHandler;
  /**
   * The participant's `name` or `id`. Its entry in `contributes.chatParticipants` gives the view its
   * title, description and commands, and the id in history. A link or a button that opens VS Code's
   * chat with its `@name` asks in the view. Once the entry is deleted, pass the name.
   * Default: the manifest's participant, if it has only one.
   */
  participant?: string;
  /** The slash commands, as in the manifest. Default: the participant's. */
  commands?: readonly {
    /** Without the slash. */
    name: string;
    /** Shown beside the name while the user types. */
    description?: string;
    /** Whether the command stays in the input box for the next question. Default: `false`. */
    isSticky?: boolean;
  }[];
  /** Gives what the user can ask next. The choices of a pause are shown with or without it. */
  followupProvider?: vscode.ChatFollowupProvider;
  /**
   * The model that answers until the user picks one, or a function that chooses it. The function is
   * called for each turn and when the models change, so it should not ask the user. If it rejects,
   * the view shows its message. Default: `selectModel()`.
   */
  model?: vscode.LanguageModelChat | (() => PromiseLike<vscode.LanguageModelChat>);
}
