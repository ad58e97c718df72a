// What the extension and its page send each other. The page holds no command and no Uri, only the
// keys of actions that the extension keeps, so it can ask for nothing that the handler didn't offer.
import * as v from 'valibot';
import type { Trust } from './links';

/** Something to click. */
export interface Item {
  label: string;
  /** The name of a codicon. */
  icon?: string;
  tooltip?: string;
  /** The key of what a click does. */
  action?: string;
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

export type Block =
  MarkdownBlock | { kind: 'buttons'; items: Item[] } | { kind: 'tree'; items: TreeItem[] };

/** A question and its answer. */
export interface TurnData {
  id: number;
  prompt: string;
  command?: string;
  attachments: Item[];
  references: Item[];
  blocks: Block[];
  status: 'running' | 'stopped' | 'done';
  /** Markdown, shown until something else is written. */
  progress?: string;
  /** Markdown. */
  error?: string;
  /** Set if the turn waits for the user. */
  pause?: { choices: Item[]; takesText: boolean };
  followups: Item[];
}

export interface SlashCommand {
  name: string;
  description?: string;
}

/** What doesn't change while the page lives. */
export interface Setup {
  title: string;
  description?: string;
  commands: readonly SlashCommand[];
  strings: Strings;
}

export type Strings = Record<
  | 'answerPlaceholder'
  | 'attach'
  | 'attachSuggested'
  | 'chat'
  | 'commands'
  | 'copied'
  | 'copy'
  | 'copyCode'
  | 'input'
  | 'newChat'
  | 'oneReference'
  | 'pickModel'
  | 'placeholder'
  | 'references'
  | 'remove'
  | 'retry'
  | 'send'
  | 'stop'
  | 'stopped'
  | 'waiting'
  | 'working',
  string
>;

/** What surrounds the input box. */
export interface InputData {
  attachments: Item[];
  /** The current file or selection, which one click attaches. */
  suggestion?: Item;
  /** The picker's label, once the models are known. */
  model?: string;
  /** What the user must do before a model can answer. */
  notice?: string;
}

export type ToPage =
  | { type: 'setup'; setup: Setup }
  | { type: 'chat'; turns: TurnData[]; note?: string }
  | { type: 'remove'; id: number }
  /** Replaces the turn with that id, or adds it. */
  | { type: 'turn'; turn: TurnData }
  /** More of the last block of the running turn. */
  | { type: 'text'; text: string }
  | { type: 'input'; input: InputData }
  /** Text for the input box. It never replaces what the user has typed. */
  | { type: 'draft'; text: string; onlyIfEmpty?: boolean };

export const FromPage = v.variant('type', [
  v.object({
    type: v.picklist(['ready', 'stop', 'newChat', 'pickModel', 'attach', 'attachSuggested']),
  }),
  v.object({ type: v.literal('send'), text: v.string() }),
  v.object({ type: v.literal('detach'), key: v.string() }),
  v.object({ type: v.literal('retry'), turn: v.number() }),
  v.object({ type: v.literal('action'), turn: v.number(), key: v.string() }),
  v.object({ type: v.literal('link'), turn: v.number(), block: v.number(), href: v.string() }),
]);
export type FromPage = v.InferOutput<typeof FromPage>;
