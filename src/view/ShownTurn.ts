import vscode = require('vscode');
import { getTurnRecord } from '../record/read';
import { getErrorMessage } from '../util/errors';
import { isObject } from '../util/json';
import { escapeMarkdown } from '../util/markdown';
import { getFollowups } from '../turn/getFollowups';
import { parseLink } from './links';
import type { Question } from './participant';
import type { Item, MarkdownBlock, TreeItem, TurnData } from './protocol';
import { describeResource, isResource, resolveFileLink, type Resource } from './resources';

export const OPEN_CHAT = 'workbench.action.chat.open';

/** What a click does. */
export type Action =
  | { open: Resource }
  | { browse: string }
  | { run: string; args: unknown[] }
  | { followup: vscode.ChatFollowup };

let lastId = 0;

/** A turn as the page draws it, and what each thing in it does when it is clicked. */
export class ShownTurn {
  readonly data: TurnData;
  /** Whether it ran before the window was reloaded. */
  isRestored = false;
  private readonly actions = new Map<string, Action>();
  private readonly baseUris = new Map<MarkdownBlock, vscode.Uri | undefined>();

  constructor(readonly question: Question) {
    this.data = {
      id: ++lastId,
      prompt: question.prompt,
      command: question.command,
      attachments: (question.attachments ?? []).map((value) => this.describeValue(value)),
      references: [],
      blocks: [],
      status: 'running',
      followups: [],
    };
  }

  /** Returns the text, if all that changed is that the last block grew by it. */
  add(part: vscode.ChatResponsePart): string | undefined {
    try {
      return this.addPart(part);
    } catch (error) {
      // The part is stored, so to throw here would close the view to this chat for good.
      const note = vscode.l10n.t(
        'A part of this response cannot be shown: {0}',
        getErrorMessage(error),
      );
      this.addMarkdown({ value: `\n\n${escapeMarkdown(note)}\n\n` });
      return undefined;
    }
  }

  private addPart(part: vscode.ChatResponsePart): string | undefined {
    const { data } = this;
    if (part instanceof vscode.ChatResponseReferencePart) return void this.addReference(part.value);
    if (part instanceof vscode.ChatResponseProgressPart) {
      return void (data.progress = `${part.value}`);
    }

    const [last, hadProgress] = [data.blocks.at(-1), data.progress !== undefined];
    data.progress = undefined;
    if (part instanceof vscode.ChatResponseMarkdownPart) {
      const grew = this.addMarkdown(part.value) === last && !hadProgress;
      return grew ? part.value.value : undefined;
    }
    if (part instanceof vscode.ChatResponseAnchorPart) {
      const { label, action } = this.describeValue(part.value, 'anchor');
      const text = escapeMarkdown(part.title ?? label);
      const value = action ? `[${text}](${action})` : text;
      if (last?.kind === 'markdown') last.text += value;
      else this.addMarkdown({ value });
    } else if (part instanceof vscode.ChatResponseCommandButtonPart) {
      const { title, tooltip, command, arguments: args = [] } = part.value;
      const item = { label: `${title}`, tooltip, action: this.offer({ run: command, args }) };
      if (last?.kind === 'buttons') last.items.push(item);
      else data.blocks.push({ kind: 'buttons', items: [item] });
    } else if (part instanceof vscode.ChatResponseFileTreePart) {
      data.blocks.push({ kind: 'tree', items: this.describeTree(part.value, part.baseUri) });
    }
    return undefined;
  }

  addReference(value: unknown): void {
    const { references } = this.data;
    const item = this.describeValue(value);
    if (!references.some(({ tooltip }) => tooltip === item.tooltip)) references.push(item);
  }

  finish(result: vscode.ChatResult, followups: readonly vscode.ChatFollowup[]): void {
    const { data } = this;
    const describe = (followup: vscode.ChatFollowup): Item => ({
      label: followup.label || followup.prompt,
      icon: 'sparkle',
      action: this.offer({ followup }),
    });
    const { paused, outcome } = getTurnRecord(result) ?? {};
    // Whatever the author's own follow-up provider gives, a pause must be answerable.
    const choices = paused ? getFollowups(result) : [];
    data.status = outcome === 'cancelled' ? 'stopped' : 'done';
    data.error = result.errorDetails && getErrorMessage(result.errorDetails);
    data.pause = paused && { choices: choices.map(describe), takesText: paused.text === true };
    data.followups = followups
      .filter(({ prompt }) => !choices.some((choice) => choice.prompt === prompt))
      .map(describe);
    if (!choices[0]) return;
    // For VS Code's chat, a pause ends on its choices as links. Here they are buttons.
    const link = `[${escapeMarkdown(choices[0].prompt)}](<command:${OPEN_CHAT}?`;
    data.blocks = data.blocks.filter(
      (block) => !(block.kind === 'markdown' && block.trust && block.text.trim().startsWith(link)),
    );
  }

  findAction(key: string): Action | undefined {
    return this.actions.get(key);
  }

  /** What a link in that block may do. An error or a progress line is no block, and is untrusted. */
  findLinkAction(index: number, href: string): Action | undefined {
    const found = this.data.blocks[index];
    const block = found?.kind === 'markdown' ? found : undefined;
    const link = parseLink(href, block?.trust);
    switch (link?.kind) {
      case 'web':
        return { browse: href };
      case 'file':
        return { open: resolveFileLink(href, block && this.baseUris.get(block)) };
      case 'anchor':
        return this.actions.get(link.key);
      case 'command':
        if (!block?.text.includes(`command:${link.command}`)) return undefined;
        return { run: link.command, args: parseArguments(link.query) };
      default:
        return undefined;
    }
  }

  /** Only markdown with the same trust is joined, so a model's text never gains a handler's. */
  private addMarkdown(markdown: Partial<vscode.MarkdownString> & { value: string }): MarkdownBlock {
    const { value, isTrusted, supportThemeIcons, baseUri } = markdown;
    const [trust, icons] = [isTrusted || undefined, supportThemeIcons || undefined];
    const last = this.data.blocks.at(-1);
    if (
      last?.kind === 'markdown' &&
      JSON.stringify([last.trust, last.icons, `${this.baseUris.get(last)}`]) ===
        JSON.stringify([trust, icons, `${baseUri}`])
    ) {
      last.text += value;
      return last;
    }
    const block: MarkdownBlock = { kind: 'markdown', text: value, trust, icons };
    this.data.blocks.push(block);
    this.baseUris.set(block, baseUri);
    return block;
  }

  /** An attachment or a reference: a resource, a `ChatPromptReference`, or any other value. */
  private describeValue(given: unknown, prefix?: string): Item {
    const value = isObject(given) && 'value' in given ? given.value : given;
    if (isResource(value)) {
      return { ...describeResource(value), action: this.offer({ open: value }, prefix) };
    }
    const label = typeof value === 'string' ? value.slice(0, 80) : vscode.l10n.t('Attachment');
    return { label, icon: 'attach', tooltip: label };
  }

  private describeTree(nodes: vscode.ChatResponseFileTree[], folder: vscode.Uri): TreeItem[] {
    return nodes.map(({ name, children }) => {
      const uri = vscode.Uri.joinPath(folder, name);
      return children
        ? { label: name, children: this.describeTree(children, uri) }
        : { ...this.describeValue(uri), label: name };
    });
  }

  /** Anchors have a prefix of their own, since a link that a model writes can name one. */
  private offer(action: Action, prefix = 'item'): string {
    const key = `${prefix}:${this.actions.size}`;
    this.actions.set(key, action);
    return key;
  }
}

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
