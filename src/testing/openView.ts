// Plays the user in a chat view. It stands in for the page, and speaks the page's protocol.
import type * as vscode from 'vscode';
import { NO_TURN, type Card, type FromPage, type Item, type TurnData } from '../view/protocol';
import { listChoices, ViewPage } from './ViewPage';
import { state } from './vscode/state';

/** A tool call, as its card shows it. */
export interface ShownCall {
  /** The card's title. */
  title: string;
  /**
   * `skipped` is any call that is known not to have run. `unknown` may have run. `answered` got its
   * result from a custom state, or from a handler that doesn't use this library.
   */
  status: 'waiting' | 'running' | 'ok' | 'error' | 'skipped' | 'unknown' | 'answered';
  /** The tool's name. */
  name: string;
  /** What the tool's `describe` gives, as markdown, or else JSON. */
  input: string;
  /** The result or the error, after redaction. A long one is cut. */
  result?: string;
  /** The calls of a sub-agent. */
  calls: ShownCall[];
}

/** A question and its answer, as the view shows them. */
export interface ShownTurn {
  /** With its slash command. */
  question: string;
  /** The label of each chip. If the model got less than the whole, the warning follows in brackets. */
  attachments: string[];
  /** The answer's markdown. */
  text: string;
  /** One for each card. */
  calls: ShownCall[];
  /** `waiting` is for an approval, or the answer to another pause. */
  status: 'running' | 'waiting' | 'stopped' | 'interrupted' | 'done';
  /** Why the turn failed. */
  error?: string;
}

/**
 * A chat view, as its user sees it. Each action resolves when all that it started is done, so
 * `send` waits until the turn has ended, or asks for an approval.
 */
export interface ShownView {
  /** The turns of the open chat. */
  readonly turns: ShownTurn[];
  /** The markdown that an empty chat shows. */
  readonly welcome: string | undefined;
  /** The text in the input box. */
  readonly draft: string;
  /** The labels of the chips in the input box. */
  readonly attachments: string[];
  /** The message above the input box, such as the error of a code action. */
  readonly notice: string | undefined;
  /** The labels that `click` takes now. */
  readonly buttons: string[];
  /** Sends a question, by default the draft, with the chips in the input box. */
  send(text?: string): Promise<void>;
  /**
   * Clicks a starter, a choice such as Allow, a button, a follow-up, a code action, or one of the
   * view's own buttons, such as Retry or New Chat. Of several with this label it takes the last.
   */
  click(label: string): Promise<void>;
  /** Types `#name` and picks that completion. Throws, naming those that were offered, if none is. */
  mention(name: string): Promise<void>;
  /** Edits the question of the turn at this index, which asks it in a new chat. */
  edit(index: number, text: string): Promise<void>;
  /** The titles of the past chats that match, newest first. */
  listChats(query?: string): Promise<string[]>;
  /** Opens the newest past chat with this title. */
  openChat(title: string): Promise<void>;
}

type Button = [label: string, message: FromPage];

