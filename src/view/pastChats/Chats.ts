import vscode = require('vscode');
import type { Chat } from '../../hosts/Chat';
import type { ChatList } from '../../hosts/storage/ChatList';
import { createChatId } from '../../hosts/storage/keys';
import { abbreviate } from '../../util/cut';
import { ShownChat } from '../chat/ShownChat';
import type { ShownTurn } from '../chat/ShownTurn';
import { openInEditor } from '../codeActions';
import type { InputBox } from '../input/InputBox';
import type { PageChannel } from '../PageChannel';
import { ChatSearch } from './ChatSearch';
import { exportChat } from './exportChat';

/** The name under which the id of the open chat is stored. */
const CURRENT = 'current';

/** The view's chats: the one that is open, and what the user can do with the past ones. */
export class Chats {
  private opened: Promise<ShownChat> | undefined;
  private shown: ShownChat | undefined;
  private readonly search: ChatSearch;
  /** The page's last search, which is run again after a change. */
  private query: string | undefined;

  constructor(
    private readonly list: ChatList,
    private readonly createChat: (id: string) => Chat,
    private readonly page: PageChannel,
    private readonly input: InputBox,
  ) {
    this.search = new ChatSearch(list);
  }

  /** Read on first use, so that a long chat costs the extension's activation nothing. */
  get current(): Promise<ShownChat> {
    return (this.opened ??= this.load(() => this.findLastOpen()));
  }

  async startNew(): Promise<void> {
    await this.switchTo(createChatId);
  }

  async open(id: string): Promise<void> {
    await this.find(id);
    this.search.stop();
    if (id !== (await this.current).id) await (await this.switchTo(() => id)).suggestFixes();
  }

  /** Opens a new chat that has the turns before this one. */
  async fork(chat: ShownChat, turn: ShownTurn): Promise<ShownChat> {
    const before = chat.turns.slice(0, chat.turns.indexOf(turn)).flatMap((one) => one.exchanges);
    return this.switchTo(() => (before.length ? this.list.fork(before) : createChatId()));
  }

  async showList(query: string): Promise<void> {
    this.query = query;
    await this.search.search(query, (found) => {
      const chats = found.map((chat) => ({ ...chat, isCurrent: chat.id === this.shown?.id }));
      this.page.send({ type: 'chats', query, chats });
    });
  }

  async rename(id: string, typed: string): Promise<void> {
    await this.find(id);
    const title = abbreviate(typed.trim(), 200);
    if (title) await this.list.rename(id, title);
    if (title && id === this.shown?.id) this.shown.setTitle(title);
    await this.showListAgain();
  }

  async delete(id: string): Promise<void> {
    const { title } = await this.find(id);
    const wasOpen = id === (await this.current).id;
    if (wasOpen) await this.startNew();
    await this.list.delete(id);
    const undo = async (): Promise<void> => {
      await this.list.restore(id);
      if (wasOpen && (await this.current).isEmpty) await this.open(id);
      await this.showListAgain();
    };
    const text = vscode.l10n.t('Deleted "{0}".', abbreviate(title, 60));
    this.input.inform(text, vscode.l10n.t('Undo'), { call: undo });
    await this.showListAgain();
  }

  async export(id: string): Promise<void> {
    const { title } = await this.find(id);
    const isRunning = id === this.shown?.id && this.shown.turns.at(-1)?.data.status === 'running';
    const exchanges = await this.list.read(id);
    // A turn that is running is stored as a reload would leave it.
    const last = exchanges.at(-1);
    if (isRunning && last?.status === 'interrupted') {
      exchanges.splice(-1, 1, { ...last, status: 'running' });
    }
    await openInEditor(exportChat(title, exchanges), 'markdown');
  }

  dispose(): void {
    this.search.stop();
    this.shown?.dispose();
    void this.opened?.then((chat) => chat.dispose());
  }

  private async showListAgain(): Promise<void> {
    if (this.query !== undefined) await this.showList(this.query);
  }

  /** An id from the page names files, so it must be one that the list has. */
  private async find(id: string): Promise<{ title: string }> {
    const found = (await this.list.list()).find((chat) => chat.id === id);
    if (found) return found;
    await this.showListAgain();
    throw new Error(vscode.l10n.t('That chat has been deleted.'));
  }

  private async findLastOpen(): Promise<string> {
    const [id, all] = await Promise.all([this.list.getValue(CURRENT), this.list.list()]);
    const last = id === undefined ? all[0] : all.find((chat) => chat.id === id);
    if (last) return last.id;
    // A chat that is still empty keeps its id, so that the next reload finds what is asked in it.
    return id && !(await this.list.read(id)).length ? id : createChatId();
  }

  /** What is asked from now on waits for the new chat. If that fails to open, the old one stays. */
  private switchTo(findId: () => string | Promise<string>): Promise<ShownChat> {
    const previous = this.opened;
    const switching = (async () => {
      const old = await previous;
      const chat = await this.load(findId);
      this.input.withdraw();
      old?.close();
      this.page.send(chat.describe());
      this.page.showWaiting(chat.isWaiting);
      await this.list.setValue(CURRENT, chat.id);
      return chat;
    })();
    this.opened = switching.catch(() => previous ?? this.load(createChatId));
    return switching;
  }

  private async load(findId: () => string | Promise<string>): Promise<ShownChat> {
    const id = await findId();
    const chat = this.createChat(id);
    const [all] = await Promise.all([this.list.list(), chat.ready]);
    const title = all.find((one) => one.id === id)?.title;
    return (this.shown = new ShownChat(id, title, chat, this.page, this.input));
  }
}
