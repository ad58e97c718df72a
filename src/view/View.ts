import vscode = require('vscode');
import { Chat } from '../hosts/Chat';
import { ChatList } from '../hosts/storage/ChatList';
import { Completions } from './input/Completions';
import { Draft } from './input/Draft';
import { InputBox } from './input/InputBox';
import { ModelPicker } from './input/ModelPicker';
import { SavedDraft } from './input/SavedDraft';
import type { ChatViewOptions } from './options';
import { PageChannel } from './PageChannel';
import { findParticipant, readManifest, type Participant, type Question } from './participant';
import { Chats } from './pastChats/Chats';
import type { Setup } from './protocol';
import { describeSetup } from './setup';

/** The parts of one chat view. They outlive its page, which VS Code may close and open again. */
export class View {
  readonly page = new PageChannel();
  readonly participant: Participant;
  readonly input: InputBox;
  readonly chats: Chats;
  readonly completions: Completions;
  readonly savedDraft: SavedDraft;
  readonly feedback = new vscode.EventEmitter<vscode.ChatResultFeedback>();
  private feedbackListeners = 0;
  private draftLoaded: Promise<void> | undefined;

  constructor(
    readonly context: vscode.ExtensionContext,
    readonly id: string,
    readonly options: ChatViewOptions,
  ) {
    const { handler, followupProvider, activeFile, mentions } = options;
    const found = findParticipant(readManifest(context), options.participant);
    this.participant = { ...found, commands: options.commands ?? found.commands };

    const scope = { view: id };
    const list = new ChatList(context, scope);
    const models = new ModelPicker(context, `chat-turn-machine/model/${id}`, options);
    const participant = found.id ?? found.name;
    // Each turn brings its model, unless the handler needs none.
    const shared = { store: context, scope, participant, followupProvider, model: false as const };
    const createChat = (chatId: string) => new Chat(handler, { ...shared, id: chatId });
    this.savedDraft = new SavedDraft(list);
    this.input = new InputBox(new Draft(this.savedDraft, activeFile), models, this.page);
    this.chats = new Chats(list, createChat, this.page, this.input);
    this.completions = new Completions(mentions, (message) => this.page.send(message));
  }

  /** Resolves once the saved draft is back, so that nothing is written over it. */
  loadDraft(): Promise<void> {
    return (this.draftLoaded ??= this.input.draft.load());
  }

  async describeSetup(): Promise<Setup> {
    const { context, options, participant, input } = this;
    const setup = await describeSetup(context, options, participant, input.actions);
    return { ...setup, canVote: this.feedbackListeners > 0 };
  }

  async showSetup(): Promise<void> {
    if (this.page.isOpen) this.page.send({ type: 'setup', setup: await this.describeSetup() });
  }

  /** Answers have the two votes for as long as somebody listens. */
  readonly onFeedback: vscode.Event<vscode.ChatResultFeedback> = (listener, thisArgs, all) => {
    const count = (change: number): void => {
      this.feedbackListeners += change;
      void this.showSetup();
    };
    const subscription = vscode.Disposable.from(
      this.feedback.event(listener, thisArgs),
      new vscode.Disposable(() => count(-1)),
    );
    count(1);
    all?.push(subscription);
    return subscription;
  };

  async ask(question: Question): Promise<void> {
    await this.loadDraft();
    await (await this.chats.current).ask(question);
  }

  /** Also needed after a quick pick, from which VS Code doesn't return the focus to a page. */
  async focus(): Promise<void> {
    await vscode.commands.executeCommand(`${this.id}.focus`);
  }

  dispose(): void {
    this.input.queue.dispose();
    this.chats.dispose();
    this.feedback.dispose();
    this.page.close();
  }
}