const FENCED = /^([ \t]*)(`{3,}|~{3,})[ \t]*([^\s`]*).*\n([^]*?)^[ \t]*\2[`~]*[ \t]*$/gm;

const listTexts = ({ blocks }: TurnData): string[] =>
  blocks.flatMap((block) => (block.kind === 'markdown' ? block.text : []));

const toButtons = (turn: number, items: readonly Item[] = []): Button[] =>
  items.map(({ label, action }) => [label, { type: 'action', turn, key: action! }]);

function listCodeButtons(page: ViewPage, turn: TurnData): Button[] {
  const fenced = listTexts(turn).flatMap((text) => [...text.matchAll(FENCED)]);
  return fenced.flatMap(([, indent = '', , name = '', body = '']) => {
    const language = name.toLowerCase();
    const code = body.replace(new RegExp(`^${indent}`, 'gm'), '').replace(/\n$/, '');
    return (page.setup.codeActions ?? [])
      .filter(({ languages }) => languages?.includes(language) ?? true)
      .map(({ label, action: key }): Button => {
        return [label, { type: 'code', turn: turn.id, key, code, language }];
      });
  });
}

function listTurnButtons(page: ViewPage, turn: TurnData): Button[] {
  const { id, blocks, status, pause, fixes = [], followups } = turn;
  const { strings, canVote } = page.setup;
  const items = blocks.flatMap((block) => (block.kind === 'buttons' ? block.items : []));
  const buttons = [
    ...listCodeButtons(page, turn),
    ...toButtons(id, [...items, ...listChoices(turn)]),
  ];
  if (status === 'running') return [...buttons, [strings.stop, { type: 'stop' }]];
  if (canVote && !pause) {
    buttons.push([strings.helpful, { type: 'vote', turn: id, vote: 'up' }]);
    buttons.push([strings.unhelpful, { type: 'vote', turn: id, vote: 'down' }]);
  }
  if (turn !== page.turns.at(-1)) return buttons;
  if (!pause) buttons.push([strings.retry, { type: 'retry', turn: id }]);
  if (turn.canContinue) buttons.push([strings.continue, { type: 'continue', turn: id }]);
  return [...buttons, ...toButtons(id, [...fixes, ...(pause?.choices ?? []), ...followups])];
}

function listButtons(page: ViewPage): Button[] {
  const { turns, setup, input } = page;
  return [
    turns.length ? [[setup.strings.newChat, { type: 'newChat' }] as Button] : [],
    turns.length ? [] : toButtons(NO_TURN, setup.starters),
    ...turns.map((turn) => listTurnButtons(page, turn)),
    toButtons(NO_TURN, input.notice?.actions),
  ].flat();
}

function describeTurn(page: ViewPage, turn: TurnData): ShownTurn {
  const describeCall = (card: Card): ShownCall => {
    const { name = '', input, result } = page.findDetails(turn, card) ?? {};
    const { title, status, children = [] } = card;
    const calls = children.map(describeCall);
    return { title, status, name, input: input?.text ?? '', result: result?.text, calls };
  };
  const { prompt, command, attachments, blocks, status, pause, error } = turn;
  return {
    question: command ? `/${command} ${prompt}`.trimEnd() : prompt,
    attachments: attachments.map(({ label, warning }) => label + (warning ? ` (${warning})` : '')),
    text: listTexts(turn)
      .map((text) => text.replace(/^\n+|\n+$/g, ''))
      .filter(Boolean)
      .join('\n\n'),
    calls: blocks.flatMap((block) => (block.kind === 'card' ? describeCall(block.card) : [])),
    status: turn === page.turns.at(-1) && (pause || page.isAsking) ? 'waiting' : status,
    error,
  };
}

function fail(what: string, wanted: string, others: readonly string[]): never {
  throw new Error(`There is no ${what} "${wanted}". There are: ${others.join(', ') || 'none'}.`);
}

/** Opens a page for the view that was registered with this id. */
export async function openPage(viewId: string): Promise<ViewPage> {
  const provider: vscode.WebviewViewProvider =
    state.views.get(viewId) ?? fail('registered view', viewId, [...state.views.keys()]);
  return ViewPage.open(provider);
}

export const toShownView = (page: ViewPage): ShownView => ({
  get turns() {
    return page.turns.map((turn) => describeTurn(page, turn));
  },
  get welcome() {
    return page.setup.welcome?.text ?? page.setup.description;
  },
  get draft() {
    return page.draft;
  },
  get attachments() {
    return page.input.attachments.map(({ label }) => label);
  },
  get notice() {
    return page.input.notice?.text;
  },
  get buttons() {
    return listButtons(page).map(([label]) => label);
  },

  async send(text = page.draft) {
    page.draft = '';
    await page.post({ type: 'send', text });
  },

  async click(label) {
    const found = listButtons(page).findLast(([other]) => other === label);
    await page.post(found?.[1] ?? fail('button', label, this.buttons));
  },

  async mention(name) {
    await page.post({ type: 'complete', query: name });
    const items = page.completions.flatMap((group) => group.items);
    const problems = page.completions.flatMap(({ title, problem }) =>
      problem ? `(${title}: ${problem})` : [],
    );
    const { action, insert } =
      items.find(({ label }) => label === name) ??
      fail('completion', name, [...items.map(({ label }) => label), ...problems]);
    await page.post({ type: 'mention', key: action });
    await page.type(page.draft + insert);
  },

  async edit(index, text) {
    const turn = page.turns.at(index) ?? fail('turn', `${index}`, Object.keys(page.turns));
    await page.post({ type: 'edit', turn: turn.id, text });
  },

  async listChats(query = '') {
    await page.post({ type: 'listChats', query });
    return page.chats.map(({ title }) => title);
  },

  async openChat(title) {
    const titles = await this.listChats();
    const { id } = page.chats[titles.indexOf(title)] ?? fail('chat', title, titles);
    await page.post({ type: 'openChat', id });
  },
});
