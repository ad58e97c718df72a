// What the extension and its page send each other. The page holds no command and no Uri, only the
// keys of actions that the extension keeps, so it can ask for nothing that the handler didn't offer.
// Every string is plain text, already translated, unless its comment says that it is markdown.
import * as v from 'valibot';
import type { Trust } from './links';
import type { Strings } from './strings';

export type { Strings };

/** Something to click. */
export interface Item {
  label: string;
  /** The name of a codicon. */
  icon?: string;
  tooltip?: string;
  /** The key of what a click does. */
  action?: string;
}

/** An attachment. */
export interface Chip extends Item {
  /** What the model got, if not the whole: a word or two, such as "Cut". `tooltip` says more. */
  warning?: string;
  /** A `data:` URL of a pasted image. Only chips in the input box have one. */
  image?: string;
}

export interface TreeItem extends Item {
  children?: TreeItem[];
}

export interface MarkdownBlock {
  kind: 'markdown';
  text: string;
  trust?: Trust;
  /** Whether `$(name)` is an icon. */
  icons?: boolean;
}

/** A tool call. */
export interface Card {
  /** Unique in the turn. */
  id: string;
  title: string;
  /**
   * `skipped` is any call that is known not to have run. `unknown` may have run. `answered` got a
   * result from a state or a handler, which did not say whether it worked.
   */
  status: 'waiting' | 'running' | 'ok' | 'error' | 'skipped' | 'unknown' | 'answered';
  /** The status in a word or two, such as "Timed out". */
  statusLabel: string;
  /** Milliseconds that it ran. */
  duration?: number;
  /** The start of the error, shown while the card is folded. */
  error?: string;
  /** The calls of a sub-agent. */
  children?: Card[];
  /** Only a waiting card has them here, and shows them unfolded. For others the page asks. */
  details?: CardDetails;
  /**
   * The buttons of an approval. Those of a pause are on the last waiting card, and answer for all that
   * wait. A sub-agent's are on its own card, while the turn runs.
   */
  choices?: Item[];
}

export interface CardDetails {
  /** The tool's name. */
  name: string;
  input: Excerpt;
  result?: Excerpt;
}

/** A text that may have been cut. */
export interface Excerpt {
  text: string;
  /** Markdown is untrusted, and its code has no action but Copy. */
  format: 'markdown' | 'json' | 'text';
  /** Opens the whole in an editor. Set only if the text was cut. */
  more?: Item;
}

export type Block =
  | MarkdownBlock
  /** Untrusted markdown, folded. It is still growing if it is the last block of a running turn. */
  | { kind: 'reasoning'; text: string }
  | { kind: 'card'; card: Card }
  | { kind: 'buttons'; items: Item[] }
  | { kind: 'tree'; items: TreeItem[] };

/** A question and its answer. After an approval, the same turn runs again and grows. */
export interface TurnData {
  id: number;
  prompt: string;
  command?: string;
  attachments: Chip[];
  references: Item[];
  blocks: Block[];
  /** `interrupted`: the window closed during it. */
  status: 'running' | 'stopped' | 'interrupted' | 'done';
  /** Markdown, shown until something else is written. */
  progress?: string;
  /** Markdown. */
  error?: string;
  /** Buttons beside Retry that may end the error, such as "Change API Key". */
  fixes?: Item[];
  /** Set if the turn waits for the user. `choices` is empty if they are on a card. */
  pause?: { choices: Item[]; takesText: boolean };
  /** Whether the last turn offers Continue. */
  canContinue?: boolean;
  followups: Item[];
  /** The tokens used: a short label, and the details as its tooltip. */
  usage?: Item;
  vote?: Vote;
}

export type Vote = 'up' | 'down';

export interface SlashCommand {
  name: string;
  description?: string;
}

/** A button on a block of code. Copy is the page's own. */
export interface CodeAction extends Item {
  action: string;
  /** In lower case. Default: all. */
  languages?: readonly string[];
}

/** What seldom changes. It is sent again when it does. */
export interface Setup {
  title: string;
  /** A codicon's name, or an image as a `data:` URL. */
  icon?: { codicon: string } | { image: string };
  /** Shown in an empty chat. Its links are followed with `turn: NO_TURN`. */
  welcome?: MarkdownBlock;
  description?: string;
  /** Questions that an empty chat offers. */
  starters?: Item[];
  commands: readonly SlashCommand[];
  codeActions?: CodeAction[];
  /** Whether answers have the two votes. */
  canVote?: boolean;
  strings: Strings;
}

/** A short message above the input box. */
export interface Notice {
  text: string;
  severity: 'info' | 'warning';
  /** Such as Undo, or Pick a Model. */
  actions: Item[];
}

