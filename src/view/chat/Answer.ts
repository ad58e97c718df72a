import vscode = require('vscode');
import type { CallCard } from '../../turn/TurnHost';
import { chatApi } from '../../util/chatApi';
import { getErrorMessage } from '../../util/errors';
import { isObject } from '../../util/json';
import { escapeMarkdown, findOpenFence } from '../../util/markdown';
import { toMarkdownBlock, type Action, type Actions, type Markdown } from '../actions';
import { describeReference } from '../attachments';
import type { Card, CardDetails, Item, MarkdownBlock, TreeItem, TurnData } from '../protocol';
import { isResource } from '../resources';
import { describeCall, describeDetails } from './cards';

/** Writes what a handler and its tools produce into the blocks that the page draws. */
export class Answer {
  private readonly baseUris = new Map<MarkdownBlock, vscode.Uri | undefined>();
  private readonly calls = new Map<string, { call: CallCard; card: Card }>();

  constructor(
    private readonly data: Pick<TurnData, 'blocks' | 'references' | 'progress'>,
    private readonly actions: Actions,
  ) {}

  /** Returns the text, if all that changed is that the last block grew by it. */
  addPart(part: vscode.ChatResponsePart): string | undefined {
    try {
      return this.addValidPart(part);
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

  /** Returns the text, if all that changed is that the last block grew by it. */
  addReasoning(text: string): string | undefined {
    const { blocks } = this.data;
    const last = blocks.at(-1);
    if (last?.kind === 'markdown' && findOpenFence(last.text)) {
      // It goes above the code. Half of that, such as a `DELETE` with no `WHERE`, could be run.
      const above = blocks.at(-2);
      if (above?.kind === 'reasoning') above.text += text;
      else blocks.splice(-1, 0, { kind: 'reasoning', text });
      return undefined;
    }
    if (last?.kind !== 'reasoning') return void blocks.push({ kind: 'reasoning', text });
    last.text += text;
    return text;
  }

  addReference(given: unknown): void {
    const { references } = this.data;
    const item = this.describeValue(isObject(given) && 'value' in given ? given.value : given);
    if (!references.some(({ tooltip }) => tooltip === item.tooltip)) references.push(item);
  }

  /** Adds a card, or changes the one with this id. */
  addCall(call: CallCard): void {
    const known = this.calls.get(call.id)?.card;
    const card: Card = Object.assign(known ?? {}, describeCall(call));
    const isAsked = call.isAsked && call.status === 'waiting';
    this.calls.set(call.id, { call, card });
    card.details = isAsked ? this.findDetails(call.id) : undefined;
    if (!isAsked) card.choices = undefined;
    const progress = call.status === 'running' ? call.progress : undefined;
    this.data.progress = progress && escapeMarkdown(progress);
    if (known) return;
    const parent = call.parentId === undefined ? undefined : this.calls.get(call.parentId)?.card;
    if (parent) (parent.children ??= []).push(card);
    else this.data.blocks.push({ kind: 'card', card });
  }

  /** Returns whether there was such a card. */
  removeCall(id: string): boolean {
    const { data } = this;
    data.blocks = data.blocks.filter((block) => block.kind !== 'card' || block.card.id !== id);
    return this.calls.delete(id);
  }

  get hasChoices(): boolean {
    return [...this.calls.values()].some(({ card }) => card.choices);
  }

  setChoices(id: string, choices: Item[] | undefined): void {
    const card = this.calls.get(id)?.card;
    if (card) card.choices = choices;
  }

  removeChoices(): void {
    for (const { card } of this.calls.values()) card.choices = undefined;
  }

  /** The handler has returned, and nobody said how these calls ended. */
  endRunning(): void {
    for (const { call } of this.calls.values()) {
      if (call.status === 'running') this.addCall({ ...call, status: 'unknown' });
    }
  }

  listWaiting(): CallCard[] {
    return [...this.calls.values()].flatMap(({ call }) => (call.status === 'waiting' ? call : []));
  }

  findCall(id: string): CallCard | undefined {
    return this.calls.get(id)?.call;
  }

  findDetails(id: string): CardDetails | undefined {
    const call = this.findCall(id);
    return call && describeDetails(call, this.actions);
  }

  findLink(index: number, href: string): Action | undefined {
    const block = this.data.blocks[index];
    if (block?.kind !== 'markdown') return this.actions.findLink(href);
    return this.actions.findLink(href, block, this.baseUris.get(block));
  }

  private addValidPart(part: vscode.ChatResponsePart): string | undefined {
    const { data, actions } = this;
    if (part instanceof chatApi.ChatResponseReferencePart) {
      return void this.addReference(part.value);
    }
    if (part instanceof chatApi.ChatResponseProgressPart) {
      return void (data.progress = `${part.value}`);
    }

    const [last, hadProgress] = [data.blocks.at(-1), data.progress !== undefined];
    data.progress = undefined;
    if (part instanceof chatApi.ChatResponseMarkdownPart) {
      const grew = this.addMarkdown(part.value) === last && !hadProgress;
      return grew ? part.value.value : undefined;
    }
    if (part instanceof chatApi.ChatResponseAnchorPart) {
      const { label, action } = this.describeValue(part.value, 'anchor');
      const text = escapeMarkdown(part.title ?? label);
      const value = action ? `[${text}](${action})` : text;
      if (last?.kind === 'markdown') last.text += value;
      else this.addMarkdown({ value });
    } else if (part instanceof chatApi.ChatResponseCommandButtonPart) {
      const { title, tooltip, command, arguments: args = [] } = part.value;
      const item = { label: `${title}`, tooltip, action: actions.offer({ run: command, args }) };
      if (last?.kind === 'buttons') last.items.push(item);
      else data.blocks.push({ kind: 'buttons', items: [item] });
    } else if (part instanceof chatApi.ChatResponseFileTreePart) {
      data.blocks.push({ kind: 'tree', items: this.describeTree(part.value, part.baseUri) });
    }
    return undefined;
  }

  /** Only markdown with the same trust is joined, so a model's text never gains a handler's. */
  private addMarkdown(markdown: Markdown): MarkdownBlock {
    const block = toMarkdownBlock(markdown);
    const last = this.data.blocks.at(-1);
    if (
      last?.kind === 'markdown' &&
      JSON.stringify([last.trust, last.icons, `${this.baseUris.get(last)}`]) ===
        JSON.stringify([block.trust, block.icons, `${markdown.baseUri}`])
    ) {
      last.text += block.text;
      return last;
    }
    this.data.blocks.push(block);
    this.baseUris.set(block, markdown.baseUri);
    return block;
  }

  private describeValue(value: unknown, prefix?: 'anchor'): Item {
    const action = isResource(value) ? this.actions.offer({ open: value }, prefix) : undefined;
    return { ...describeReference({ value }), action };
  }

  private describeTree(nodes: vscode.ChatResponseFileTree[], folder: vscode.Uri): TreeItem[] {
    return nodes.map(({ name, children }) => {
      const uri = vscode.Uri.joinPath(folder, name);
      return children
        ? { label: name, children: this.describeTree(children, uri) }
        : { ...this.describeValue(uri), label: name };
    });
  }
}
