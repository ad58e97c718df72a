// What a click does. The page knows an action only by its key.
import vscode = require('vscode');
import type { FaultAction } from './fixes';
import { isObject } from '../util/json';
import { parseLink } from './links';
import type { MarkdownBlock } from './protocol';
import { resolveFileLink, type Resource } from './resources';

export const OPEN_CHAT = 'workbench.action.chat.open';

/** A choice of the pause with which an exchange ended. */
export interface Choice {
  /** The prompt that picks it. */
  answer: string;
  exchange: string;
}

export type Action =
  | { open: Resource }
  | { browse: string }
  | { run: string; args: unknown[] }
  | { followup: vscode.ChatFollowup }
  | Choice
  | { fix: FaultAction }
  | { call: () => unknown };

/** The actions that a turn, or the rest of the page, has offered. No key is used twice. */
export class Actions {
  private readonly offered = new Map<string, Action>();

  /** Anchors have a prefix of their own, since a link that a model writes can name one. */
  offer(action: Action, prefix: 'item' | 'anchor' = 'item'): string {
    const key = `${prefix}:${this.offered.size}`;
    this.offered.set(key, action);
    return key;
  }

  find(key: string): Action | undefined {
    return this.offered.get(key);
  }

  /** What a link may do. One that is in no block, such as an error's, is untrusted. */
  findLink(href: string, block?: MarkdownBlock, baseUri?: vscode.Uri): Action | undefined {
    const link = parseLink(href, block?.trust);
    switch (link?.kind) {
      case 'web':
        return { browse: href };
      case 'file':
        return { open: resolveFileLink(href, baseUri) };
      case 'anchor':
        return this.find(link.key);
      case 'command':
        if (!block?.text.includes(`command:${link.command}`)) return undefined;
        return { run: link.command, args: parseArguments(link.query) };
      default:
        return undefined;
    }
  }
}

export type Markdown = Partial<vscode.MarkdownString> & { value: string };

export const toMarkdownBlock = (markdown: Markdown): MarkdownBlock => ({
  kind: 'markdown',
  text: markdown.value,
  trust: markdown.isTrusted || undefined,
  icons: markdown.supportThemeIcons || undefined,
});

/** The arguments of a command link are JSON, in which VS Code revives a `Uri`. */
function parseArguments(query: string): unknown[] {
  const revive = (_key: string, value: unknown): unknown =>
    isObject(value) && value.$mid === 1 ? vscode.Uri.from(value as { scheme: string }) : value;
  try {
    const json = decodeURIComponent(query);
    // VS Code also takes arguments that were encoded twice.
    return [JSON.parse(json.startsWith('%') ? decodeURIComponent(json) : json, revive)].flat();
  } catch {
    // As in VS Code, the command then runs with none.
    return [];
  }
}