/** What surrounds the input box. */
export interface InputData {
  /** `action` is the key for `detach`. */
  attachments: Chip[];
  /** The current file or selection, which one click attaches. */
  suggestion?: Item;
  /** The picker's label, once the models are known. */
  model?: string;
  /** There is no picker, as the handler needs no model. */
  hidesModel?: boolean;
  notice?: Notice;
  /** Questions that wait for the running turn, oldest first. `action` is the key for `withdraw`. */
  queue?: Item[];
}

/** What `#` can become. */
export interface Completion extends Item {
  action: string;
  description?: string;
  /** Replaces the `#word` that was typed. It ends in a space. */
  insert: string;
}

export interface CompletionGroup {
  title: string;
  items: Completion[];
  /** Why it has no items: its provider failed, or took too long. */
  problem?: string;
}

/** A row in the list of past chats. */
export interface ChatSummary {
  id: string;
  title: string;
  /** When it last changed, in milliseconds since 1970. */
  time: number;
  isCurrent: boolean;
  /** The text around a search's match, if that is not in the title. */
  match?: string;
}

export type ToPage =
  | { type: 'setup'; setup: Setup }
  /** Another chat, or the same one anew. A chat with no turns has no title. */
  | { type: 'chat'; id?: string; title?: string; turns: TurnData[]; note?: string }
  /** The chat got its first title, or was renamed. */
  | { type: 'title'; title: string }
  | { type: 'remove'; id: number }
  /** Replaces the turn with that id, or adds it. */
  | { type: 'turn'; turn: TurnData }
  /** More of the last block of the running turn, which is markdown or reasoning. */
  | { type: 'text'; text: string }
  | { type: 'input'; input: InputData }
  /** Text for the input box. It never replaces what the user has typed. */
  | { type: 'draft'; text: string; onlyIfEmpty?: boolean }
  /** Answers `unfold`. The page asks again when the status of an unfolded card changes. */
  | { type: 'details'; turn: number; card: string; details: CardDetails }
  /** Answers `complete`, again as each provider returns. Each replaces the one before. */
  | { type: 'completions'; query: string; groups: CompletionGroup[]; isDone: boolean }
  /** Answers `listChats`, newest first, and again with the same query after each change. */
  | { type: 'chats'; query: string; chats: ChatSummary[] }
  /** A command asks for the list of past chats, or for the chat with the focus in its input box. */
  | { type: 'reveal'; target: 'chats' | 'input' };

/** Stands for the turn in a click on a starter, a notice's button or a link in the welcome. */
export const NO_TURN = 0;

/** Of a larger image the page sends no `data`, and the extension tells the user. */
export const MAX_IMAGE_BYTES = 5 * 1024 * 1024;

const turn = v.number();
const text = v.string();

export const FromPage = v.variant('type', [
  v.object({
    type: v.picklist([
      'ready',
      'stop',
      'newChat',
      'pickModel',
      'attach',
      'attachSuggested',
      'dismissNotice',
    ]),
  }),
  /** Sent on each change of the input box. The extension keeps it, for after a reload. */
  v.object({ type: v.literal('typed'), text }),
  /** During a turn, it joins the queue. */
  v.object({ type: v.literal('send'), text }),
  /** `mention` picks a completion, which becomes an attachment. `withdraw` gives the text back. */
  v.object({ type: v.picklist(['detach', 'mention', 'withdraw']), key: text }),
  /** What follows the `#` before the caret. */
  v.object({ type: v.literal('complete'), query: text }),
  /** A pasted or dropped image, in base64. */
  v.object({ type: v.literal('image'), name: text, mimeType: text, data: v.optional(text) }),
  v.object({ type: v.picklist(['retry', 'continue']), turn }),
  /** Starts a new chat with the turns before this one, and asks `text` there. */
  v.object({ type: v.literal('edit'), turn, text }),
  v.object({ type: v.literal('vote'), turn, vote: v.picklist(['up', 'down']) }),
  v.object({ type: v.literal('unfold'), turn, card: text }),
  /** A click on any `Item` with an `action` that no other message is for. */
  v.object({ type: v.literal('action'), turn, key: text }),
  /** `block` is -1 for a link that is in no markdown block. */
  v.object({ type: v.literal('link'), turn, block: v.number(), href: text }),
  /** A click on a `CodeAction`. The code must be in the turn's markdown. */
  v.object({ type: v.literal('code'), turn, key: text, code: text, language: text }),
  /** An empty query lists all. Another also searches questions, answers and calls. */
  v.object({ type: v.literal('listChats'), query: text }),
  /** After `deleteChat`, the notice has Undo. */
  v.object({ type: v.picklist(['openChat', 'deleteChat', 'exportChat']), id: text }),
  v.object({ type: v.literal('renameChat'), id: text, title: text }),
]);
export type FromPage = v.InferOutput<typeof FromPage>;
