import type * as vscode from 'vscode';

/** The options of {@link registerChatView}. */
export interface ChatViewOptions {
  /** Answers each question, as it would for a chat participant. It need not use this library. */
  handler: vscode.ChatRequestHandler;
  /**
   * The participant's `name` or `id`. Its entry in `contributes.chatParticipants` gives the view its
   * title, description and commands, and the id in history. A link or a button that opens VS Code's
   * chat with its `@name` asks in the view. Once the entry is deleted, pass both.
   * Default: the manifest's participant, if it has only one.
   */
  participant?:
    | string
    | {
        /** The `participant` of each turn in history. */
        id: string;
        /** Without the `@`. */
        name: string;
      };
  /** Who the user talks to. Default: the participant's `fullName`, or the extension's name. */
  title?: string;
  /** Shown in an empty chat: as a participant's `iconPath`. Default: the extension's icon. */
  icon?: vscode.ChatParticipant['iconPath'];
  /** Shown in the empty input box. */
  placeholder?: string;
  /** What an empty chat shows. */
  welcome?: {
    /** Default: the participant's description. A `MarkdownString` can trust command links. */
    markdown?: string | vscode.MarkdownString;
    /** Questions that one click asks. */
    starters?: readonly vscode.ChatFollowup[];
  };
  /** The slash commands, as in the manifest. Default: the participant's. */
  commands?: readonly {
    /** Without the slash. */
    name: string;
    /** Shown beside the name while the user types. */
    description?: string;
    /** Whether the command stays in the input box for the next question. Default: `false`. */
    isSticky?: boolean;
  }[];
  /**
   * What becomes of the active editor's file or selection. With `suggest`, one click attaches it.
   * With `attach`, it goes with each question unless the user removes it. Default: `suggest`.
   */
  activeFile?: 'suggest' | 'attach' | false;
  /** Your own things that `#` completes, before files, the selection and tools. */
  mentions?: readonly MentionProvider[];
  /** Your own buttons on blocks of code, before Insert at Cursor and Open in New Editor. */
  codeActions?: readonly ChatCodeAction[];
  /**
   * Colours code in the languages that your extension contributes. Pass `contributedGrammars`, from
   * `chat-turn-machine/view/grammars`.
   */
  grammars?: (context: vscode.ExtensionContext) => PromiseLike<string>;
  /** Gives what the user can ask next. The choices of a pause are shown with or without it. */
  followupProvider?: vscode.ChatFollowupProvider | undefined;
  /**
   * The models that the user can pick, or a function that makes that list from the installed ones.
   * The first that is ready answers until the user picks another. Pass `false` for a handler that
   * needs no model. Default: the installed models.
   */
  models?:
    | readonly vscode.LanguageModelChat[]
    | ((
        installed: vscode.LanguageModelChat[],
      ) => readonly vscode.LanguageModelChat[] | PromiseLike<readonly vscode.LanguageModelChat[]>)
    | false;
  /**
   * The model that answers until the user picks one, or a function that chooses it. The function is
   * called for each turn and when the models change, so it should not ask the user. If it rejects,
   * the view shows its message. Default: `selectModel({ models })`.
   */
  model?: vscode.LanguageModelChat | (() => PromiseLike<vscode.LanguageModelChat>);
}

/** A kind of thing that the user can mention with `#`, such as tables or tickets. */
export interface MentionProvider {
  /** The heading over its mentions. */
  title: string;
  /**
   * Finds what matches the text after the `#`, which may be empty. The first 50 are shown. The token
   * fires when the user types on, or after five seconds.
   */
  search(query: string, token: vscode.CancellationToken): vscode.ProviderResult<readonly Mention[]>;
}

/** Something with a name. The handler gets it among `request.references`, with the name as `id`. */
export interface Mention {
  /** What the user sees, and what follows the `#` in the question. */
  name: string;
  /** Shown beside the name, and part of the reference's `modelDescription`. */
  description?: string;
  /** The reference's `value`. A turn sends the model a string, a `Uri` or a `Location`. */
  value: unknown;
}

/** A button on the blocks of code in an answer. */
export interface ChatCodeAction {
  /** The button's text, or its tooltip if it has an icon. */
  title: string;
  /** Shown in place of the title. */
  icon?: vscode.ThemeIcon;
  /** The languages of the blocks that have it, as named after the fence. Default: all. */
  languages?: readonly string[];
  /**
   * A model wrote the code, so ask before anything that can't be undone. An error is shown, unless it
   * is a cancellation, such as that of a tool which the user did not allow.
   */
  run(block: {
    /** Without the fences. */
    code: string;
    /** In lower case. Empty if the block names none. */
    language: string;
  }): unknown;
}
